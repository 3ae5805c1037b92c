// The requests that expired, or whose answer was never confirmed.
import { computed, signal } from "@preact/signals";
import { MAX_MISSED } from "../core/limits";
import type { ID, Missed } from "../core/wire";
import { gist } from "../ui/words";
import type { LiveCard } from "./card";
import { storedSignal } from "./stored";

/** How many cleared requests are remembered: all that several hosts can list. */
const MAX_CLEARED = 5 * MAX_MISSED;

const cleared = storedSignal<ID[]>("localStorage", "cleared-missed", []);

/** Takes missed requests off the waiting screen, for good. History keeps them. */
export function clearMissed(ids: ID[]): void {
  cleared.value = [...cleared.value, ...ids].slice(-MAX_CLEARED);
}

/** What this device has missed on one host. */
export class MissedRequests {
  /** The missed requests in the host's last list. */
  private readonly listed = signal<Missed[]>([]);
  /** The missed requests that this page saw end, and that no list has named yet. */
  private readonly seen = signal<Missed[]>([]);
  private readonly all = computed(() => [...this.seen.value, ...this.listed.value]);
  /** The missed requests that the person has not cleared, newest first. */
  readonly uncleared = computed(() => this.all.value.filter(({ id }) => !cleared.value.includes(id)));

  /** Returns the missed request with this id. */
  get(id: ID): Missed | undefined {
    return this.all.value.find((missed) => missed.id === id);
  }

  /** Takes the host's list. */
  take(listed: Missed[]): void {
    this.seen.value = this.seen.value.filter(({ id }) => !listed.some((missed) => missed.id === id));
    this.listed.value = listed;
  }

  /** Notes a card that has just ended, if it was missed. */
  note(card: LiveCard): void {
    const outcome = card.ending.value?.outcome;
    if (outcome !== "expired" && outcome !== "unconfirmed") return;
    const { request, terms } = card;
    const again = outcome === "expired" && request.repeatable && !!terms.value.choices?.length;
    const missed = { ...request, text: gist(request), at: new Date().toISOString(), outcome, again };
    if (!this.get(request.id)) this.seen.value = [missed, ...this.seen.value].slice(0, MAX_MISSED);
  }

  /** Notes that a request can no longer be asked again. */
  markAskedAgain(id: ID): void {
    for (const some of [this.seen, this.listed]) {
      some.value = some.value.map((missed) => (missed.id === id ? { ...missed, again: false } : missed));
    }
  }
}
