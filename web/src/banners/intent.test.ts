import "fake-indexeddb/auto";
import { expect, test } from "vitest";
import { INTENT_LIFE, leaveIntent, permits, takeIntent } from "./intent";

const at = 1_000_000;
const approve = { host: "h", id: "a", key: "k", choice: "once", digest: "d", at };
const card = { id: "a", digest: "d", kind: "approval", risk: "medium", choices: ["once", "deny"] };

test("of several tabs, one gets the intent, once", async () => {
  await leaveIntent(approve);
  const taken = await Promise.all([takeIntent(), takeIntent(), takeIntent()]);
  expect(taken.filter(Boolean)).toEqual([approve]);
  expect(await takeIntent()).toBeUndefined();
});

test("an intent approves the card that its banner showed, soon after the tap", () => {
  expect(permits(approve, card, at)).toBe(true);
  expect(permits(approve, { ...card, risk: "low" }, at + INTENT_LIFE)).toBe(true);
});

test.each([
  ["too late", {}, {}, at + INTENT_LIFE + 1],
  ["after the clock was set back", {}, {}, at - 1],
  ["for a tap on the banner's body", { choice: undefined }, {}, at],
  ["without a digest", { digest: undefined }, {}, at],
  ["for another request", {}, { id: "b" }, at],
  ["for another text", {}, { digest: "e" }, at],
  ["for a high risk", {}, { risk: "high" }, at],
  ["for a command that nobody reviewed", {}, { risk: undefined }, at],
  ["for a device that wants to join", {}, { kind: "device" }, at],
  ["once the device may only watch", {}, { choices: null }, at],
  ["once a passkey is needed", {}, { passkey: ["once"] }, at],
  ["once another answer has been handed over", {}, { handed: true }, at],
])("it approves nothing %s", (_, intent, terms, now) => {
  expect(permits({ ...approve, ...intent }, { ...card, ...terms }, now)).toBe(false);
});

test("a native shell's Deny needs no digest, but only answers its own request where Deny is offered", () => {
  const deny = { host: "h", id: "a", choice: "deny", at };
  expect(permits(deny, card, at)).toBe(true);
  expect(permits(deny, { ...card, id: "b" }, at)).toBe(false);
  expect(permits(deny, { ...card, choices: ["answer", "skip"] }, at)).toBe(false);
});
