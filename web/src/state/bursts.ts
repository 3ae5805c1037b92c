// A burst is very many open requests from one sender. It gets one row that counts them, and only a few cards at a time.
// A burst lasts until none of its requests is left.
import { signal } from "@preact/signals";
import { BURST_FROM } from "../core/limits";
import { answer } from "./answer";
import type { LiveCard } from "./card";
import type { Host } from "./host";
import { scripted } from "./layout";
import { pauseTaps } from "./tap-pause";

/** How many cards of a burst are on the screen at a time. Cards that were shown before the burst began stay there. */
const SHOWN = 2;
/** How many answers of Deny all are on their way at once. */
const AT_ONCE = 16;

/** The open requests of one sender. */
export interface Burst {
  sender: string;
  cards: LiveCard[];
  /** Whether its row stands above the cards. If a burst begins while cards are on the screen, its row goes below them so that no card moves. */
  first: boolean;
  /** "all" once the person has asked to see every card, and "none" while they are all being denied. */
  shows: "few" | "all" | "none";
}

/** The bursts of all hosts. */
export const bursts = signal<Burst[]>([]);
/** What the person has chosen for the bursts of some senders. */
const chosen = signal<Record<string, Burst["shows"]>>({});

/** Names who asks. Scripts can call themselves anything, so those of one program count as one sender. */
function senderOf({ host, request }: LiveCard): string {
  return JSON.stringify(scripted(request) ? [host, request.program] : [host, request.source, request.profile, request.bot, request.room]);
}

/** Updates the bursts, and returns the open cards that are to be shown. `placed` are the cards that are already on the screen, and stay. */
export function limitBursts(open: LiveCard[], placed: Set<LiveCard>): LiveCard[] {
  const bySender = new Map<string, LiveCard[]>();
  for (const card of open) {
    const sender = senderOf(card);
    if (!bySender.get(sender)?.push(card)) bySender.set(sender, [card]);
  }
  const [earlier, choices] = [bursts.peek(), chosen.value];
  const found = [...bySender].flatMap(([sender, cards]): Burst[] => {
    const known = earlier.find((burst) => burst.sender === sender);
    const first = known?.first || placed.size === 0;
    return known || cards.length > BURST_FROM ? [{ sender, cards, first, shows: (known && choices[sender]) ?? "few" }] : [];
  });
  if (found.length + earlier.length > 0) bursts.value = found;
  const hidden = new Set(
    found.flatMap(({ cards, shows }) => {
      const room = { few: SHOWN, all: cards.length, none: 0 }[shows] - cards.filter((card) => placed.has(card)).length;
      return cards.filter((card) => !placed.has(card)).slice(Math.max(room, 0));
    }),
  );
  // A row above the cards moves them when it comes or goes, unless they are the cards that the app starts with.
  const starting = placed.size === 0 && earlier.length === 0 && open.every((card) => card.appeared === undefined);
  if (!starting && found.filter(({ first }) => first).length !== earlier.filter(({ first }) => first).length) pauseTaps();
  // The requests of other senders come before those of a burst.
  const inBursts = new Set(found.flatMap(({ cards }) => cards));
  return [...open.filter((card) => !inBursts.has(card)), ...[...inBursts].filter((card) => !hidden.has(card))];
}

/** Sets how many cards of a burst are shown. */
export function show({ sender }: Burst, shows: Burst["shows"]): void {
  const kept = Object.entries(chosen.value).filter(([other]) => bursts.value.some((burst) => burst.sender === other));
  chosen.value = { ...Object.fromEntries(kept), [sender]: shows };
}

/** Returns the choice that says no to a card, if this device may give it. */
export const refusalOf = (card: LiveCard): "deny" | "skip" | undefined =>
  (["deny", "skip"] as const).find((choice) => card.waiting.value && card.terms.value.choices?.includes(choice));

/** Denies or skips each card of a burst, with a separate answer for each. Requests that arrived after the tap go on waiting. */
export async function denyAll(host: Host, burst: Burst): Promise<void> {
  const left = burst.cards.toReversed();
  const work = async (): Promise<void> => {
    for (let card = left.pop(); card && !host.outage.value; card = left.pop()) {
      const choice = refusalOf(card);
      if (choice) await answer(host, card, choice);
    }
  };
  show(burst, "none");
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  show(burst, "few");
}
