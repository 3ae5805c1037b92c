import { base64, type Bytes, concat, fromHex, fromUtf8, utf8 } from "./bytes";
import { type Envelope, parseEnvelope, Type } from "./envelope";
import { type Identity, partyOf, sign } from "./identity";
import { PING_EVERY, PONG_WITHIN, RELAY_VERSION } from "./limits";
import { Refusal } from "./refusal";
import { socketAddress, takeSocket } from "./sockets";
import type { Challenge, Control, ID, Party } from "./wire";

/** A relay, the host to reach through it, and who connects. */
export interface Target {
  relay: string;
  id: Party;
  identity: Identity;
}

/** Takes what a relay sends, one message at a time and in order. */
export interface Handler {
  control(control: Control): void;
  envelope?(envelope: Envelope): Promise<void>;
  /** Called once, unless close() ended the connection. The code is "silent" if the relay welcomed it and then fell silent. */
  lost(why: Refusal): void;
  /** For how long silence may be a download just now. A browser says nothing of a message until it has all of it. */
  downloadTime?(): number;
}

/** Returns a control message as a WebSocket message. */
export const encodeControl = (control: Control): Bytes => concat([Type.control], utf8(JSON.stringify(control)));

/** Returns what a device signs to be admitted. It names the relay and its address, so that the hello is of no use at any other. */
export const helloText = ({ nonce, relay }: Challenge, host: Party, address: string): Bytes =>
  concat(utf8("assent/2 hello"), fromHex(nonce), fromHex(relay), fromHex(host), utf8(address), [0]);

function otherVersion(challenge?: Challenge): Refusal {
  const advice = challenge?.versions.some((version) => version > RELAY_VERSION)
    ? "this app is older than the relay: reload it, or upgrade the Assent that serves it"
    : "the relay is older than this app: upgrade Assent where the relay runs";
  return new Refusal("version", advice);
}

/** One WebSocket to a relay: it answers the challenge, pings, and ends when the relay falls silent. */
export class Connection {
  private readonly socket: WebSocket;
  private readonly pinging = setInterval(() => this.probe(PONG_WITHIN), PING_EVERY);
  private watchdog?: ReturnType<typeof setTimeout>;
  private greeted!: () => void;
  private outgoing = new Promise<void>((resolve) => (this.greeted = resolve));
  private incoming = Promise.resolve();
  private closed = false;
  /** The id of the call that went with the upgrade, if one did. */
  readonly earlyCall?: ID;
  /** Whether the relay has admitted this connection. */
  welcomed = false;
  /** When the relay was last heard, by the wall clock, which unlike the monotonic one runs during sleep. */
  heard = Date.now();

  constructor(
    private readonly target: Target,
    private readonly handler: Handler,
  ) {
    const { socket, received, earlyCall } = takeSocket(socketAddress(target));
    this.earlyCall = earlyCall;
    this.socket = socket;
    this.socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => this.receive(data);
    this.socket.onclose = () => this.inTurn(() => this.fail());
    this.expect(PONG_WITHIN);
    for (const data of received) this.receive(data);
  }

  /** Sends frames in the order of the calls. Those given early follow the hello without waiting for the welcome. */
  send(frame: Bytes | Promise<Bytes>): void {
    this.outgoing = this.outgoing.then(async () => this.write(await frame)).catch(console.warn);
  }

  /** Pings, and gives the connection up unless something arrives in time. */
  probe(within: number): void {
    this.send(Uint8Array.of(Type.ping));
    this.expect(within);
  }

  /** Ends the connection without telling the handler. */
  close(): void {
    this.closed = true;
    clearInterval(this.pinging);
    clearTimeout(this.watchdog);
    this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private receive(data: ArrayBuffer): void {
    this.heard = Date.now();
    clearTimeout(this.watchdog);
    this.inTurn(() => this.take(new Uint8Array(data)));
  }

  private expect(within: number): void {
    clearTimeout(this.watchdog);
    this.watchdog = setTimeout(() => {
      if (!this.welcomed) this.fail();
      // While a download may still be under way, the next ping asks again.
      else if (Math.abs(Date.now() - this.heard) >= (this.handler.downloadTime?.() ?? 0)) this.fail(this.unreachable("silent"));
    }, within);
  }

  private unreachable(code = "unreachable"): Refusal {
    return new Refusal(code, `cannot reach ${new URL(this.target.relay).host}`);
  }

  private write(frame: Bytes): void {
    if (this.socket.readyState === WebSocket.OPEN) this.socket.send(frame);
  }

  // A message that cannot be read is dropped, and the connection goes on.
  private inTurn(step: () => void | Promise<void>): void {
    this.incoming = this.incoming.then(() => (this.closed ? undefined : step())).catch(console.warn);
  }

  private fail(why = this.unreachable()): void {
    if (this.closed) return;
    this.close();
    this.handler.lost(why);
  }

  private async take(frame: Bytes): Promise<void> {
    if (frame[0] === Type.control) {
      const control = JSON.parse(fromUtf8(frame.subarray(1))) as Control;
      return this.welcomed ? this.handler.control(control) : this.greet(control);
    }
    if (frame[0] !== Type.ping) await this.handler.envelope?.(parseEnvelope(frame));
  }

  private async greet(control: Control): Promise<void> {
    const { identity, id, relay } = this.target;
    if (control.refusal) return this.fail(Refusal.from(control.refusal));
    if (control.welcome) {
      if ((await partyOf(control.welcome.host_keys)) !== id) {
        return this.fail(new Refusal("forged", "the relay gave keys that are not this host's"));
      }
      this.welcomed = true;
      clearTimeout(this.watchdog);
      return this.closed ? undefined : this.handler.control(control);
    }
    const { challenge } = control;
    if (!challenge?.versions.includes(RELAY_VERSION)) return this.fail(otherVersion(challenge));
    const signature = await sign(identity, helloText(challenge, id, relay));
    const hello = { version: RELAY_VERSION, keys: identity.keys, host: id, address: relay, signature: base64(signature) };
    this.write(encodeControl({ hello }));
    this.expect(PONG_WITHIN);
    this.greeted();
  }
}
