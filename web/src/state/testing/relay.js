// A scripted relay for a host's link, for what a real relay would not do and for what takes minutes.
import "fake-indexeddb/auto";
import { afterEach, beforeEach, vi } from "vitest";
import { newID } from "../../core/bytes";
import { encodeControl } from "../../core/connection";
import { encodeEnvelope, parseEnvelope, Type } from "../../core/envelope";
import { saveHost } from "../../core/hosts";
import { newIdentity, newPeer } from "../../core/identity";
import { open, seal } from "../../core/seal";
import { Host } from "../host";
import { toasts } from "../toast";

export const [desk, phone, stranger] = await Promise.all([newIdentity(), newIdentity(), newIdentity()]);
const phonePeer = await newPeer(phone.keys);
export let sockets, host, unpaired;

// Sealing takes real time, which the fake clock does not wait for.
export async function until(check) {
  while (!check()) await new Promise(setImmediate);
  return check();
}

class Socket {
  static OPEN = 1;
  readyState = 1;
  sent = [];
  constructor(url) {
    this.url = url;
    sockets.push(this);
  }
  send(frame) {
    this.sent.push(frame);
  }
  close() {
    this.readyState = 3;
  }
  give(frame) {
    this.onmessage?.({ data: frame.slice().buffer });
  }
  control(control) {
    this.give(encodeControl(control));
  }
  async tell(type, id, body, from = desk) {
    this.give(encodeEnvelope({ ...(await seal(from, phonePeer, type, id, body)), from: desk.id }));
  }
  async next(type) {
    await until(() => this.sent.some((frame) => frame[0] === type));
    const [frame] = this.sent.splice(
      this.sent.findIndex((each) => each[0] === type),
      1,
    );
    if (type >= Type.control) return frame;
    const envelope = parseEnvelope(frame);
    return { id: envelope.id, body: await open(desk, phonePeer, envelope) };
  }
  async welcome(member = true) {
    this.control({ challenge: { versions: [1, 2], nonce: newID(), relay: newID() } });
    this.control({ welcome: { host_keys: desk.keys, online: true, member, push: {} } });
    await until(() => host.reach.value === "online");
    return this;
  }
  /** Replies to the next call with a list, and returns once that has been taken. */
  async list(more) {
    const before = host.news.value;
    await this.tell(Type.reply, (await this.next(Type.call)).id, list(more));
    await until(() => host.news.value > before);
    return this;
  }
  /** Returns once all that was given before has been taken, or the app has hung up. */
  async settled() {
    const before = host.push.value;
    this.control({ push: {} });
    await until(() => host.push.value !== before || this.readyState === 3);
  }
}

export const card = (id, rev = 1, left = 60_000) => ({
  request: JSON.stringify({ id, key: id, kind: "approval", text: "ls" }),
  rev,
  left,
  choices: ["once"],
});
export const list = (more) => ({ list: { host: "desk", you: { id: phone.id }, rev: 5, cards: [], ...more } });

/** Starts the app anew, with these changes to what it has stored. */
export async function start(stored) {
  host?.close();
  [sockets, unpaired, toasts.value] = [[], vi.fn(), []];
  const relay = "https://relay.example/a/";
  const record = { version: 1, id: desk.id, keys: desk.keys, relay, identity: phone, name: "desk", noticed: 0, ...stored };
  await saveHost(record);
  host = new Host(record, unpaired);
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"] });
  vi.stubGlobal("WebSocket", Socket);
  vi.spyOn(console, "warn").mockImplementation(() => {});
  return start();
});
afterEach(() => {
  host.close();
  vi.useRealTimers();
});
