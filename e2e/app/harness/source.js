import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

/** Something that asks, over the host's Unix socket: wire/source.go. */
export class Source {
  listeners = new Map();

  static async connect(path, name) {
    const source = Object.assign(new Source(), { name, socket: connect(path) });
    onTestFinished(() => source.end());
    await once(source.socket, "connect");
    createInterface(source.socket)
      .on("line", (text) => source.take(JSON.parse(text)))
      .on("error", () => {}); // Tests kill hosts.
    if (name) source.send({ hello: { version: 1, source: name } });
    return source;
  }

  /** The orders that the host has given for this source's runs. */
  orders = [];

  /** Gives news of a run of the bot Rev. */
  run(id, news) {
    this.send({ run: { id, bot: "Rev", chat: "Terminal", listen: true, ...news } });
  }

  take(line) {
    if (line.order) return void this.orders.push({ ref: line.ref, ...line.order });
    if (!line.state) this.listeners.get(line.ref)?.(line);
  }

  send(line) {
    this.socket.write(JSON.stringify(line) + "\n");
  }

  end() {
    this.socket.destroy();
  }

  /** Sends a line, and returns the first that answers it. */
  exchange(line, ref = randomUUID()) {
    this.send({ ref, ...line });
    return new Promise((resolve, reject) =>
      this.listeners.set(ref, (got) => (got.error ? reject(new Error(got.error.message)) : resolve(got))),
    );
  }

  /**
   * Raises a request, from the bot Rev unless told otherwise. It confirms its answer unless `confirm` is false.
   * The result has `lines` (all that the host said of it), the promises `answer` and `ended`, send(),
   * and expire(), which ends it by the host's own clock and at once.
   */
  ask(ask, { left = 600_000, confirm = true, ref = randomUUID() } = {}) {
    const asked = { ref, lines: [], send: (line) => this.send({ ref, ...line }) };
    const waiting = {};
    for (const field of ["answer", "ended"]) asked[field] = new Promise((resolve) => (waiting[field] = resolve));
    this.listeners.set(ref, (line) => {
      if (line.error) throw new Error(`the host refused a request: ${line.error.message}`);
      asked.lines.push(line);
      if (line.answer && confirm) asked.send({ close: { taken: true } });
      for (const field in waiting) if (line[field]) waiting[field](line[field]);
    });
    asked.answers = () => asked.lines.flatMap((line) => line.answer ?? []);
    asked.expire = () => (asked.send({ update: { left: 1 } }), asked.ended);
    asked.send({ ask: { source: this.name, bot: "Rev", chat: "Terminal", ...ask }, left });
    return asked;
  }

  /** Raises an approval that offers Allow once and Deny. */
  approval(text, more, options) {
    return this.ask({ kind: "approval", text, ...more }, options);
  }
}
