// The cards of all hosts, as the waiting screen shows them. The rules are in layout.ts.
import { computed, effect, signal, untracked } from "@preact/signals";
import { arrange, RECEIPT_LIFE, regroup, type Slot, staysUntilCleared } from "./layout";
import { limitBursts } from "./bursts";
import type { LiveCard } from "./card";
import { visible } from "./clock";
import { pauseTaps } from "./tap-pause";
import { hosts } from "./hosts";
import { clearMissed } from "./missed";
import { route } from "./route";

/** The cards on the waiting screen, from the top. */
export const slots = signal<Slot[]>([]);

const onScreen = computed(() => visible.value && (route.value === "" || route.value.startsWith("card=")));
let timer: ReturnType<typeof setTimeout> | undefined;
let lastShown: Slot[] = [];
let wasShown = false;
/** Cards that were cleared after their deadline but before their outcome. Such a card comes back if it is given more time. */
const cleared = signal<LiveCard[]>([]);

/** Reports whether an open card that the person has seen is now in another place, as after a regrouping. */
function moved(before: Slot[], after: Slot[]): boolean {
  return before.some((slot, i) => !slot.card.ending.value && after[i] !== slot);
}

function update(): void {
  const all = hosts.value.flatMap((host) => host.deck.cards.value).filter((card) => !cleared.value.includes(card) || card.waiting.value);
  const shown = onScreen.value;
  const placed = shown && wasShown ? slots.peek().flatMap(({ card }) => (card.ending.peek() ? [] : card)) : [];
  const open = limitBursts(all, new Set(placed));
  wasShown = shown;
  untracked(() => {
    const [time, present] = [performance.now(), new Set(open)];
    const paired = (card: LiveCard): boolean => hosts.value.some((host) => host.id === card.host);
    const kept = slots.value.filter(({ card }) => (card.ending.value ? paired(card) : present.has(card)));
    const next = arrange(kept, open, time);
    slots.value = shown ? next : regroup(next, time);
    if (!shown) return;
    if (moved(lastShown, slots.value)) pauseTaps();
    lastShown = slots.value;
    clearTimeout(timer);
    if (slots.value.some(({ card, folded }) => folded !== undefined && !staysUntilCleared(card) && time - folded < RECEIPT_LIFE)) {
      timer = setTimeout(update, RECEIPT_LIFE / 4);
    }
  });
}
effect(update);

/** Removes a card that no longer waits, when the person clears it. Receipts that would go by themselves are removed with it. */
export function dismiss(card: LiveCard): void {
  pauseTaps();
  if (card.ending.value) clearMissed([card.request.id]);
  if (card.draft.value.undelivered) card.edit({ undelivered: undefined });
  cleared.value = [...cleared.value, card].filter((each) => !each.ending.value);
  slots.value = slots.value.filter((slot) => slot.card !== card && (!slot.card.ending.value || staysUntilCleared(slot.card)));
  update();
}
