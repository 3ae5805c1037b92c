import { signal } from "@preact/signals";
import { expect, test, vi } from "vitest";
import { newID } from "../core/bytes";
import { newIdentity } from "../core/identity";
import { answer } from "./answer";
import { LiveCard, readCard } from "./card";
import { hosts } from "./hosts";
import { keepRedelivering } from "./redelivery";

const storage = vi.hoisted(() => {
  const items = new Map();
  vi.stubGlobal("sessionStorage", { getItem: () => null, setItem: items.set.bind(items), removeItem: items.delete.bind(items) });
  return items;
});
vi.mock("./hosts", async () => ({ hosts: (await import("@preact/signals")).signal([]) }));

const identity = await newIdentity();

/** Returns a host that never confirms an answer. */
function silentHost() {
  const link = { answer: vi.fn(() => new Promise(() => {})) };
  return { link, name: { value: "desk" }, record: { value: { identity } }, deck: { cards: signal([]), get() {} } };
}

/** Returns a new card for a text. Two cards with the same text and key are one request before and after a restart of the host. */
async function cardFor(text, key = newID()) {
  const request = JSON.stringify({ id: newID(), key, kind: "approval", text });
  return new LiveCard("desk", await readCard({ request, rev: 1, left: 60_000, choices: ["once", "deny"] }), undefined, () => {});
}

test("neither a password nor its command is stored while the answer is on its way", async () => {
  void answer(silentHost(), await cardFor("sudo make install"), "answer", { values: { value: "made-up-password" } });
  const stored = [...storage.values()].join();
  expect(stored).toContain("undelivered");
  expect(stored).not.toMatch(/made-up-password|make install/);
});

test("many unconfirmed answers do not push a typed note out of storage", async () => {
  const typed = await cardFor("make typed");
  typed.edit({ note: "Use staging" });
  for (let i = 0; i < 30; i++) void answer(silentHost(), await cardFor(`make ${i}`), "deny");
  expect((await cardFor("make typed", typed.request.key)).draft.value.note).toBe("Use staging");
  expect(JSON.parse(storage.get("assent/1/drafts"))).toHaveLength(20);
});

test.each([
  ["expired", "Use staging"],
  ["unconfirmed", "Use staging"],
  ["failed", "Use staging"],
  ["denied", undefined],
  ["withdrawn", undefined],
])("after the outcome %s, the same question is asked again with the note %s", async (outcome, note) => {
  const first = await cardFor(`make ${outcome}`);
  first.edit({ note: "Use staging", undelivered: { id: first.request.id, choice: "deny" } });
  first.end({ outcome });
  const again = (await cardFor(`make ${outcome}`)).draft.value;
  expect([again.note, again.undelivered]).toEqual([note, undefined]);
});

test.each([
  ["deny", "deny", /^$/],
  ["once", undefined, /Please answer again/],
  ["always", undefined, /Please answer again/],
])("of the answers that a restart of the host lost, only a refusal is sent again (%s)", async (choice, sending, warning) => {
  const [host, lost] = [silentHost(), await cardFor(`make ${choice}`)];
  void answer(host, lost, choice);
  lost.end({ outcome: "gone" });
  const card = await cardFor(`make ${choice}`, lost.request.key);
  host.deck.cards.value = [card];
  hosts.value = [host];
  keepRedelivering()();
  expect([card.sending.value, card.warning.value]).toEqual([sending, expect.stringMatching(warning)]);
});
