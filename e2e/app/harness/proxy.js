import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A TCP proxy on loopback that can be slow, dead or cut. */
export class Proxy {
  /** The port that it leads to. It may be set after the start. */
  target;
  /** Milliseconds added in each direction. A new connection costs one round trip more. */
  delay = 0;
  /** While true, new connections are closed at once. */
  refusing = false;
  /** How many WebSockets have been opened through it. */
  upgrades = 0;
  /** Everything that has passed, in either direction. */
  traffic = [];
  pairs = new Set();

  static async start(target) {
    const proxy = Object.assign(new Proxy(), { target });
    const server = createServer({ noDelay: true }, (client) => proxy.accept(client)).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => (proxy.cut(), void server.close()));
    const { port } = server.address();
    return Object.assign(proxy, { port, url: `http://localhost:${port}/` });
  }

  accept(client) {
    if (this.refusing) return client.destroy();
    const server = connect({ host: "localhost", port: this.target, noDelay: true });
    const pair = { ends: [client, server], opened: Date.now() };
    this.pairs.add(pair);
    client.once("data", (data) => /^GET \S*\/ws[ ?]/.test(data) && this.upgrades++);
    this.carry(pair, client, server);
    this.carry(pair, server, client);
  }

  carry(pair, from, to) {
    let queue = Promise.resolve();
    const later = (step) => {
      const due = Math.max(Date.now(), pair.opened + 2 * this.delay) + this.delay;
      queue = queue
        .then(() => this.delay && new Promise((resolve) => setTimeout(resolve, due - Date.now())))
        .then(() => pair.dead || pair.deadEnd === to || step());
    };
    from.on("data", (data) => (this.traffic.push(data), later(() => to.write(data))));
    from.on("close", () => later(() => to.end())).on("error", () => {}); // Tests break connections.
  }

  /** Drops all traffic on the open connections, without closing them. */
  deaden() {
    for (const pair of this.pairs) pair.dead = true;
  }

  /** Drops what the server sends on the open connections, while it still gets what the client sends. */
  dropReplies() {
    for (const pair of this.pairs) pair.deadEnd = pair.ends[0];
  }

  /** Closes every connection, and refuses new ones until restore(). */
  cut() {
    this.refusing = true;
    for (const pair of this.pairs) for (const end of pair.ends) end.destroy();
    this.pairs.clear();
  }

  restore() {
    this.refusing = false;
  }
}
