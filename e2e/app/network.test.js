import { expect, test } from "vitest";
import { Host, Phone, Proxy, Relay, until } from "./harness/index.js";

const SEEN = 0x82;

/** Starts a host and a phone that each reach a relay through a proxy of their own. */
async function start() {
  const relay = await Relay.start();
  const [hostSide, phoneSide] = [await Proxy.start(relay.port), await Proxy.start(relay.port)];
  const host = await Host.start(...Relay.via(hostSide.url));
  const phone = await Phone.open();
  await phone.accept(through(phoneSide.url, await host.invite()));
  await phone.sees("Connected to desk");
  return { relay, hostSide, phoneSide, host, phone, rev: await host.source() };
}

/** Returns an invitation with another address for both app and relay. */
function through(address, link) {
  return `${address}#pair=${link.split("#pair=")[1].slice(0, 64)}`;
}

/** Returns the route that a banner has for the one waiting card. */
async function bannerRoute(phone) {
  return phone.page.getByRole("link", { name: "Details" }).getAttribute("href");
}

test("with the host cut off an answer stays unconfirmed, and lands once when it returns", async () => {
  const { hostSide, phone, rev } = await start();
  const asked = rev.approval("make deploy");
  await phone.card("make deploy").waitFor();
  hostSide.cut();
  await phone.tap("Allow once");
  await phone.sees(/Sending.*desk is out of reach/);
  expect([asked.answers(), await phone.text()]).toEqual([[], expect.not.stringContaining("Approved")]);
  hostSide.restore();
  await phone.sees(/^Approved$/);
  expect(asked.answers()).toEqual([{ choice: "once" }]);
});

test("when time runs out with the host away, the app says no more than that, and the card can be cleared", async () => {
  const { hostSide, phone, rev } = await start();
  await phone.page.clock.install();
  await phone.page.reload();
  const asked = rev.approval("make deploy");
  rev.approval("make stale");
  await phone.card("make stale").waitFor();
  hostSide.cut();
  await phone.sees("desk is out of reach");
  await phone.page.clock.fastForward(601_000);
  await phone.sees("Time is up");
  expect(await phone.text()).not.toMatch(/expired|Denied/);
  await phone.tap("Clear", phone.card("make stale"));
  await phone.card("make stale").waitFor({ state: "detached" });
  asked.send({ close: { outcome: "expired" } });
  hostSide.restore();
  await phone.sees("This request expired");
  // The host's clock has not moved, so for the host this request still has time.
  await phone.button("Allow once", phone.card("make stale")).waitFor();
});

test("after the relay restarts, a banner leads to its card or says that it is gone", async () => {
  const { relay, phoneSide, phone, rev } = await start();
  const asked = rev.approval("make deploy");
  const banner = phoneSide.url + (await bannerRoute(phone));
  await phone.page.goto("about:blank");
  await relay.restart();
  await phone.page.goto(banner);
  await phone.button("Allow once").click({ trial: true });
  expect([await phone.sheet.innerText(), asked.answers()]).toEqual([
    expect.stringContaining("make deploy"),
    [],
  ]);

  await phone.page.goto("about:blank");
  asked.send({ close: { outcome: "withdrawn" } });
  await asked.ended;
  await phone.page.goto(banner);
  await phone.sees("This request was withdrawn");
  await phone.page.goto(banner.replace(/\w+$/, "0".repeat(32)));
  await phone.sees("This request is gone");
});

test("after the host restarts, a request that is asked again is there once, under its old link", async () => {
  const host = await Host.start();
  const phone = await Phone.paired(host);
  const { ref } = (await host.source()).approval("make deploy");
  const route = await bannerRoute(phone);
  await host.restart();
  await phone.sees("This request is gone");
  const again = (await host.source()).approval("make deploy", {}, { ref });
  await phone.button("Allow once").waitFor();
  expect(await phone.card("make deploy").count()).toBe(1);
  await phone.go(route);
  await phone.tap("Allow once", phone.sheet);
  expect(await again.answer).toEqual({ choice: "once" });
});

test("a connection that goes dead without closing is replaced within a minute", async () => {
  const { phoneSide, phone, rev } = await start();
  await phone.page.clock.install();
  await phone.page.reload();
  await phone.sees("Connected to desk");
  const before = phoneSide.upgrades;
  phoneSide.deaden();
  rev.approval("make deploy");
  await phone.page.clock.runFor(31_000);
  await phone.card("make deploy").waitFor();
  expect(phoneSide.upgrades).toBeGreaterThan(before);
});

test("an answer lands after two quiet minutes, in which the connection is never idle for 30 seconds", async () => {
  const { phone, rev } = await start();
  const sockets = [];
  let pongs = 0;
  phone.page.on("websocket", (socket) =>
    sockets.push(socket.on("framereceived", ({ payload }) => payload.length === 1 && pongs++)),
  );
  await phone.page.clock.install();
  await phone.page.reload();
  const asked = rev.approval("make deploy");
  await phone.card("make deploy").waitFor();
  // A jump of the clock fires the ping's timer only once, so the reply to the ping still has its full time.
  for (let quiet = 0; quiet < 120_000; quiet += 25_000) {
    const before = pongs;
    await phone.page.clock.fastForward(25_000);
    await until(() => pongs > before);
  }
  expect(sockets).toHaveLength(1);
  await phone.tap("Allow once");
  expect(await asked.answer).toEqual({ choice: "once" });
});

test("the app pairs, loads and answers under a path on another port, with or without the last slash", async () => {
  const proxy = await Proxy.start();
  const host = await Host.start("--url", `${proxy.url}tools/approve/`);
  proxy.target = host.port;
  const phone = await Phone.open();
  const paths = [];
  phone.page.on("request", (request) => paths.push(new URL(request.url()).pathname));
  phone.page.on("websocket", (socket) => paths.push(new URL(socket.url()).pathname));
  await phone.accept((await host.invite()).replace("/#", "#"));
  await phone.sees("Connected to desk");
  for (const path of ["tools/approve", "tools/approve/"]) {
    await phone.page.goto(proxy.url + path);
    const asked = (await host.source()).approval("make deploy");
    await phone.tap("Allow once");
    expect(await asked.answer).toEqual({ choice: "once" });
    await phone.tap("History");
    await phone.sees("Approved on Pixel");
  }
  expect(paths).toContain("/tools/approve/ws");
  expect(paths.filter((path) => !path.startsWith("/tools/approve"))).toEqual([]);
});

test("the relay is told of a card only while a person can see it", async () => {
  const host = await Host.start();
  const [phone, rev] = [await Phone.paired(host), await host.source()];
  const seen = new Set();
  phone.page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => payload[0] === SEEN && seen.add(payload.toString("hex"))),
  );
  await phone.page.reload();
  await phone.sees("Connected to desk");
  await phone.setHidden(true);
  for (let i = 0; i < 8; i++) rev.approval(`make step-${i}`);
  await phone.button("Deny", phone.card("step-7")).waitFor();
  await expect.poll(() => phone.button("Deny", phone.card("step-7")).isEnabled()).toBe(true);
  expect(seen.size).toBe(0);
  await phone.setHidden(false);
  await until(() => seen.size > 0);
  expect(seen.size).toBeLessThan(5);
});

test("a host is followed when it moves to another relay", async () => {
  const [old, next] = [await Relay.start(), await Relay.start()];
  const host = await Host.start(...Relay.via(old.url));
  const phone = await Phone.paired(host);
  host.args = Relay.via(next.url);
  await host.restart();
  await phone.settings("Connection");
  await phone.sees(next.url);
  await phone.go("");
  const asked = (await host.source()).approval("make deploy");
  await phone.tap("Allow once");
  expect(await asked.answer).toEqual({ choice: "once" });
});

test("an invitation of a paired host updates its address, but only to one where the host answers", async () => {
  const { relay, phoneSide, host, phone } = await start();
  await phone.paste(through((await Relay.start()).url, await host.invite()));
  await phone.tap("Use this address");
  await phone.page.getByRole("alert").waitFor();
  await phone.tap("Cancel");
  await phone.paste(through(relay.url, await host.invite()));
  await phone.tap("Use this address");
  await phone.sees("Connected to desk");
  phoneSide.cut();
  const asked = (await host.source()).approval("make deploy");
  await phone.tap("Allow once");
  expect([await asked.answer, (await host.status()).devices.length]).toEqual([{ choice: "once" }, 1]);
});

test("at a start the first cards come with the connection's upgrade, and that call is never sent twice", async () => {
  const { phone, rev } = await start();
  const earlyCall = () => phone.page.evaluate(() => JSON.parse(localStorage.getItem("assent/1/sockets"))?.[0].call?.id);
  const asked = rev.approval("make deploy");
  await phone.card("make deploy").waitFor();
  const first = await until(earlyCall);

  // The page sends nothing, not even its hello, until it is released.
  await phone.page.addInitScript(() => {
    const { send } = WebSocket.prototype;
    const released = new Promise((resolve) => (window.release = resolve));
    WebSocket.prototype.send = function (frame) {
      void released.then(() => send.call(this, frame));
    };
  });
  await phone.page.reload();
  await phone.tap("Allow once", phone.card("make deploy"));
  await phone.sees("Sending…");
  expect([await earlyCall(), asked.answers()]).toEqual([undefined, []]);

  await phone.page.evaluate(() => window.release());
  await phone.sees(/^Approved$/);
  expect(asked.answers()).toEqual([{ choice: "once" }]);
  expect(await until(earlyCall)).not.toBe(first);
});
