// A tap on a banner, once it has reached the page.
import { answer } from "../state/answer";
import type { LiveCard } from "../state/card";
import { visible } from "../state/clock";
import { findHost } from "../state/hosts";
import { replace, route } from "../state/route";
import { toast } from "../state/toast";
import { fresh, INTENT_LIFE, permits, takeIntent } from "./intent";
import { cardRoute } from "./shown";
import type { Intent } from "./store";
import { when } from "../state/when";

/** Opens the card of the last tap, and sends its choice. A page that is not on the screen has not been unlocked, and leaves it be. */
export async function followTap(): Promise<void> {
  const intent = visible.value ? await takeIntent() : undefined;
  if (!intent || !fresh(intent, Date.now())) return;
  const to = cardRoute(intent);
  if (route.value !== to) replace(to);
  // The push may have come because the connection is dead, and with it the list is out of date.
  const host = findHost(intent.host);
  if (host?.complete.value) host.wake();
  if (intent.choice) await send(intent, intent.choice, to);
}

async function send(intent: Intent, choice: "once" | "deny", to: string): Promise<void> {
  const left = (): boolean => route.value !== to || !visible.value;
  const listed = (): boolean => findHost(intent.host)?.reach.value === "online" && !!findHost(intent.host)?.complete.value;
  await when(() => left() || listed(), intent.at + INTENT_LIFE - Date.now());
  const host = findHost(intent.host);
  const card = host?.deck.cards.value.find(({ request }) => request.id === intent.id || request.key === intent.key);
  // The sheet says by itself how a request ended.
  if (!host || (listed() && !card?.waiting.value)) return;
  if (card && !left() && listed() && allows(card, intent)) await answer(host, card, choice);
  else toast("Nothing was sent from the banner. Answer on the card.", { problem: true });
}

function allows({ request, digest, terms }: LiveCard, intent: Intent): boolean {
  return permits(intent, { ...terms.value, id: request.id, digest, kind: request.kind, risk: request.review?.risk }, Date.now());
}
