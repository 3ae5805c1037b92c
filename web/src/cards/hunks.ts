// Reads the unified diff of a card into rows, and finds the words that differ between a removed and an added line.
import type { FileEdit } from "../core/wire";

/** One line of a diff. */
export interface Row {
  /** "@" starts a hunk, and "\" says that the line before has no line break. */
  sign: string;
  text: string;
  /** The line that this one replaces, or that replaces it. */
  counterpart?: string;
}

/** Splits a diff into the lines of each file. It goes by the host's line counts, so no content can pass for the start of another file. */
export function linesByFile(text: string, edits: FileEdit[]): string[][] {
  const lines = text.split("\n");
  let end = 0;
  return edits.map(({ shown }) => {
    const start = end + 2;
    end = start + (shown?.lines ?? 0);
    return lines.slice(start, end);
  });
}

/** Turns lines into rows, and pairs each run of removed lines with the added lines that follow it. */
export function rowsOf(lines: string[]): Row[] {
  const rows: Row[] = lines.map((text) => ({ sign: text.charAt(0), text: text.slice(1) }));
  let removed: Row[] = [];
  let paired = 0;
  for (const row of rows) {
    if (row.sign === "\\") continue;
    if (row.sign === "+") {
      const old = removed[paired++];
      if (old) [old.counterpart, row.counterpart] = [row.text, old.text];
      continue;
    }
    if (row.sign !== "-" || paired > 0) [removed, paired] = [[], 0];
    if (row.sign === "-") removed.push(row);
  }
  return rows;
}

const words = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+|[^]/gu) ?? [];

/** Splits a line into the start and the end that it shares with its counterpart, and the words between that differ. */
export function changedWords({ text, counterpart }: Row): [string, string, string] {
  if (counterpart === undefined) return [text, "", ""];
  const [own, other] = [words(text), words(counterpart)];
  const most = Math.min(own.length, other.length);
  let [start, end] = [0, 0];
  while (start < most && own[start] === other[start]) start++;
  while (start + end < most && own.at(-1 - end) === other.at(-1 - end)) end++;
  const [before, after] = [own.slice(0, start).join(""), own.slice(own.length - end).join("")];
  // Two lines that share only blanks are different lines, and not one line with changed words.
  return (before + after).trim() ? [before, own.slice(start, own.length - end).join(""), after] : [text, "", ""];
}

/** Says where a hunk starts, from its "@@ -3,4 +3,5 @@". */
export function hunkTitle(text: string): string {
  const [, from = "0", to = "0"] = /-(\d+)\S* \+(\d+)/.exec(text) ?? [];
  const start = Number(to) || Number(from);
  return start ? `Line ${start}` : "Somewhere in the file";
}
