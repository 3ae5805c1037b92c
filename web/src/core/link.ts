import { base64, type Bytes, concat, fromBase64, fromHex, newID } from "./bytes";
import { Connection, encodeControl } from "./connection";
import { encodeEnvelope, type Envelope, Type } from "./envelope";
import type { PairedHost } from "./hosts";
import { newPeer, type Peer } from "./identity";
import { MAX_DEVICE_FRAME, PING_EVERY } from "./limits";
import { Refusal } from "./refusal";
import { open, seal } from "./seal";
import type { EarlyCall } from "./sockets";
import type { Answer, Call, Card, Choice, Control, ID, Join, Notice, Presence, PushState, Reply, Result } from "./wire";

// The pause between attempts doubles from the first to the last. Each is drawn from its upper
// half, so that a restarted relay does not meet all its devices at once.
const FIRST_PAUSE = 200;
const LAST_PAUSE = 10_000;
/** How long a connection has to show life while a person waits on it. */
const PROBE_WITHIN = 3000;
const CALL_WITHIN = 30_000;
/** When an answer goes again that a busy relay refused. */
const RETRY_AFTER = 1000;

/** What a link reports. Cards, results, notices and replies are verified; the rest is the relay's word. */
export interface LinkEvents {
  /** A connection is being made. Calls made now travel right behind the hello. */
  dialling?(): void;
  /** The welcome (first is true), or a later change. */
  presence?(presence: Presence, first: boolean): void;
  lost?(why: Refusal): void;
  /** Returns the sentence that says why the host is out of reach just now. */
  outage?(): string | undefined;
  /** As in Handler. */
  downloadTime?(): number;
  lapsed?(id: ID): void;
  push?(state: PushState): void;
  cards?(cards: Card[]): Promise<void>;
  /** The reply to the early call, which comes before the welcome. */
  firstCards?(cards: Card[]): Promise<void>;
  results?(results: Result[]): void;
  notice?(id: ID, notice: Notice): Promise<void>;
  /** A reply that no call or answer waits for, such as a join's. */
  reply?(id: ID, reply: Reply): Promise<void>;
}

interface Waiter<T> {
  resolve(value: T): void;
  reject(why: Refusal): void;
}

interface PendingAnswer extends Waiter<Result | "counted"> {
  frame: Bytes;
  choice: Choice;
  /** Whether it has left this device, so that the host may have it. */
  sent?: boolean;
}

/** A device's line to one host. It keeps a connection, seals and opens, and repeats unconfirmed answers. */
export class Link {
  private readonly peer: Promise<Peer>;
  private readonly calls = new Map<ID, Waiter<Reply>>();
  private readonly answers = new Map<ID, PendingAnswer>();
  private connection?: Connection;
  private redial?: ReturnType<typeof setTimeout>;
  private hostOnline = false;
  private pause = FIRST_PAUSE;
  private relay: string;

  constructor(
    private readonly host: PairedHost,
    private readonly events: LinkEvents = {},
  ) {
    this.peer = newPeer(host.keys);
    this.relay = host.relay;
  }

  /** Connects now, in place of any connection, and again whenever it is lost. */
  connect(relay = this.relay): void {
    this.hangUp();
    this.relay = relay;
    const began = performance.now();
    this.connection = new Connection(
      { ...this.host, relay },
      {
        control: (control) => this.takeControl(control),
        envelope: (envelope) => this.takeEnvelope(envelope),
        lost: (why) => this.lose(why, began),
        downloadTime: this.events.downloadTime,
      },
    );
    this.events.dialling?.();
  }

  /** Makes sure of the connection after a sleep. It reports whether the old one is kept. */
  wake(): boolean {
    this.pause = FIRST_PAUSE;
    const kept = !!this.connection?.welcomed && Math.abs(Date.now() - this.connection.heard) < PING_EVERY + PROBE_WITHIN;
    if (kept) this.connection?.probe(PROBE_WITHIN);
    else this.connect();
    return kept;
  }

  /** Ends the link. Whatever waits on it fails. */
  close(): void {
    this.hangUp();
    for (const id of this.answers.keys()) this.abandon(id);
  }

  /** Sends a control message to the relay, if there is a connection. */
  control(control: Control): void {
    this.connection?.send(encodeControl(control));
  }

  /** Tells the relay that a request or notice is on the screen, and needs no push. */
  seen(id: ID): void {
    this.connection?.send(concat([Type.seen], fromHex(id)));
  }

  /** Sends a join. Its replies come as events, since there may be two. */
  join(id: ID, join: Join): void {
    this.connection?.send(this.frame(Type.join, id, join, fromBase64(this.host.identity.keys)));
  }

  /** Calls the host. It fails if the host is out of reach; the host's own refusal is in the reply. */
  call(call: Call, id = newID()): Promise<Reply> {
    const { connection } = this;
    if (!connection) return Promise.reject(this.away());
    connection.send(this.frame(Type.call, id, call));
    // Cards may be megabytes, and a call for runs waits for news, so they get as long as the connection lives.
    const timer = call.list || call.cards || call.runs ? undefined : setTimeout(() => this.calls.get(id)?.reject(this.away()), CALL_WITHIN);
    return new Promise<Reply>((resolve, reject) => this.calls.set(id, { resolve, reject })).finally(() => {
      clearTimeout(timer);
      this.calls.delete(id);
    });
  }

  /** Seals a call for the first cards, which the app's next start sends while it is still connecting. */
  async sealEarlyCall(): Promise<EarlyCall> {
    const id = newID();
    return { id, frame: base64(await this.frame(Type.call, id, { first_cards: true })) };
  }

  /** Sends an answer until the host gives the outcome, counts it towards a quorum, or refuses it. */
  async answer(id: ID, answer: Answer): Promise<Result | "counted"> {
    const frame = await this.frame(Type.answer, id, answer);
    if (frame.length > MAX_DEVICE_FRAME) {
      throw new Refusal("too_large", `this answer is over the limit of ${MAX_DEVICE_FRAME >> 10} KiB`);
    }
    const confirmed = new Promise<Result | "counted">((resolve, reject) =>
      this.answers.set(id, { resolve, reject, frame, choice: answer.choice }),
    );
    if (this.connection?.welcomed) {
      this.repeat(id);
      this.connection.probe(PROBE_WITHIN);
    } else if (!this.connection) this.connect();
    return confirmed.finally(() => this.answers.delete(id));
  }

  /** Stops repeating the answer to a request, and reports whether the host may already have it. */
  abandon(id: ID, why = this.away()): boolean {
    const answer = this.answers.get(id);
    answer?.reject(why);
    return answer ? !!answer.sent : true;
  }

  private away(): Refusal {
    return new Refusal("host_away", this.events.outage?.() ?? `${this.host.name || "The host"} is out of reach.`);
  }

  private async frame(type: number, id: ID, body: object, extra?: Bytes): Promise<Bytes> {
    return encodeEnvelope(await seal(this.host.identity, await this.peer, type, id, body), extra);
  }

  private hangUp(): void {
    clearTimeout(this.redial);
    this.connection?.close();
    this.connection = undefined;
    this.failCalls();
  }

  private failCalls(): void {
    for (const call of this.calls.values()) call.reject(this.away());
  }

  // Only a connection that lasted shortens the pause, so a relay that admits and drops causes no tight loop.
  private lose(why: Refusal, began: number): void {
    this.events.lost?.(why);
    this.hangUp();
    if (performance.now() - began > LAST_PAUSE) this.pause = FIRST_PAUSE;
    this.redial = setTimeout(() => this.connect(), (this.pause * (1 + Math.random())) / 2);
    this.pause = Math.min(2 * this.pause, LAST_PAUSE);
  }

  private repeat(id: ID): void {
    const answer = this.answers.get(id);
    if (!answer || !this.hostOnline || !this.connection?.welcomed) return;
    answer.sent = true;
    this.connection.send(answer.frame);
  }

  private takeControl({ welcome, presence = welcome, push = welcome?.push, lapsed, refusal }: Control): void {
    if (presence) {
      this.hostOnline = presence.online;
      this.events.presence?.({ online: presence.online, member: presence.member }, !!welcome);
      if (!presence.online) this.failCalls();
      else if (presence.member) for (const id of this.answers.keys()) this.repeat(id);
    }
    if (push) this.events.push?.(push);
    if (lapsed) this.events.lapsed?.(lapsed);
    if (refusal?.id) {
      const { id } = refusal;
      this.calls.get(id)?.reject(refusal.code === "host_away" ? this.away() : Refusal.from(refusal));
      // The relay's word never ends an answer's tries. After any other refusal, a presence brings the repeat.
      if (refusal.code === "too_many") setTimeout(() => this.repeat(id), RETRY_AFTER);
    }
  }

  private async takeEnvelope(envelope: Envelope): Promise<void> {
    const body = await open<unknown>(this.host.identity, await this.peer, envelope);
    switch (envelope.type) {
      case Type.request:
      case Type.requests:
        return this.events.cards?.([body].flat() as Card[]);
      case Type.outcome:
      case Type.outcomes: {
        const results = [body].flat() as Result[];
        for (const result of results) this.answers.get(result.id)?.resolve(result);
        return this.events.results?.(results);
      }
      case Type.notice:
        return this.events.notice?.(envelope.id, body as Notice);
      case Type.reply:
        return this.takeReply(envelope.id, body as Reply);
    }
  }

  private async takeReply(id: ID, reply: Reply): Promise<void> {
    const call = this.calls.get(id);
    const answer = this.answers.get(id);
    if (call) call.resolve(reply);
    else if (id === this.connection?.earlyCall) await this.events.firstCards?.(reply.first_cards ?? []);
    else if (!answer) await this.events.reply?.(id, reply);
    else if (reply.error) answer.reject(Refusal.from(reply.error));
    // A no is never counted, so this would be the relay's copy of the reply to an earlier yes.
    else if (reply.counted && answer.choice !== "deny") answer.resolve("counted");
  }
}
