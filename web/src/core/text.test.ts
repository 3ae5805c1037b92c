import { expect, test } from "vitest";
import vectors from "../../../wire/testdata/prose.json";
import { excerpt, prose, sentence } from "./text";

test.for([
  ["a\nb", "a⏎b"],
  ["abcd", "abc…"],
  ["ab😀", "ab…"],
  ["a\u202ebc", "a⟨U+202E⟩b…"],
])("the excerpt of %j is one line of whole, visible characters", ([text, shown]) => {
  expect(excerpt(text, 3)).toBe(shown);
});

test.for(vectors)("prose is shown as the host shows it: $shown", ({ text, shown }) => {
  expect(prose(text)).toBe(shown);
});

test.for([
  ["this has expired: run `assent pair`", "This has expired: run “assent pair”."],
  ["desk is out of reach.", "desk is out of reach."],
  ["http://example.org is plain HTTP", "http://example.org is plain HTTP."],
  ["iPad was removed", "iPad was removed."],
  ["example.org does not answer", "example.org does not answer."],
])("the message %j becomes a sentence, and its names stay as they are", ([message, shown]) => {
  expect(sentence(message)).toBe(shown);
});
