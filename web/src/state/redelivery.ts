// Handles an answer that was tapped, and then lost in a restart of the host or a reload of the app.
import { effect, untracked } from "@preact/signals";
import { answer } from "./answer";
import { isNo, type LiveCard } from "./card";
import type { Host } from "./host";
import { hosts } from "./hosts";

const checked = new WeakSet<LiveCard>();

// A refusal or a typed reply runs nothing, so it is sent again. An approval was signed for the card that the person saw,
// and the host may have reviewed the request again since then, so the person is asked once more.
function redeliver(host: Host, card: LiveCard): void {
  const { undelivered } = card.draft.value;
  if (!undelivered) return;
  card.edit({ undelivered: undefined });
  const { id, choice, ...extras } = undelivered;
  const { handed, approvals = [] } = card.terms.value;
  const arrived = handed || (choice !== "deny" && approvals.some((voter) => voter.id === host.record.value.identity.id));
  const forAnotherCard = (host.deck.get(id) ?? card) !== card;
  if (arrived || forAnotherCard) return;
  if (isNo(choice) || extras.replies) return void answer(host, card, choice, extras);
  const cause = id === card.request.id ? "the app was reloaded" : `Assent restarted on ${host.name.value}`;
  card.warning.value = `Your answer was not delivered, because ${cause}. Please answer again.`;
}

/** Checks each new card for an answer that was not delivered. It returns the function that stops the checking. */
export function keepRedelivering(): () => void {
  return effect(() => {
    for (const host of hosts.value) {
      for (const card of host.deck.cards.value.filter((each) => !checked.has(each))) {
        checked.add(card);
        untracked(() => redeliver(host, card));
      }
    }
  });
}
