import { batch, computed, signal } from "@preact/signals";
import { dropPushed, openPushed } from "../banners/pushed";
import { newID } from "../core/bytes";
import { withDeadline } from "../core/deadline";
import { type PairedHost, patchHost } from "../core/hosts";
import { parseAddress } from "../core/invitation";
import { Link } from "../core/link";
import { explain, Refusal } from "../core/refusal";
import { proseLine } from "../core/text";
import type { Call, Card, ID, List, Notice, Party, Presence, PushState, Reply } from "../core/wire";
import { type Arrival, readCard } from "./card";
import { type Before, Deck } from "./deck";
import { MissedRequests } from "./missed";
import { deviceOffline, noteReached } from "./network";
import { Order } from "./order";
import { OFFLINE, type Outage, outageOf } from "./outage";
import { HostRuns, runsInView } from "./runs";
import { HostSettings } from "./settings";
import { toast } from "./toast";

/** How far this device gets: to the host, to the relay only ("away"), or not even there ("offline"). */
export type Reach = "connecting" | "online" | "away" | "offline";

/** How long after a card's time the host has to send the outcome by itself. */
const OUTCOME_WITHIN = 1000;
/** How long a list waits for the cards that came by push. They normally take a few milliseconds. */
const PUSHED_WITHIN = 500;
/** How long a list may take to download after no, one, two and more connections in a row fell silent. */
const DOWNLOAD_TIMES = [0, 120_000, 480_000, 1_920_000];

const readCards = (cards?: Card[] | null): Promise<Arrival[]> => Promise.all((cards ?? []).map(readCard));

/** How things stood when a list was asked for. */
interface Asked {
  admit(): boolean;
  deck: Before;
  noticed: number;
}

/** A paired host while the app runs: its link, its cards and its settings. */
export class Host {
  readonly id: Party;
  readonly record;
  readonly name = computed((): string => proseLine(this.record.value.name) || new URL(this.record.value.relay).host);
  readonly reach = signal<Reach>("connecting");
  /** Why the host is out of reach, while it is. */
  readonly outage = computed((): Outage | undefined => {
    if (deviceOffline.value) return OFFLINE;
    const reach = this.reach.value;
    if (reach === "away") return outageOf(this.name.value, this.record.value);
    return reach === "offline" ? outageOf(this.name.value, this.record.value, this.lost.value) : undefined;
  });
  readonly unreachable = computed((): boolean => !!this.outage.value);
  /** Whether the cards are as the host has them. After a silence, their list may be minutes on its way. */
  readonly current = computed((): boolean => this.reach.value === "online" && this.deck.listed.value && !this.silences.value);
  /** Why the last connection to the relay failed. */
  readonly lost = signal<Refusal | undefined>(undefined);
  /** The relay's word on pushes to this device. It is a new object after each welcome, and unset before the first. */
  readonly push = signal<PushState | undefined>(undefined);
  /** Whether every waiting card is here: the last list asked for has come, with its rest. */
  readonly complete = signal(false);
  /** Whether the host has said that it is asking an owner about this device. */
  readonly pending = signal(false);
  /** Counts the lists and outcomes taken: each may mean news in the record. */
  readonly news = signal(0);
  readonly missed = new MissedRequests();
  readonly runs: HostRuns = new HostRuns(this);
  readonly link: Link;
  readonly deck: Deck;
  readonly settings: HostSettings;
  /** Set while this device asks to be unpaired, so that its removal is no news. */
  leaving = false;
  /** Resolves once the cards that came by push are in the deck, or have taken too long. */
  pushedCardsShown = Promise.resolve();
  private readonly lists = new Order();
  private lastAsked?: Asked;
  /** The join that awaits its list. Each has a fresh id, so that no reply to an earlier one can be played back. */
  private join?: { id: ID; asked: Asked };
  /** As in PairedHost. It changes with each list, which is too often for `record`. */
  private noticed: number;
  /** How many connections have fallen silent since the cards were last complete. */
  private readonly silences = signal(0);
  private guest: boolean;
  private relisting?: ReturnType<typeof setTimeout>;

  constructor(
    record: PairedHost,
    /** Called on the host's signed word that this device is not paired. */
    private readonly unpaired: (why: string) => void,
  ) {
    this.id = record.id;
    this.record = signal(record);
    this.guest = !!record.joining;
    this.noticed = record.noticed;
    this.deck = new Deck(record.id, {
      timeUp: () => this.listSoon(OUTCOME_WITHIN),
      ended: (card) => {
        this.link.abandon(card.request.id);
        this.missed.note(card);
      },
    });
    this.link = new Link(record, {
      dialling: () => this.dial(),
      presence: (presence, first) => this.takePresence(presence, first),
      lost: (why) => this.lose(why),
      outage: () => this.outage.peek()?.detail,
      downloadTime: () => this.downloadTime(),
      lapsed: (id) => this.lapse(id),
      push: (state) => void (this.push.value = state),
      cards: async (cards) => this.deck.add(...(await readCards(cards))),
      firstCards: async (cards) => this.deck.addPushed(await readCards(cards)),
      results: (results) =>
        batch(() => {
          for (const result of results) this.deck.takeResult(result);
          this.news.value++;
        }),
      notice: (id, notice) => this.takeNotice(id, notice),
      reply: (id, reply) => this.takeJoinReply(id, reply),
    });
    this.settings = new HostSettings(this);
    this.link.connect();
  }

  /** Calls the host, and throws its refusal. */
  async call(call: Call): Promise<Reply> {
    const reply = await this.link.call(call);
    if (reply.error) throw Refusal.from(reply.error);
    return reply;
  }

  /** Catches up after a sleep, in which the monotonic clock may have stood still. */
  wake(): void {
    if (this.link.wake() && !this.guest) void this.catchUp();
  }

  /** Uses another relay from now on. */
  async move(relay: string): Promise<void> {
    if (relay === this.record.value.relay) return;
    this.record.value = { ...this.record.value, relay };
    await patchHost(this.record.value, { relay });
    this.link.connect(relay);
  }

  /** Takes back the request to join. The keys are kept until the host has confirmed that, as an owner may just be letting this device in. */
  async cancelJoin(): Promise<void> {
    if (!this.record.value.joining) return;
    const joining = { ...this.record.value.joining, cancel: true };
    this.record.value = { ...this.record.value, joining };
    this.join = undefined;
    this.link.connect();
    await patchHost(this.record.value, { joining });
  }

  /** Ends the link. */
  close(): void {
    clearTimeout(this.relisting);
    this.link.close();
  }

  // A host that was out of reach stays so until it is reached, or the sign would blink at each attempt.
  private dial(): void {
    if (!this.unreachable.value) this.reach.value = "connecting";
    if (!this.guest) void this.catchUp();
  }

  // The pushed cards come first, so that the list also says how each of them has ended.
  private async catchUp(): Promise<void> {
    this.complete.value = false;
    const showPushed = async (): Promise<void> => this.deck.addPushed(await readCards(await openPushed(this.record.value)));
    this.pushedCardsShown = withDeadline(showPushed(), PUSHED_WITHIN, "the pushed cards could not be read in time").catch(console.warn);
    await this.pushedCardsShown;
    await this.list();
  }

  private takePresence({ online, member }: Presence, first: boolean): void {
    const listing = first && !this.guest;
    const { joining } = this.record.value;
    this.guest = !member || !!joining;
    noteReached();
    this.reach.value = online ? "online" : "away";
    if (!online) return;
    if (this.guest) {
      // The relay's word that this device is no member proves nothing, so the host is asked.
      this.join ??= { id: newID(), asked: this.ask() };
      this.link.join(this.join.id, joining ?? {});
    } else if (!listing) void this.list();
  }

  private lose(why: Refusal): void {
    this.lost.value = why;
    this.reach.value = "offline";
    if (why.code === "silent") this.silences.value++;
  }

  // A large card on a slow link looks like a dead link. So each attempt waits longer, but only while cards are due.
  private downloadTime(): number {
    const due = !this.complete.value && this.reach.value === "online";
    return due ? (DOWNLOAD_TIMES[Math.min(this.silences.value, DOWNLOAD_TIMES.length - 1)] ?? 0) : 0;
  }

  private lapse(id: ID): void {
    const card = this.deck.get(id);
    if (card) card.overdue.value = true;
  }

  private listSoon(delay: number): void {
    this.relisting ??= setTimeout(() => {
      this.relisting = undefined;
      void this.list();
    }, delay);
  }

  private ask(): Asked {
    this.complete.value = false;
    this.lastAsked = { admit: this.lists.next(), deck: this.deck.before(), noticed: this.noticed };
    return this.lastAsked;
  }

  private async list(): Promise<void> {
    const asked = this.ask();
    try {
      const { list } = await this.call({ list: { known: asked.deck.open } });
      if (list) await this.takeList(list, asked);
    } catch (error) {
      // A lost connection or host brings its own presence, and with it the next list.
      if (error instanceof Refusal && error.code === "too_many") this.listSoon(OUTCOME_WITHIN);
    }
  }

  private async takeList(list: List, asked: Asked): Promise<void> {
    const cards = await readCards(list.cards);
    if (!asked.admit()) return;
    // A list outdates every earlier notice. It is also the one word that can set the mark back, with the host's clock.
    this.noticed = this.noticed === asked.noticed ? list.rev : Math.max(list.rev, this.noticed);
    const [old, told] = [this.record.value, { name: list.host, you: list.you, embedded: list.embedded, joining: undefined }];
    const stored = patchHost(old, { ...told, noticed: this.noticed }).catch(console.warn);
    // A pairing is stored before it is shown, or an app that is closed at once would try its invitation again.
    if (old.joining) await stored;
    batch(() => {
      if (old.joining || JSON.stringify([old.name, old.you, old.embedded]) !== JSON.stringify([told.name, told.you, told.embedded])) {
        this.record.value = { ...this.record.value, ...told };
      }
      this.deck.take({ rev: list.rev, cards, rest: list.rest ?? [], results: list.results ?? [] }, asked.deck);
      this.missed.take(list.missed ?? []);
      this.news.value++;
    });
    this.settings.refresh();
    void this.runs.follow();
    dropPushed(this.id).catch(console.warn);
    // It does not wait: replies are taken in turn, and this one may be holding the turn.
    this.fetchRest(list.rest ?? [], asked).catch(console.warn);
  }

  private async fetchRest(rest: ID[], asked: Asked): Promise<void> {
    while (rest.length > 0) {
      const { list } = await this.call({ cards: rest });
      this.deck.add(...(await readCards(list?.cards)));
      rest = list?.rest ?? [];
    }
    this.silences.value = 0;
    // If a later list has been asked for meanwhile, the cards are complete only once that has come.
    if (asked === this.lastAsked) this.complete.value = true;
  }

  private async takeJoinReply(id: ID, reply: Reply): Promise<void> {
    if (id !== this.join?.id) return;
    this.pending.value = !!reply.pending;
    if (reply.list) {
      const { asked } = this.join;
      this.join = undefined;
      this.guest = false;
      return this.takeList(reply.list, asked);
    }
    if (!reply.error) return;
    if (this.record.value.joining) this.unpaired(explain(reply.error.message));
    else if (reply.error.code === "not_paired") this.removed();
  }

  private removed(): void {
    this.unpaired(`This device is no longer paired with ${this.name.value}.`);
  }

  private async takeNotice(id: ID, notice: Notice): Promise<void> {
    // A device that is joining again has no list yet by which to tell a copy of the notice that once removed it.
    if (this.record.value.joining || notice.rev <= this.noticed) return;
    if (notice.removed) return this.removed();
    this.noticed = notice.rev;
    patchHost(this.record.value, { noticed: notice.rev }).catch(console.warn);
    // The list of runs shows the end of a turn by itself.
    if (notice.run && runsInView.value) this.link.seen(id);
    else if (notice.text) toast(notice.text, { place: this.name.value, seen: () => this.link.seen(id) });
    if (notice.moved) await this.move(parseAddress(notice.moved));
    else this.listSoon(0);
  }
}
