import type { Kind } from "./wire";

/** Matches a character that shows nothing, passes for a space, or steers the text around it: wire.Hidden. */
const HIDDEN_ONE = String.raw`(?:(?![\n\t ])[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])`;
/** Matches a run of such characters. */
export const HIDDEN = new RegExp(`${HIDDEN_ONE}{1,256}`, "gu");

// A command may hold a million of them, of only a few sorts.
const codes = new Map<string, string>();

/** Writes each character of a run as its code, such as ⟨U+202E⟩. */
function spell(run: string): string {
  let spelt = "";
  for (const c of run) {
    if (!codes.has(c)) codes.set(c, `⟨U+${c.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}⟩`);
    spelt += codes.get(c);
  }
  return spelt;
}

/** Spells out the hidden characters of a text. */
export const visible = (text: string): string => text.replace(HIDDEN, spell);

const oneLine = (text: string): string => text.replaceAll("\n", "⏎").replaceAll("\t", "⇥");

/** Is visible() for a place that has one line only. */
export const line = (text: string): string => oneLine(visible(text));

/** Returns the start of a text on one line, with a sign if there is more. It never ends inside a character. */
export const excerpt = (text: string, length: number, show = line): string =>
  text.length > length ? `${show(text.slice(0, length).replace(/[\uD800-\uDBFF]$/, ""))}…` : show(text);

/** Gives a text a capital letter, if it starts with a plain word. An address, or a name such as "iPad", stays as it is. */
export const capital = (text: string): string => text.replace(/^[a-z](?=[a-z]*[,:.]?( |$))/, (letter) => letter.toUpperCase());

/**
 * Makes a sentence of a message, which Go writes in lower case and with commands in backticks. A message that
 * ends with a full stop is a sentence already, and may start with a name.
 */
export function sentence(message: string): string {
  const text = message.replace(/`([^`]+)`/g, "“$1”");
  return /[.?]$/.test(text) ? text : `${capital(text)}.`;
}

const SYMBOL = String.raw`(?:(?![\0-\x7f])[\p{S}\p{P}ℹ])`;
const SHAPED = String.raw`(?:(?=[\p{L}\p{M}])(?!${HIDDEN_ONE})[\u0590-\u109f\u1780-\u17ff])`;
const RIGHT_TO_LEFT = String.raw`(?:(?!${HIDDEN_ONE})[\u0590-\u08ff])`;
const DIRECTION_MARK = String.raw`[\u200e\u200f\u061c]`;
const tags = (letters: string): string => String.fromCodePoint(...[...letters].map((c) => 0xe0000 + c.charCodeAt(0)));

/** The hidden characters that ordinary writing needs, where ordinary writing puts them. wire/prose.go explains each. */
const ORDINARY = [
  String.raw`(?<=🏴)(?:${["gbeng", "gbsct", "gbwls"].map(tags).join("|")})\u{e007f}`,
  String.raw`(?<=\p{L})\u00ad(?=\p{L})`,
  String.raw`(?<=${SYMBOL})[\ufe0e\ufe0f]|(?<=[\d#*])[\ufe0e\ufe0f](?=\u20e3)`,
  String.raw`(?<=${SYMBOL}\ufe0f?)\u200d(?=${SYMBOL})`,
  String.raw`(?<=${SHAPED})[\u200b-\u200d]`,
  String.raw`(?<=${RIGHT_TO_LEFT})${DIRECTION_MARK}|(?<!${HIDDEN_ONE})${DIRECTION_MARK}(?=${RIGHT_TO_LEFT})`,
  String.raw`(?<=(?=\p{L})[\p{sc=Han}\p{sc=Mongolian}])(?![\ufe0e\ufe0f])\p{Variation_Selector}`,
  String.raw`\p{Zs}`,
];
const HIDDEN_IN_PROSE = new RegExp(`(?=${HIDDEN_ONE})(?:(${ORDINARY.join("|")})|${HIDDEN_ONE})`, "gu");

/** Is visible() for words that nothing runs, such as a question or a name: wire.Prose. It takes CRLF as a line break. */
export const prose = (text: string): string =>
  text.replaceAll("\r\n", "\n").replace(HIDDEN_IN_PROSE, (hidden, ordinary?: string) => ordinary ?? spell(hidden));

/** Is prose() for a place that has one line only. */
export const proseLine = (text: string): string => oneLine(prose(text));

/** Reports whether the text of this kind of request is run or acted on, and so is never shown as prose. */
export const runs = (kind?: Kind): boolean => kind === "approval" || kind === "sudo";
