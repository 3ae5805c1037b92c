import fc from "fast-check";
import { expect, test } from "vitest";
import { arrange, chatOf, RECEIPT_LIFE, regroup } from "./layout";

const card = (key, chat = "Terminal", host = "desk") => ({
  host,
  request: { key, chat, source: "hermes" },
  ending: {},
  draft: { value: {} },
  terms: { value: {} },
});
const end = (each, outcome = "approved") => void (each.ending.value = { outcome });
const shape = (slots) => slots.map((slot) => slot.card.request.key + (slot.folded === undefined ? "" : " folded"));

test("nothing above an open card ever comes, goes or changes its size", () => {
  const step = fc.record({
    add: fc.array(fc.constantFrom("A", "B"), { maxLength: 2 }),
    ends: fc.option(fc.nat()),
    missed: fc.boolean(),
    wait: fc.nat(9000),
  });
  fc.assert(
    fc.property(fc.array(step, { minLength: 20, maxLength: 40 }), (steps) => {
      let [slots, open, time, made] = [[], [], 0, 0];
      for (const { add, ends, missed, wait } of steps) {
        if (ends !== null && open.length) end(open[ends % open.length], missed ? "expired" : "denied");
        open = open.filter((each) => !each.ending.value);
        const reach = slots.findLastIndex((slot) => open.includes(slot.card)) + 1;
        open.push(...add.map((chat) => card(`c${made++}`, chat)));
        const next = arrange(slots, open, (time += wait));
        expect(shape(next.slice(0, reach))).toEqual(shape(slots.slice(0, reach)));
        expect(next.filter((slot) => !slot.card.ending.value)).toHaveLength(open.length);
        slots = next;
      }
    }),
    { seed: 7 },
  );
});

test("an ended card shrinks and then goes, unless its host lost it", () => {
  const [a, b] = [card("a"), card("b")];
  const slots = arrange([], [a, b], 0);
  end(a);
  end(b, "gone");
  const folded = arrange(slots, [], 1);
  expect([shape(folded), shape(arrange(folded, [], 1 + RECEIPT_LIFE))]).toEqual([["a folded", "b folded"], ["b folded"]]);
});

test.each(["expired", "unconfirmed"])("an %s card leaves for the list of missed requests, unless something was typed on it", (outcome) => {
  const [blank, typed] = [card("blank"), card("typed")];
  typed.draft.value = { note: "Use staging" };
  const slots = arrange([], [blank, typed], 0);
  for (const each of [blank, typed]) end(each, outcome);
  expect(shape(arrange(slots, [], 1))).toEqual(["typed"]);
});

test("many cards that end at once leave only a few lines above a new one", () => {
  const cards = Array.from({ length: 50 }, (_, i) => card(`c${i}`));
  const slots = arrange([], cards, 0);
  for (const each of cards) end(each, "gone");
  cards[0].endedAt = 1;
  expect(shape(arrange(slots, [card("new")], 1))).toEqual(["c0 folded", "c48 folded", "c49 folded", "new"]);
});

test("a run of answers leaves one line above the next card, and whatever its host lost", () => {
  const cards = ["a", "b", "c", "d"].map((key) => card(key));
  const slots = arrange([], cards, 0);
  for (const each of cards) end(each, each === cards[1] ? "gone" : "approved");
  expect(shape(arrange(slots, [card("new")], 1))).toEqual(["b folded", "d folded", "new"]);
});

test("cards are grouped by host and chat when the screen is shown anew", () => {
  const cards = [card("a"), card("b", "Terminal", "laptop"), card("c", "Telegram"), card("d"), card("e")];
  end(cards[4]);
  expect(
    shape(
      regroup(
        cards.map((each) => ({ card: each })),
        0,
      ),
    ),
  ).toEqual(["a", "d", "c", "b"]);
});

test("a request that comes again after a restart takes its old place", () => {
  const [old, other, again] = [card("a"), card("b"), card("a")];
  const slots = arrange([], [old, other], 0);
  end(old, "gone");
  expect(arrange(slots, [other, again], 1).map((slot) => slot.card)).toEqual([again, other]);
});

test("a script cannot list itself under a bot's chat", () => {
  expect(chatOf({ source: "script", chat: "Terminal", room: "Release" })).toBe("Scripts");
});
