// An intent is a tap on a banner. The worker passes it to the page through IndexedDB, because anyone could forge it in a link.
import type { Card, Hash, ID } from "../core/wire";
import { change, type Intent } from "./store";

/** How long a tap stays valid: long enough to unlock the device and start the app, and short enough that the person still expects it. */
export const INTENT_LIFE = 30_000;

/** What the worker posts to open pages after it has left an intent. */
export const INTENT_LEFT = "intent";

/** Stores a tap, in place of any earlier one. */
export async function leaveIntent(intent: Intent): Promise<void> {
  await change("intent", () => intent);
}

/** Removes the stored tap and returns it. Of several tabs, only one gets it. */
export async function takeIntent(): Promise<Intent | undefined> {
  let taken: Intent | undefined;
  await change("intent", (intent) => void (taken = intent));
  return taken;
}

/** Reports whether a tap is recent. A tap that lies in the future means that the clock was set back, and does not count. */
export const fresh = (intent: Intent, now: number): boolean => now >= intent.at && now - intent.at <= INTENT_LIFE;

/** The parts of a card that decide whether a tap may answer it. */
interface CardTerms extends Pick<Card, "choices" | "passkey" | "handed"> {
  id: ID;
  digest: Hash;
  kind: string;
  risk?: string;
}

/** Reports whether a tap on a banner may answer this card, without a second tap in the app. */
export function permits(intent: Intent, card: CardTerms, now: number): boolean {
  const { choice } = intent;
  if (!choice || !fresh(intent, now) || card.id !== intent.id || card.handed) return false;
  if (!card.choices?.includes(choice) || card.passkey?.includes(choice)) return false;
  // A native shell's banner has no digest. It may deny, which runs nothing.
  if (choice === "deny") return intent.digest === undefined || intent.digest === card.digest;
  return intent.digest === card.digest && card.kind === "approval" && (card.risk === "low" || card.risk === "medium");
}
