import { batch, signal } from "@preact/signals";
import type { ID, Party, Result } from "../core/wire";
import { type Arrival, type Ending, LiveCard } from "./card";

/** A list from the host, with its cards read. */
interface Listing {
  rev: number;
  cards: Arrival[];
  rest: ID[];
  results: Result[];
}

/** The state of a deck when a list was asked for. The list is newer than this state, even if the host's clock has gone back. */
export interface Before {
  open: ID[];
  ended: ID[];
}

/** The cards of one host. It copes with cards and outcomes that arrive late, twice or never. */
export class Deck {
  /**
   * The cards that have not ended, oldest first. Before the first list, a card could be an old copy that the relay
   * replays. So until then only the cards from pushes are here, because their deadlines have been checked.
   */
  readonly cards = signal<LiveCard[]>([]);
  /** Whether the host has listed its cards since the app started. */
  readonly listed = signal(false);
  private readonly open = new Map<ID, LiveCard>();
  /** The requests that have ended since the last list was asked for. A copy of any older card is recognised by its rev. */
  private readonly ended = new Set<ID>();
  private readonly pushed = new Set<ID>();
  private listRev = 0;

  constructor(
    private readonly host: Party,
    private readonly hooks: { timeUp(): void; ended(card: LiveCard): void },
  ) {}

  /** Returns the open card with this id. */
  get(id: ID): LiveCard | undefined {
    return this.open.get(id);
  }

  /** Returns what take() needs for a list that is asked for now. */
  before(): Before {
    return { open: [...this.open.keys()], ended: [...this.ended] };
  }

  /** Takes cards that arrived singly, or that did not fit in a list. */
  add(...arrivals: Arrival[]): void {
    this.change(() => {
      for (const arrival of arrivals) {
        if (arrival.terms.rev >= this.listRev) this.put(arrival);
      }
    });
  }

  /** Takes cards that came inside pushes, or in the reply to an early call. They show at once, and the next list says whether they still wait. */
  addPushed(arrivals: Arrival[]): void {
    if (!this.listed.value) for (const { request } of arrivals) this.pushed.add(request.id);
    if (arrivals.length > 0) this.add(...arrivals);
  }

  /** Takes an outcome. */
  takeResult(result: Result): void {
    this.ended.add(result.id);
    this.change(() => this.end(result.id, result));
  }

  /** Takes a whole list. */
  take(list: Listing, before: Before): void {
    const present = new Set([...list.cards.map((card) => card.request.id), ...list.rest]);
    const asked = new Set(before.open);
    this.change(() => {
      for (const result of list.results) this.end(result.id, result);
      for (const [id, card] of this.open) {
        if (present.has(id)) continue;
        // This list was asked for before the card was shown, so only the next can say how the request ended.
        if (this.pushed.has(id) && !asked.has(id)) this.hooks.timeUp();
        else if (asked.has(id) || card.terms.value.rev < list.rev) this.end(id, { outcome: "gone" });
      }
      // A request that was withdrawn only because this device lost access to it must reappear once the access is restored.
      for (const id of before.ended) this.ended.delete(id);
      for (const arrival of list.cards) this.put(arrival);
      this.listRev = list.rev;
      this.listed.value = true;
    });
  }

  private change(step: () => void): void {
    batch(() => {
      step();
      this.cards.value = [...this.open.values()].filter(({ request }) => this.listed.value || this.pushed.has(request.id));
    });
  }

  private put(arrival: Arrival): void {
    const { id } = arrival.request;
    if (this.ended.has(id)) return;
    const card = this.open.get(id);
    if (card) card.update(arrival);
    else this.open.set(id, new LiveCard(this.host, arrival, this.isFirstShowing() ? undefined : arrival.at, this.hooks.timeUp));
  }

  private isFirstShowing(): boolean {
    return !this.listed.value && this.cards.value.length === 0;
  }

  private end(id: ID, ending: Ending): void {
    const card = this.open.get(id);
    if (!card) return;
    card.end(ending);
    this.open.delete(id);
    this.hooks.ended(card);
  }
}
