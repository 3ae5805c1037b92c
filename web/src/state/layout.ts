// The order of the cards on the screen. While a person can see an open card, nothing above it may
// change its height: new cards go last, and an ended one keeps its place and size until no card
// below it is open. Cards are sorted into groups only when nobody can be aiming at one.
import type { Asker, ID } from "../core/wire";
import type { LiveCard } from "./card";
import { hasTyped, keepsTypedText } from "./drafts";

/** A card's place on the screen. */
export interface Slot {
  card: LiveCard;
  /** The id of the first card in this place, if a restart of the host has since replaced that card. */
  firstID?: ID;
  /** When the card shrank to a line about its outcome, by the monotonic clock. */
  folded?: number;
}

/** How long that line stays, unless it needs attention. */
export const RECEIPT_LIFE = 6000;
const MAX_RECEIPTS = 3;

/** Reports whether the source is a plain program and no agent. */
export const scripted = ({ source }: Asker): boolean => source === "script" || source === "askpass";

/** Returns the chat that a request is listed under. A script cannot claim a bot's. */
export function chatOf(asker: Asker): string {
  if (scripted(asker)) return "Scripts";
  return asker.source === "host" ? "Devices" : asker.room || asker.chat || "Requests";
}

/** Names a card's group: its host and chat. */
export const groupOf = (card: LiveCard): string => `${card.host} ${chatOf(card.request)}`;

const endedAs = (card: LiveCard, ...outcomes: string[]): boolean => outcomes.includes(card.ending.value?.outcome ?? "");

/** Reports whether a card ended unanswered with typed words on it. It then stays whole, so that they can be read and copied. */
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
 * Returns the ended cards of slots as lines, less those that move to the list of missed requests. Only the latest
 * few stay, and above a new card only the last and those to be cleared, so that its buttons are not pushed out of sight.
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

/** Returns the slots in groups and without old news, for when the screen is shown anew. */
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
