// The order of the cards on the screen. A card must not move under a thumb, so nothing above an open card may
// change its height. New cards go last, and an ended card keeps its place and size until no card below it is
// open. Cards are sorted into groups only while the list is off the screen.
import type { Asker, ID } from "../core/wire";
import type { LiveCard } from "./card";
import { hasTyped, keepsTypedText } from "./drafts";

/** A card's place on the screen. */
export interface Slot {
  card: LiveCard;
  /** The id of the first card in this place, if a restart of the host has since replaced that card. */
  firstID?: ID;
  /** When the card shrank to a receipt, which is one line about its outcome. The time is by the monotonic clock. */
  folded?: number;
}

/** How long a receipt stays, unless the person has to clear it. */
export const RECEIPT_LIFE = 6000;
const MAX_RECEIPTS = 3;

/** Reports whether the source is a script, and not an agent. */
export const scripted = ({ source }: Asker): boolean => source === "script" || source === "askpass";

/** Returns the chat that a request is listed under. A script cannot list itself under a bot's chat. */
export function chatOf(asker: Asker): string {
  if (scripted(asker)) return "Scripts";
  return asker.source === "host" ? "Devices" : asker.room || asker.chat || "Requests";
}

/** Names a card's group: its host and chat. */
export const groupOf = (card: LiveCard): string => `${card.host} ${chatOf(card.request)}`;

const endedAs = (card: LiveCard, ...outcomes: string[]): boolean => outcomes.includes(card.ending.value?.outcome ?? "");

/** Reports whether a card ended with typed text that the bot may not have got. Such a card stays whole, so that the text can be copied. */
const holdsTypedText = (card: LiveCard): boolean => keepsTypedText(card.ending.value?.outcome) && hasTyped(card.draft.value);

/** Reports whether an ended card stays until the person clears it. The list of missed requests would not show these. */
export const staysUntilCleared = (card: LiveCard): boolean => endedAs(card, "gone", "failed") || holdsTypedText(card);

const keyOf = (card: LiveCard): string => card.host + card.request.key;

// Hosts, and chats within them, keep the order in which they first appear.
function grouped(slots: Slot[]): Slot[] {
  const first = new Map<string, number>();
  for (const { card } of slots) {
    for (const name of [card.host, groupOf(card)]) if (!first.has(name)) first.set(name, first.size);
  }
  const rank = (name: string): number => first.get(name) ?? 0;
  return slots.toSorted(({ card: a }, { card: b }) => rank(a.host) - rank(b.host) || rank(groupOf(a)) - rank(groupOf(b)));
}

/**
 * Turns ended cards into receipts, and drops the cards that move to the list of missed requests. Only the latest few receipts stay. Above a new
 * card (`aboveNew`), only the last receipt and those that must be cleared stay, so that the new card's buttons are in sight.
 */
function receipts(slots: Slot[], time: number, aboveNew = false): Slot[] {
  const due = slots.filter(
    ({ card, folded = time }) => staysUntilCleared(card) || (!endedAs(card, "expired", "unconfirmed") && time - folded < RECEIPT_LIFE),
  );
  const latest = due
    .toSorted((a, b) => (a.card.endedAt ?? 0) - (b.card.endedAt ?? 0))
    .filter(({ card }, i) => !aboveNew || staysUntilCleared(card) || i === due.length - 1)
    .slice(-MAX_RECEIPTS);
  return due
    .filter((slot) => latest.includes(slot) || holdsTypedText(slot.card))
    .map((slot) => (slot.folded === undefined && !holdsTypedText(slot.card) ? { ...slot, folded: time } : slot));
}

/** Returns the slots after cards have come or ended, with every open card where it was. */
export function arrange(slots: Slot[], open: LiveCard[], time: number): Slot[] {
  const placed = new Set(slots.map((slot) => slot.card));
  const fresh = new Set(open.filter((card) => !placed.has(card)));
  const byKey = new Map([...fresh].map((card) => [keyOf(card), card]));
  // A request that comes again after its host restarted takes the place of its earlier card.
  const renewed = slots.map((slot) => {
    const card = slot.card.ending.value && byKey.get(keyOf(slot.card));
    return card && fresh.delete(card) ? { card, firstID: slot.firstID ?? slot.card.request.id } : slot;
  });
  const fixed = renewed.findLastIndex(({ card }) => !card.ending.value) + 1;
  const added = grouped([...fresh].map((card) => ({ card })));
  return [...renewed.slice(0, fixed), ...receipts(renewed.slice(fixed), time, added.length > 0), ...added];
}

/** Returns the slots sorted into groups and without passing receipts, for when the list comes back on the screen. */
export function regroup(slots: Slot[], time: number): Slot[] {
  const open = slots.filter(({ card }) => !card.ending.value);
  return [
    ...grouped(open),
    ...receipts(
      slots.filter(({ card }) => staysUntilCleared(card)),
      time,
    ),
  ];
}
