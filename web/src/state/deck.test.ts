import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Deck } from "./deck";

let deck, timeUp;
beforeEach(() => {
  vi.useFakeTimers();
  timeUp = vi.fn();
  deck = new Deck("host", { timeUp, ended() {} });
  deck.take(list(0, []), deck.before());
});
afterEach(() => vi.useRealTimers());

const card = (id, rev, left = 60_000) => ({ request: { id, key: id }, digest: id, terms: { rev, left }, at: performance.now() });
const list = (rev, cards, more = {}) => ({ rev, cards, rest: [], results: [], ...more });
const ids = () => deck.cards.value.map((each) => each.request.id);

test("a card that comes twice is there once, and an older copy cannot wind back its time", () => {
  deck.add(card("a", 2, 10_000), card("a", 1, 60_000), card("a", 2, 60_000));
  expect(deck.cards.value.map((each) => each.deadline.value - performance.now())).toEqual([10_000]);
});

test("an outcome is final, also for a card that comes after it or is played back later", () => {
  const before = deck.before();
  deck.takeResult({ id: "a", outcome: "denied" });
  deck.add(card("a", 1));
  deck.take(list(2, [card("a", 1)]), before);
  deck.take(list(3, []), deck.before());
  deck.add(card("a", 1));
  expect(ids()).toEqual([]);
});

test("a list ends what it leaves out, but not its rest or a newer card", () => {
  deck.add(card("gone", 1), card("settled", 2), card("rest", 3));
  const before = deck.before();
  deck.add(card("newer", 9));
  const cards = deck.cards.value;
  deck.take(list(5, [], { rest: ["rest"], results: [{ id: "settled", outcome: "expired" }] }), before);
  expect(cards.map((each) => each.ending.value?.outcome)).toEqual(["gone", "expired", undefined, undefined]);
});

test("a host that restarts with its clock set back is still followed", () => {
  deck.take(list(1000, [card("old", 999)]), deck.before());
  deck.take(list(5, []), deck.before());
  deck.add(card("new", 6));
  expect(ids()).toEqual(["new"]);
});

test("a request withdrawn from this device comes back with a list that has it", () => {
  deck.add(card("a", 1));
  deck.takeResult({ id: "a", outcome: "withdrawn" });
  deck.take(list(3, [card("a", 2)]), deck.before());
  expect(ids()).toEqual(["a"]);
});

test("time running out is no outcome, whatever the wall clock does", () => {
  deck.add(card("a", 1, 10_000));
  const [live] = deck.cards.value;
  vi.setSystemTime(Date.now() + 86_400_000);
  vi.advanceTimersByTime(9999);
  expect(live.waiting.value).toBe(true);
  vi.advanceTimersByTime(1);
  expect([live.waiting.value, live.ending.value, timeUp.mock.calls.length]).toEqual([false, undefined, 1]);
  deck.add(card("a", 2, 5000));
  expect(live.waiting.value).toBe(true);
});

test.each([
  [{ choice: "once" }, { outcome: "approved", choice: "once", by: [{ id: "me" }] }, true],
  [{ choice: "once" }, { outcome: "approved", choice: "once", by: [{ id: "other" }] }, false],
  [{ choice: "once" }, { outcome: "denied", choice: "deny", by: [{ id: "me" }] }, false],
  [{ choice: "once" }, { outcome: "unconfirmed", choice: "once", by: [{ id: "me" }] }, false],
  [{ choice: "answer", proof: "p" }, { outcome: "answered", choice: "answer", proof: "p", by: [{ id: "me" }] }, true],
  [
    { choice: "answer", proof: "p" },
    { outcome: "answered", choice: "answer", proof: "another tab's", by: [{ id: "me" }] },
    false,
  ],
  [{ choice: "skip", proof: "p" }, { outcome: "answered", choice: "answer", proof: "q", by: [{ id: "me" }] }, false],
])("an answer counts as confirmed only if it is the one that was used (%#)", (sent, result, confirmed) => {
  deck.add(card("a", 1));
  const [live] = deck.cards.value;
  live.sent = sent;
  deck.takeResult({ id: "a", ...result });
  expect(live.confirmed("me")).toBe(confirmed);
});
