import fc from "fast-check";
import { expect, test } from "vitest";
import { utf8 } from "../core/bytes";
import { visible } from "../core/text";
import { chunks, detailed, fitsWhole, lineCount, marked, preview, stringSpans } from "./pieces";

fc.configureGlobal({ seed: 7, numRuns: 200 });

const run = fc.tuple(
  fc.constantFrom("a", " ", "\n", "é", "日", "😀", "\u202e", "\r", "\u{e0041}", "rm -rf x\n"),
  fc.constantFrom(1, 2, 7, 300, 2001),
);
const text = fc.array(run, { maxLength: 6 }).map((runs) => runs.map(([unit, times]) => unit.repeat(times)).join(""));

test("the pieces of a command add up to all of it, and mark exactly the marked bytes", () => {
  fc.assert(
    fc.property(text, text, text, (before, danger, after) => {
      const whole = before + danger + after;
      const marks = stringSpans(whole, [{ start: utf8(before).length, end: utf8(before + danger).length }]);
      const pieces = chunks(whole).flatMap((range) => marked(whole, range, marks).flatMap(detailed));
      expect(pieces.map((piece) => visible(piece.text)).join("")).toBe(visible(whole));
      expect(pieces.flatMap((piece) => (piece.marked ? piece.text : [])).join("")).toBe(danger);
      expect(pieces.every((piece) => piece.text.isWellFormed())).toBe(true);
    }),
  );
});

test("a text fits the list only if it is short in both lines and length", () => {
  fc.assert(
    fc.property(text, (whole) => {
      if (fitsWhole(whole)) expect(whole.length <= 400 && lineCount(whole) <= 8).toBe(true);
      else expect(preview(whole).end).toBeLessThan(whole.length);
    }),
  );
  expect(["ls", "a\n".repeat(7), "x".repeat(400), "x".repeat(401), "a\n".repeat(8) + "b"].map((each) => fitsWhole(each))).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
});

test("a mark outside the text changes nothing", () => {
  expect(marked("abc", { start: 0, end: 3 }, stringSpans("abc", [{ start: 9, end: 99 }]))).toEqual([
    { text: "abc", kind: "plain", marked: false },
  ]);
});
