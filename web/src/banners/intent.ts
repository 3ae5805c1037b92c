// A tap travels from the worker to the page through the device's own storage, which no link can write.
import type { Card, Hash, ID } from "../core/wire";
import { change, type Intent } from "./store";

/** How long a tap may take to be sent: time to unlock and start the app, and not to forget the tap. */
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

/** Reports whether a tap is recent. One from the future means that the clock was set back. */
export const fresh = (intent: Intent, now: number): boolean => now >= intent.at && now - intent.at <= INTENT_LIFE;

/** A card as the host sent it, with what the page made of it. */
interface Offered extends Pick<Card, "choices" | "passkey" | "handed"> {
  id: ID;
  digest: Hash;
  kind: string;
  risk?: string;
}

/** Reports whether a tap may answer this card with no second one. */
export function permits(intent: Intent, card: Offered, now: number): boolean {
  const { choice } = intent;
  if (!choice || !fresh(intent, now) || card.id !== intent.id || card.handed) return false;
  if (!card.choices?.includes(choice) || card.passkey?.includes(choice)) return false;
  // A native shell's banner has no digest. It may deny, which runs nothing.
  if (choice === "deny") return intent.digest === undefined || intent.digest === card.digest;
  return intent.digest === card.digest && card.kind === "approval" && (card.risk === "low" || card.risk === "medium");
}
