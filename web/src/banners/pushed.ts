// The cards that came inside pushes. They let the app show a card before it has reached the host. Each stays
// sealed in storage, and goes at its deadline, with its outcome, or as soon as the host has listed its cards.
import type { PairedHost } from "../core/hosts";
import { newPeer } from "../core/identity";
import { MAX_WAIT } from "../core/limits";
import { openBanner } from "../core/seal";
import type { Card, Party, Push } from "../core/wire";
import { change, load, type PushedCard } from "./store";

/** How many are kept: the latest, which are those that a person is likely to tap. */
const MAX_PUSHED_CARDS = 20;

const live = (cards: PushedCard[] = []): PushedCard[] => cards.filter(({ until }) => until > Date.now());

/** Notes what a push says of its request: with `waits` its sealed banner is kept, and otherwise the kept one is deleted. */
export async function notePush({ host, id, banner, left = 0 }: Push, waits: boolean): Promise<void> {
  const kept = waits && banner ? [{ host, id, banner, until: Date.now() + Math.min(left, MAX_WAIT) }] : [];
  await change("pushed", (cards) => live([...(cards ?? []).filter((card) => card.host !== host || card.id !== id), ...kept]).slice(-MAX_PUSHED_CARDS));
}

/** Deletes the cards that are past their deadline, and all those of a host if one is given. */
export async function dropPushed(host?: Party): Promise<void> {
  dropAtDeadline(await change("pushed", (cards) => live(cards).filter((card) => card.host !== host)));
}

let nextDrop: ReturnType<typeof setTimeout> | undefined;

function dropAtDeadline(cards: PushedCard[]): void {
  clearTimeout(nextDrop);
  if (cards.length > 0) nextDrop = setTimeout(() => void dropPushed().catch(console.warn), Math.min(...cards.map(({ until }) => until)) - Date.now());
}

/** Opens a host's pushed cards, oldest first, each with the time that it has left now. */
export async function openPushed(host: PairedHost): Promise<Card[]> {
  const stored = (await load("pushed")) ?? [];
  dropAtDeadline(stored);
  const own = live(stored).filter((card) => card.host === host.id);
  if (own.length === 0) return [];
  const peer = await newPeer(host.keys);
  const cards = await Promise.all(
    own.map(async ({ id, banner, until }) => {
      const card = (await openBanner(host.identity, peer, id, banner).catch(() => undefined))?.card;
      // The relay gave `until`, and could push an old card again. So the deadline by the host's own clock must hold too.
      return card ? [{ ...card, left: Math.min(card.left, Math.min(until, card.rev / 1000 + card.left) - Date.now()) }] : [];
    }),
  );
  return cards.flat().filter(({ left }) => left > 0).sort((a, b) => a.rev - b.rev);
}
