import { signAnswer } from "../core/answer";
import { explain, Refusal } from "../core/refusal";
import { sealValues } from "../core/seal";
import type { Answer, Choice, ID } from "../core/wire";
import type { LiveCard } from "./card";
import type { Host } from "./host";
import { clearMissed } from "./missed";
import { assertPasskey } from "./passkey";
import { pauseTaps } from "./tap-pause";
import { toast } from "./toast";

/** What goes with a choice. */
export interface Extras extends Pick<Answer, "replies" | "note" | "stop"> {
  values?: Record<string, string>;
}

const TAKEN_BACK = new Refusal("taken_back", "the answer was taken back");

async function compose(host: Host, card: LiveCard, choice: Choice, { values, ...plain }: Extras): Promise<Answer> {
  const { digest, request } = card;
  const answer = { ...plain, ...(await signAnswer(host.record.value.identity, request.id, digest, choice)) };
  if (values && request.seal_to) answer.values = await sealValues(request.seal_to, request.id, digest, values);
  if (card.terms.value.passkey?.includes(choice)) {
    answer.passkey = await assertPasskey(await host.settings.passkey(), request.id, digest, choice);
  }
  return answer;
}

/** Answers a card. The card shows "Sending…" until the host gives the outcome. If the host refuses, the card opens again and says why. */
export async function answer(host: Host, card: LiveCard, choice: Choice, extras: Extras = {}): Promise<void> {
  if (card.sending.value || !card.waiting.value) return;
  card.sending.value = choice;
  card.edit({ undelivered: { id: card.request.id, choice, note: extras.note, replies: extras.replies, stop: extras.stop } });
  let lost = false;
  try {
    const composed = await compose(host, card, choice, extras);
    card.sent.value = { proof: composed.proof, choice, at: performance.now() };
    await host.link.answer(card.request.id, composed);
    if (!card.ending.value) card.warning.value = "";
  } catch (error) {
    // The host has restarted. Its list ends this card, and may bring the request again.
    lost = error instanceof Refusal && error.code === "gone";
    if (lost) host.wake();
    else if (!card.ending.value && error !== TAKEN_BACK) toast(explain(error), { problem: true });
  } finally {
    card.sending.value = undefined;
    if (!lost && !card.ending.value) card.edit({ undelivered: undefined });
  }
}

/** Stops trying to deliver a card's answer, and says on the card whether that came in time. */
export function takeBack(host: Host, card: LiveCard): void {
  pauseTaps();
  if (host.link.abandon(card.request.id, TAKEN_BACK)) {
    card.warning.value = `Your answer had already left this device. It will not be sent again, but it counts if it reaches ${host.name.value}.`;
    host.wake();
  } else {
    card.sent.value = undefined;
    card.warning.value = "Your answer was taken back before it left this device.";
  }
}

/** Tells the bot to ask an expired request again, and takes the request off the missed list. It throws the host's refusal. */
export async function askAgain(host: Host, id: ID): Promise<void> {
  const { error } = await host.link.call({ again: id });
  host.missed.markAskedAgain(id);
  if (error) throw Refusal.from(error);
  clearMissed([id]);
}

/** Tells the source that a person is working on a card. A source that can move its deadline then gives more time. */
export function extend(host: Host, card: LiveCard): void {
  if (card.request.extendable && card.waiting.value) host.call({ extend: card.request.id }).catch(console.warn);
}
