/** Matches a run of characters that show nothing, pass for a space, or steer the text around them: wire.Hidden. */
export const HIDDEN = /(?:(?![\n\t ])[\p{Cc}\p{Cf}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]){1,256}/gu;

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

/** Is visible() for a place that has one line only. */
export const line = (text: string): string => visible(text).replaceAll("\n", "⏎").replaceAll("\t", "⇥");

/** Returns the start of a text on one line, with a sign if there is more. It never ends inside a character. */
export const excerpt = (text: string, length: number): string =>
  text.length > length ? `${line(text.slice(0, length).replace(/[\uD800-\uDBFF]$/, ""))}…` : line(text);

/** Returns text with a capital first letter. */
export const capital = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * Makes a sentence of a message, which Go writes in lower case and with commands in backticks. A message that
 * ends with a full stop is a sentence already, and may start with a name. So may one that starts with no plain word.
 */
export function sentence(message: string): string {
  const text = message.replace(/`([^`]+)`/g, "“$1”");
  if (/[.?]$/.test(text)) return text;
  return `${/^[a-z]+([,:]? |$)/.test(text) ? capital(text) : text}.`;
}

// The joiner and the selector inside an emoji draw it, and hide nothing.
const EMOJI =
  /(\p{Extended_Pictographic}(?:\p{Emoji_Modifier}|\uFE0F)?(?:\u200D\p{Extended_Pictographic}(?:\p{Emoji_Modifier}|\uFE0F)?){0,3})/u;

/** Is visible() for words that nothing runs: it leaves emoji whole, and takes CRLF as a line break. */
export function prose(text: string): string {
  const parts = text.replaceAll("\r\n", "\n").split(EMOJI);
  return parts.map((part, i) => (i % 2 ? part : visible(part))).join("");
}
