// A relay may hold back, repeat and reorder whatever the host has signed.
import { expect, test } from "vitest";
import { newID } from "../core/bytes";
import { Type } from "../core/envelope";
import { loadHost } from "../core/hosts";
import { card, host, list, sockets, start, stranger, unpaired, until } from "./testing/relay";
import { toasts } from "./toast";

const shown = () => host.deck.cards.value.map((each) => each.request.id);

test("the relay can neither settle a card nor add one", async () => {
  const [socket, id] = [await sockets[0].welcome(), newID()];
  await socket.list({ rev: 0 });
  await socket.tell(Type.request, id, card(id));
  await socket.tell(Type.outcome, id, { id, outcome: "approved" }, stranger);
  await socket.tell(Type.request, newID(), card(newID()), stranger);
  socket.control({ refusal: { id, code: "gone", message: "gone" } });
  socket.give(Uint8Array.of(1, 2, 3));
  socket.control({ lapsed: id });
  await socket.settled();
  expect(host.deck.cards.value.map((each) => [each.request.id, each.overdue.value, each.ending.value])).toEqual([
    [id, true, undefined],
  ]);
});

test("a copy of the reply that counted a yes does not stop a later no", async () => {
  const [socket, id] = [await sockets[0].welcome(), newID()];
  const settled = host.link.answer(id, { choice: "deny" });
  await socket.next(Type.answer);
  await socket.tell(Type.reply, id, { counted: true });
  await socket.tell(Type.outcome, id, { id, outcome: "denied" });
  expect(await settled).toEqual({ id, outcome: "denied" });
});

test("a removal from before the device was admitted again does not unpair it", async () => {
  const socket = await sockets[0].welcome(false);
  await socket.tell(Type.reply, (await socket.next(Type.join)).id, list({ rev: 9 }));
  await socket.tell(Type.notice, newID(), { rev: 8, removed: true });
  await socket.settled();
  expect([host.deck.listed.value, unpaired.mock.calls]).toEqual([true, []]);
});

test("only the host's reply to this very join unpairs a device", async () => {
  const socket = await sockets[0].welcome(false);
  const join = await socket.next(Type.join);
  const refusal = { error: { code: "not_paired", message: "no" } };
  socket.control({ refusal: { id: join.id, ...refusal.error } });
  await socket.tell(Type.reply, newID(), refusal);
  await socket.tell(Type.reply, join.id, refusal, stranger);
  await socket.settled();
  expect([join.body, unpaired.mock.calls]).toEqual([{}, []]);
  await socket.tell(Type.reply, join.id, refusal);
  expect(await until(() => unpaired.mock.calls[0])).toEqual(["This device is no longer paired with desk."]);
});

test("a notice that is played back neither shows nor moves the host again", async () => {
  const first = await sockets[0].welcome();
  await first.tell(Type.notice, newID(), { rev: 9, moved: "https://new.example/" });
  const second = await (await until(() => sockets[1])).welcome();
  await second.tell(Type.notice, newID(), { rev: 8, text: "Old news", moved: "https://old.example/" });
  await second.settled();
  expect([sockets.at(-1).url, toasts.value]).toEqual([expect.stringContaining("wss://new.example/ws"), []]);
});

test("an old removal does not unpair a device that waits to be let in again", async () => {
  await start({ joining: { secret: newID() } });
  const socket = await sockets[0].welcome(false);
  await socket.tell(Type.notice, newID(), { rev: 8, removed: true });
  await socket.settled();
  expect(unpaired.mock.calls).toEqual([]);
});

test.each(["in the same run", "after a restart"])("a move or news from before the last list does nothing %s", async (when) => {
  await (await sockets[0].welcome()).list({ rev: 20 });
  if (when === "after a restart") await start(await loadHost(host.id)).then(() => sockets[0].welcome());
  await sockets[0].tell(Type.notice, newID(), { rev: 10, text: "Old news" });
  await sockets[0].tell(Type.notice, newID(), { rev: 11, moved: "https://old.example/" });
  await sockets[0].settled();
  expect([host.record.value.relay, toasts.value]).toEqual(["https://relay.example/a/", []]);
});

test("news is still shown after the host's clock was set back", async () => {
  await start({ noticed: 1000 });
  const socket = await (await sockets[0].welcome()).list({ rev: 5 });
  await socket.tell(Type.notice, newID(), { rev: 6, text: "Tablet was paired" });
  await socket.settled();
  expect(toasts.value).toMatchObject([{ text: "Tablet was paired" }]);
});

test("a move to the address in use keeps the connection", async () => {
  const socket = await sockets[0].welcome();
  await socket.tell(Type.notice, newID(), { rev: 9, moved: "https://relay.example/a" });
  await socket.settled();
  expect(sockets).toHaveLength(1);
});

test("an old card is not shown while the first list is held back", async () => {
  const [socket, id] = [await sockets[0].welcome(), newID()];
  await socket.tell(Type.request, id, card(id));
  await socket.settled();
  expect(shown()).toEqual([]);
});

/** Returns once a list that was given earlier has been read, as this card is read after it. */
async function marker(socket) {
  const id = newID();
  await socket.tell(Type.request, id, card(id, 99));
  await socket.settled();
  await until(() => shown().includes(id));
  return id;
}

test("a list that is delivered after a later one brings back neither a card nor a role", async () => {
  const socket = await sockets[0].welcome();
  const held = await socket.next(Type.call);
  host.wake();
  await socket.list({ rev: 9, you: { role: "viewer" } });
  await socket.tell(Type.reply, held.id, list({ cards: [card(newID())], you: { role: "owner" } }));
  const last = await marker(socket);
  expect([shown(), host.record.value.you]).toEqual([[last], { role: "viewer" }]);
});

test("the list that answered a join counts once", async () => {
  const socket = await sockets[0].welcome(false);
  await socket.next(Type.call);
  const [join, old] = [await socket.next(Type.join), list({ cards: [card(newID())] })];
  await socket.tell(Type.reply, join.id, old);
  await until(() => shown().length);
  host.wake();
  await socket.list({ rev: 9 });
  await socket.tell(Type.reply, join.id, old);
  const last = await marker(socket);
  expect(shown()).toEqual([last]);
});

test.each(["denied", "withdrawn"])("a request that was %s stays so when a list from before that comes late", async (outcome) => {
  const [socket, id] = [await sockets[0].welcome(), newID()];
  await socket.tell(Type.outcome, id, { id, outcome });
  await socket.settled();
  await socket.list({ cards: [card(id, 4)] });
  await socket.tell(Type.request, id, card(id, 6));
  await socket.settled();
  expect(shown()).toEqual([]);
});

test("settings that are delivered after later ones are not shown", async () => {
  const socket = await (await sockets[0].welcome()).list();
  const loads = [host.settings.load(), host.settings.load()];
  const [early, late] = [await socket.next(Type.call), await socket.next(Type.call)];
  await socket.tell(Type.reply, late.id, { settings: { rules: { passkey: false } } });
  await socket.tell(Type.reply, early.id, { settings: { rules: { passkey: true } } });
  await Promise.all(loads);
  expect(host.settings.current.value.rules).toEqual({ passkey: false });
});
