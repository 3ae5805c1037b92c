import { expect, test } from "vitest";
import cases from "../../../../wire/testdata/endings.json";
import { endingOf } from "./ending";

test.each(cases)("a row says what the host searches: $ending", ({ entry, ending }) => {
  expect(endingOf(entry)).toBe(ending);
});
