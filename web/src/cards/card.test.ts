// Commands here are only text.
import { draw, elementsOf, textOf } from "./testing/draw";
import { h } from "preact";
import { expect, test } from "vitest";
import { LiveCard } from "../state/card";
import { Card } from "./card";

const host = { name: { value: "desk" }, outage: {}, record: { value: { identity: { id: "me" } } } };
const TERMS = { rev: 1, left: 60_000, choices: ["once", "session", "always", "deny"], grantable: true };

function drawCard(fields, whole = false) {
  const request = { id: "a", key: "k", kind: "approval", source: "hermes", ...fields };
  return draw(h(Card, { host, whole, card: new LiveCard("desk", { request, terms: TERMS, at: performance.now() }, undefined, () => {}) }));
}
const buttonsOf = (tree) => elementsOf(tree).filter(({ tag }) => tag === "button");
const labelsOf = (tree) => buttonsOf(tree).map(({ children }) => textOf(children));

/** Each makes a request of one subject that holds these lines. */
const SUBJECTS = Object.entries({
  command: (lines) => ({ text: lines.join("\n") }),
  text: (lines) => ({ subject: "text", name: "Plan", text: lines.join("\n") }),
  tool: (lines) => ({ subject: "tool", text: lines.join("\n"), tool: { name: "send", arguments: lines.map((value, i) => ({ name: `n${i}`, value })) } }),
  edit: (lines) => ({
    subject: "edit",
    text: ["--- a", "+++ a", ...lines.map((line) => `+${line}`), ""].join("\n"),
    edits: [{ path: "a", shown: { lines: lines.length, added: lines.length, removed: 0 } }],
  }),
});
const numbered = (length) => Array.from({ length }, (_, i) => `step ${i};`);

test.each(SUBJECTS)("a card offers to allow its %s only where it shows all of it", (_, request) => {
  for (const lines of [1, 4, 8, 9, 14, 17, 30].map(numbered)) {
    const [inList, inSheet] = [drawCard(request(lines)), drawCard(request(lines), true)];
    const showsAll = (tree) => lines.every((line) => textOf(tree).includes(line));
    expect(labelsOf(inList)).toEqual(showsAll(inList) ? ["Deny", "Allow once", "This session", "Always"] : ["Deny", "Read it all"]);
    expect([showsAll(inSheet), labelsOf(inSheet).includes("Allow once")]).toEqual([true, true]);
  }
});

test.each(SUBJECTS)("a card spells out the hidden characters of its %s, and leaves markup as text", (_, request) => {
  const tree = drawCard(request(["a\u202eb <img src=x> [c](https://a.test)"]), true);
  expect(textOf(tree)).toContain("a⟨U+202E⟩b <img src=x> [c](https://a.test)");
  expect(elementsOf(tree).filter(({ tag }) => tag === "a" || tag === "img")).toEqual([]);
});

test("a high-risk approval has to be held, and a hold does not carry over to the card that replaces it", () => {
  const [first, second] = ["a", "b"].map((id) => drawCard({ id, text: "make wipe", review: { risk: "high" } }));
  expect(labelsOf(first)).toEqual(["Deny", "Hold to allow", "This session", "Always"]);
  expect(buttonsOf(first)[1].key).not.toBe(buttonsOf(second)[1].key);
});

test("a long diff says that it has ended only once all its rows are drawn", () => {
  const edit = Object.fromEntries(SUBJECTS).edit;
  expect(textOf(drawCard(edit(numbered(50)), true))).toContain("step 49;End of the changes");
  expect(textOf(drawCard(edit(numbered(5000)), true))).not.toContain("End of the changes");
});
