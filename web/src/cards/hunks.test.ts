import { expect, test } from "vitest";
import { changedWords, hunkTitle, linesByFile, rowsOf } from "./hunks";

test("a file's content cannot pass for the start of another file", () => {
  const edit = (lines: number) => ({ path: "", shown: { lines, added: 0, removed: 0 } });
  const text = "--- a\n+++ a\n@@\n--- b\n+++ b\n--- c\n+++ c\n--- d\n+++ d\n@@\n+x\n";
  expect(linesByFile(text, [edit(3), edit(0), edit(2)])).toEqual([["@@", "--- b", "+++ b"], [], ["@@", "+x"]]);
});

test("changed words are marked, and the parts of a line add up to the line", () => {
  const rows = rowsOf([" same", "-port = 8080 # web", "-  gone", "+port = 9090 # web", "+  other", "+more", "-a😀b", "\\ No", "+a😁b"]);
  expect(rows.map((row) => changedWords(row)[1])).toEqual(["", "8080", "", "9090", "", "", "😀", "", "😁"]);
  expect(rows.map((row) => changedWords(row).join(""))).toEqual(rows.map((row) => row.text));
});

test("a hunk says where it starts", () => {
  expect(["@ -3,4 +5,6 @@", "@ -1,2 +0,0 @@", "@"].map(hunkTitle)).toEqual(["Line 5", "Line 1", "Somewhere in the file"]);
});
