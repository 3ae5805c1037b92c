import { expect, test } from "vitest";
import { bodyOf, buttonsOf, compose } from "./compose";

const push = { event: "request", host: "h", id: "a", waiting: 1 };
const banner = { key: "k", kind: "approval", title: "Rev needs approval", place: "desk", text: "git status", digest: "d", approve: "direct" };
const buttons = (...args) => buttonsOf(compose(...args)).map(({ title }) => title);

test("Approve needs the host's leave and the command in view, and comes after Deny", () => {
  expect(buttons(push, banner, {})).toEqual(["Deny", "Approve"]);
  expect(buttons(push, { ...banner, approve: undefined }, {})).toEqual(["Deny"]);
  expect(buttons(push, { ...banner, approve: "a later release's way" }, {})).toEqual(["Deny"]);
  expect(buttons(push, banner, { hideText: true })).toEqual(["Deny"]);
  expect(buttons(push, { ...banner, digest: undefined }, {})).toEqual([]);
});

test.each(["request", "reminder", "settled", "lapsed", "notice", "test", "unheard of"])("whatever the relay calls a push (%s), only the host gives buttons or an outcome", (event) => {
  expect(buttons({ ...push, event }, undefined, {})).toEqual([]);
  expect(compose({ ...push, event }, banner, {}).title).not.toMatch(/approved|denied|expired/i);
  const ended = compose({ ...push, event }, { ...banner, title: "Denied on iPad", outcome: "denied" }, {});
  expect([ended.title, ended.alerts, buttonsOf(ended)]).toEqual(["Denied on iPad", false, []]);
});

test("a request's banner stays tied to its request when the relay calls it news", () => {
  expect(compose({ ...push, event: "notice" }, banner, {}).subject).toEqual({ host: "h", id: "a", key: "k" });
});

test("a hidden command is not kept with the banner either, while a notice keeps its words", () => {
  expect(JSON.stringify(compose(push, banner, { hideText: true }))).not.toContain("git status");
  const notice = { key: "k", title: "Settings changed", place: "desk", text: "iPad was paired" };
  expect(bodyOf(compose({ ...push, event: "notice" }, notice, { hideText: true }))).toBe("iPad was paired\ndesk");
});

test("a run's banner leads to its run, has no buttons, and hides the agent's words with the command", () => {
  const ended = { key: "r", run: true, title: "Rev finished", place: "desk", text: "All tests pass." };
  const draft = compose({ ...push, event: "notice" }, ended, {});
  expect([draft.stage, draft.subject, bodyOf(draft), buttonsOf(draft)]).toEqual(["news", { host: "h", id: "a", key: "r", run: true }, "All tests pass.\ndesk", []]);
  expect(JSON.stringify(compose({ ...push, event: "notice" }, ended, { hideText: true }))).not.toContain("tests pass");
});
