import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { scenarios } from "../../../wire/testdata/cards.json";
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

test("a card that comes twice is there once, and an older copy cannot wind back its time", () => {
  deck.add(card("a", 2, 10_000), card("a", 1, 60_000), card("a", 2, 60_000));
  expect(deck.cards.value.map((each) => each.deadline.value - performance.now())).toEqual([10_000]);
});

test("a list ends what it leaves out, but not its rest or a newer card", () => {
  deck.add(card("gone", 1), card("settled", 2), card("rest", 3));
  const before = deck.before();
  deck.add(card("newer", 9));
  const cards = deck.cards.value;
  deck.take(list(5, [], { rest: ["rest"], results: [{ id: "settled", outcome: "expired" }] }), before);
  expect(cards.map((each) => each.ending.value?.outcome)).toEqual(["gone", "expired", undefined, undefined]);
});

test.each(scenarios)("$name", ({ steps }) => {
  let before;
  const sent = ({ id, rev }) => card(id, rev);
  for (const step of steps) {
    if (step.card) deck.add(sent(step.card));
    else if (step.outcome) deck.takeResult({ id: step.outcome, outcome: "withdrawn" });
    else if (step.ask) before = deck.before();
    else if (step.list) {
      const { rev, cards = [], rest = [], results = [] } = step.list;
      deck.take(list(rev, cards.map(sent), { rest, results: results.map((id) => ({ id, outcome: "expired" })) }), before);
    } else expect(deck.cards.value.map((each) => ({ id: each.request.id, rev: each.terms.value.rev }))).toEqual(step.waiting);
  }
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
  live.sent.value = sent;
  deck.takeResult({ id: "a", ...result });
  expect(live.confirmed("me")).toBe(confirmed);
});

test("only a request that was still being reviewed is replaced by a later card", () => {
  const copy = (rev, reviewing) => ({ ...card("a", rev), request: { id: "a", key: "a", reviewing }, digest: `digest ${rev}` });
  deck.add(copy(1, true));
  const [live] = deck.cards.value;
  deck.add(copy(2), copy(3));
  expect([deck.cards.value, live.request.reviewing, live.digest]).toEqual([[live], undefined, "digest 2"]);
});
