// Handles a tap on a banner, once the worker has passed it to the page.
import { answer } from "../state/answer";
import type { LiveCard } from "../state/card";
import { visible } from "../state/clock";
import { findHost } from "../state/hosts";
import { replace, route } from "../state/route";
import { toast } from "../state/toast";
import { fresh, INTENT_LIFE, permits, takeIntent } from "./intent";
import { routeOf } from "./shown";
import type { Intent } from "./store";
import { when } from "../state/when";

/** Opens the card of the last tap, and sends the tap's choice. A hidden page does nothing, because the device may still be locked. */
export async function followTap(): Promise<void> {
  const intent = visible.value ? await takeIntent() : undefined;
  if (!intent || !fresh(intent, Date.now())) return;
  const to = routeOf(intent);
  if (route.value !== to) replace(to);
  // A push suggests that the connection is dead, and that the list of cards is out of date.
  const host = findHost(intent.host);
  if (host?.complete.value) host.wake();
  if (intent.choice) await send(intent, intent.choice, to);
}

async function send(intent: Intent, choice: "once" | "deny", to: string): Promise<void> {
  const movedAway = (): boolean => route.value !== to || !visible.value;
  const listed = (): boolean => findHost(intent.host)?.reach.value === "online" && !!findHost(intent.host)?.complete.value;
  await when(() => movedAway() || listed(), intent.at + INTENT_LIFE - Date.now());
  const host = findHost(intent.host);
  const card = host?.deck.cards.value.find(({ request }) => request.id === intent.id || request.key === intent.key);
  // If the request has ended, its sheet shows the outcome, and no message is needed.
  if (!host || (listed() && !card?.waiting.value)) return;
  if (card && !movedAway() && listed() && allows(card, intent)) await answer(host, card, choice);
  else toast("Nothing was sent from the banner. Answer on the card.", { problem: true });
}

function allows({ request, digest, terms }: LiveCard, intent: Intent): boolean {
  return permits(intent, { ...terms.value, id: request.id, digest, kind: request.kind, risk: request.review?.risk }, Date.now());
}
