// Splits a command into chunks for layout, and chunks into pieces for drawing. Together the pieces are always the whole text.
import { HIDDEN } from "../core/text";
import type { Span } from "../core/wire";

/** A part of a command that is drawn in one style. */
export interface Piece {
  text: string;
  kind: "plain" | "hidden" | "break";
  marked: boolean;
}

const CHUNK = { lines: 200, length: 4000 };
/** What a card in the list shows whole. */
const WHOLE = { lines: 8, length: 400 };
const PREVIEW = { lines: 5, length: 200 };

/** Returns where a part that starts at `start` ends: after a line if it can, and never inside a character. */
function partEnd(text: string, start: number, limit: typeof CHUNK): number {
  const part = text.slice(start, start + limit.length);
  const lines = part.split("\n", limit.lines + 1);
  if (lines.length <= limit.lines && start + part.length === text.length) return text.length;
  if (lines.length > 1) return start + lines.slice(0, -1).join("\n").length + 1;
  return start + part.length - (/[\uD800-\uDBFF]$/.test(part) ? 1 : 0);
}

/** Splits a text into ranges small enough to lay out one at a time. */
export function chunks(text: string): Span[] {
  const ranges: Span[] = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = partEnd(text, start, CHUNK);
    ranges.push({ start, end });
  }
  return ranges;
}

/** Reports whether a card in the list can show all of a text. */
export const fitsWhole = (text: string, limit = WHOLE): boolean => partEnd(text, 0, limit) === text.length;

/** Returns the range that is shown of a text that does not fit. */
export const preview = (text: string): Span => ({ start: 0, end: partEnd(text, 0, PREVIEW) });

/** Counts the lines of a text. */
export function lineCount(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < text.length - 1; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

/** Turns ordered ranges in bytes of UTF-8 into ranges of the string. */
export function stringSpans(text: string, marks: Span[]): Span[] {
  let [index, bytes] = [0, 0];
  const seek = (offset: number): number => {
    while (bytes < offset && index < text.length) {
      const code = text.codePointAt(index) ?? 0;
      bytes += code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
      index += code < 0x10000 ? 1 : 2;
    }
    return index;
  };
  return marks.map((mark) => ({ start: seek(mark.start), end: seek(mark.end) }));
}

/** Splits a range at the edges of the marks. */
export function marked(text: string, range: Span, marks: Span[]): Piece[] {
  const runs: Piece[] = [];
  let at = range.start;
  const upTo = (edge: number, marked: boolean): void => {
    const end = Math.min(edge, range.end);
    if (end > at) runs.push({ text: text.slice(at, end), kind: "plain", marked });
    at = Math.max(at, end);
  };
  for (const mark of marks) {
    upTo(mark.start, false);
    upTo(mark.end, true);
  }
  upTo(range.end, false);
  return runs;
}

/** Splits a text so that every second part is a run of hidden characters. */
export const HIDDEN_RUN = new RegExp(`(${HIDDEN.source})`, "u");

function splitAt(pattern: RegExp, kind: Piece["kind"], piece: Piece): Piece[] {
  return piece.text.split(pattern).flatMap((text, i) => (text ? { ...piece, text, kind: i % 2 ? kind : piece.kind } : []));
}

/** Splits a piece further, at hidden characters. */
export const hiddenApart = (piece: Piece): Piece[] => splitAt(HIDDEN_RUN, "hidden", piece);

/** Splits a piece further, at hidden characters and line breaks. */
export const detailed = (piece: Piece): Piece[] => hiddenApart(piece).flatMap((part) => splitAt(/(\n)/, "break", part));
