import { expect, test, vi } from "vitest";
import { fromUtf8, newID } from "../core/bytes";
import { Type } from "../core/envelope";
import { openEarly } from "../core/sockets";
import { card, desk, host, list, sockets, stranger, until } from "./testing/relay";

test("the list is asked for right behind the hello, before any welcome", async () => {
  const [socket] = sockets;
  socket.control({ challenge: { versions: [1, 2], nonce: newID(), relay: newID() } });
  expect((await socket.next(Type.call)).body).toEqual({ list: { known: [] } });
  expect([socket.url, JSON.parse(fromUtf8(socket.sent[0].slice(1))).hello.host]).toEqual([`wss://relay.example/a/ws?host=${desk.id}`, desk.id]);
});

test("a relay that gives other keys, or speaks another version, is named as the fault", async () => {
  sockets[0].control({ welcome: { host_keys: stranger.keys } });
  expect(await until(() => host.outage.value?.detail)).toMatch(/not this host's/);
  host.wake();
  sockets[1].control({ challenge: { versions: [1] } });
  await until(() => /the relay is older/i.test(host.outage.value?.detail));
  expect(host.reach.value).toBe("offline");
});

test("a quiet connection is pinged within every 30 seconds, and kept", async () => {
  const socket = await sockets[0].welcome();
  for (let quiet = 0; quiet < 120_000; quiet += 20_000) {
    await vi.advanceTimersByTimeAsync(20_000);
    socket.give(await socket.next(Type.ping));
  }
  expect([sockets.length, socket.readyState]).toEqual([1, 1]);
});

test("a relay that drops every connection is retried at growing, uneven pauses", async () => {
  const pauses = [];
  while (pauses.length < 12) {
    const [before, began] = [sockets.length, Date.now()];
    sockets.at(-1).onclose();
    while (sockets.length === before) await vi.advanceTimersByTimeAsync(10);
    pauses.push(Date.now() - began);
  }
  expect(pauses[0]).toBeLessThan(250);
  expect(pauses.slice(6).every((pause) => pause >= 5000 && pause <= 10_020)).toBe(true);
  expect(new Set(pauses.slice(6)).size).toBeGreaterThan(1);
});

test("after a sleep the connection is made anew at once", async () => {
  await sockets[0].welcome();
  host.wake();
  expect(sockets).toHaveLength(1);
  vi.setSystemTime(Date.now() + 600_000);
  host.wake();
  expect(sockets.map((socket) => socket.readyState)).toEqual([3, 1]);
  expect(host.reach.value).toBe("connecting");
});

test("an unconfirmed answer goes again, unchanged, after each presence", async () => {
  const [socket, id] = [await sockets[0].welcome(), newID()];
  const settled = host.link.answer(id, { choice: "once", proof: "p" });
  const first = await socket.next(Type.answer);
  socket.control({ refusal: { id, code: "host_away", message: "away" } });
  socket.control({ presence: { online: true, member: true } });
  expect(await socket.next(Type.answer)).toEqual(first);
  await socket.tell(Type.outcome, id, { id, outcome: "approved" });
  expect(await settled).toEqual({ id, outcome: "approved" });
});

test("the host is asked again when a card's time passes with no outcome", async () => {
  const [socket, id] = [await sockets[0].welcome(), newID()];
  await socket.tell(Type.reply, (await socket.next(Type.call)).id, list({ cards: [card(id, 1, 2000)] }));
  const [live] = await until(() => host.deck.listed.value && host.deck.cards.value);
  await vi.advanceTimersByTimeAsync(3000);
  const call = await socket.next(Type.call);
  expect(call.body).toEqual({ list: { known: [id] } });
  await socket.tell(Type.reply, call.id, list({ results: [{ id, outcome: "expired" }] }));
  expect((await until(() => live.ending.value)).outcome).toBe("expired");
});

/** Lets time pass until the app has a further connection, and welcomes that. */
async function nextSocket() {
  const before = sockets.length;
  while (sockets.length === before) await vi.advanceTimersByTimeAsync(100);
  return sockets.at(-1).welcome();
}

/** Delivers a reply that takes this long to download, if the app waits for it. */
async function slowly(socket, time, reply) {
  const { id } = await socket.next(Type.call);
  const [before, due] = [host.deck.cards.value.length, Date.now() + time];
  while (Date.now() < due && socket.readyState === 1) await vi.advanceTimersByTimeAsync(100);
  if (socket.readyState !== 1) return false;
  await socket.tell(Type.reply, id, reply);
  return until(() => host.deck.cards.value.length > before);
}

test.each([
  [45, 2],
  [300, 3],
])("cards that each take %d s to download arrive over connection %d", async (seconds, connections) => {
  const [first, second, time] = [newID(), newID(), seconds * 1000];
  let socket = await sockets[0].welcome();
  while (!(await slowly(socket, time, list({ cards: [card(first, 1, 3_600_000)], rest: [second] })))) {
    expect(sockets.length).toBeLessThan(connections);
    socket = await nextSocket();
  }
  expect(await slowly(socket, time, list({ cards: [card(second, 6)] }))).toBe(true);
  // The relay drops a device that stops pinging.
  expect(socket.sent.filter(([type]) => type === Type.ping).length).toBeGreaterThanOrEqual(Math.floor(seconds / 10) - 1);
});

test("after a silence the app does not claim to be up to date until the list has come", async () => {
  await (await sockets[0].welcome()).list();
  const socket = await nextSocket();
  expect(host.current.value).toBe(false);
  await socket.list();
  await until(() => host.current.value);
});

test("a dead connection is given up after 30 seconds, also the one that replaced another", async () => {
  for (let socket = await sockets[0].welcome(); sockets.length < 4; socket = await nextSocket()) {
    await socket.list();
    await vi.advanceTimersByTimeAsync(30_000);
    expect(socket.readyState).toBe(3);
  }
});

test("cards and outcomes that share an envelope are each taken", async () => {
  const [socket, ids] = [await sockets[0].welcome(), [newID(), newID(), newID()]];
  await socket.list({ rev: 0 });
  await socket.tell(Type.requests, newID(), ids.map((id) => card(id)));
  await until(() => host.deck.cards.value.length === 3);
  const settled = host.link.answer(ids[1], { choice: "once" });
  await socket.next(Type.answer);
  await socket.tell(Type.outcomes, newID(), [{ id: ids[0], outcome: "expired" }, { id: ids[1], outcome: "approved" }]);
  expect(await settled).toEqual({ id: ids[1], outcome: "approved" });
  expect(host.deck.cards.value.map(({ request }) => request.id)).toEqual([ids[2]]);
});

test("only the reply to the early call shows cards before the welcome, and one that has ended since gets its true outcome", async () => {
  const [call, id] = [await host.link.sealEarlyCall(), newID()];
  openEarly([{ address: sockets[0].url, call }]);
  host.link.connect();
  const socket = sockets[1];
  socket.control({ challenge: { versions: [1, 2], nonce: newID(), relay: newID() } });
  const firstList = await socket.next(Type.call);
  await socket.tell(Type.reply, newID(), { first_cards: [card(newID())] });
  await socket.tell(Type.reply, call.id, { first_cards: [card(id)] });
  const [live, ...others] = await until(() => host.deck.cards.value.length > 0 && host.deck.cards.value);
  expect([live.request.id, others]).toEqual([id, []]);

  socket.control({ welcome: { host_keys: desk.keys, online: true, member: true, push: {} } });
  await socket.tell(Type.reply, firstList.id, list());
  await until(() => host.deck.listed.value);
  await vi.advanceTimersByTimeAsync(1000);
  let next;
  while (!next?.body.list) next = await socket.next(Type.call);
  expect(next.body.list.known).toEqual([id]);
  await socket.tell(Type.reply, next.id, list({ rev: 6, results: [{ id, outcome: "elsewhere" }] }));
  expect((await until(() => live.ending.value)).outcome).toBe("elsewhere");
});
