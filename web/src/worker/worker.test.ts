// From a push to a banner, and from its buttons to an answer. Commands here are only text.
import "fake-indexeddb/auto";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { takeIntent } from "../banners/intent";
import { openPushed } from "../banners/pushed";
import { load } from "../banners/store";
import { answerAlone } from "../core/answer";
import { base64, newID } from "../core/bytes";
import { Type } from "../core/envelope";
import { saveHost } from "../core/hosts";
import { newIdentity, newPeer } from "../core/identity";
import { seal } from "../core/seal";
import { takePush } from "./arrival";
import { takeTap } from "./tap";

vi.mock("../core/answer", () => ({ answerAlone: vi.fn(async () => ({ outcome: "approved" })) }));

const [desk, phone] = await Promise.all([newIdentity(), newIdentity()]);
const host = { version: 1, id: desk.id, keys: desk.keys, identity: phone };
await saveHost(host);

let shown;
beforeEach(() => {
  shown = [];
  const showNotification = async (title, options) => void shown.push({ title, ...options, close() {} });
  const registration = { scope: "https://app.example/", showNotification, getNotifications: async () => [] };
  vi.stubGlobal("self", { registration, clients: { matchAll: async () => [], openWindow() {} } });
  vi.stubGlobal("navigator", {});
  vi.mocked(answerAlone).mockClear();
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

/** Returns the push for a request's banner, as the host seals it. */
async function pushOf(fields) {
  const id = newID();
  const banner = { key: id, kind: "approval", title: "Rev needs approval", place: "desk", text: "make deploy", digest: "d", ...fields };
  const { sealed } = await seal(desk, await newPeer(phone.keys), Type.banner, id, banner);
  return { event: "request", host: desk.id, id, banner: base64(sealed), left: 3_600_000, waiting: 1 };
}

test("a pushed card is stored only sealed, and opens only until the host's deadline, whatever time the relay gives", async () => {
  const card = { request: "only on the card", rev: Date.now() * 1000, left: 60_000 };
  await takePush({ push: await pushOf({ card }), safari: false });
  expect(shown.map(({ title }) => title)).toEqual(["Rev needs approval"]);
  expect(JSON.stringify([shown, await load("pushed"), await load("known")])).not.toContain(card.request);
  expect(await openPushed(host)).toMatchObject([{ request: card.request }]);
  vi.setSystemTime(Date.now() + card.left);
  expect(await openPushed(host)).toEqual([]);
});

test.each([
  ["direct", "approve", ["once"], undefined],
  ["direct", "", [], undefined],
  ["unlocked", "approve", [], "once"],
  [undefined, "approve", [], undefined],
  [undefined, "deny", ["deny"], undefined],
])("where the host lets a banner approve as %s, the action '%s' sends %j and leaves the app %s", async (approve, action, sent, left) => {
  await takePush({ push: await pushOf({ approve }), safari: false });
  await takeTap(shown[0], action);
  expect(vi.mocked(answerAlone).mock.calls.map(([, , { choice }]) => choice)).toEqual(sent);
  expect((await takeIntent())?.choice).toBe(left);
});

test("Safari's banner has the address of its card, and none of the options that WebKit lacks", async () => {
  const push = await pushOf({ approve: "direct" });
  await takePush({ push, safari: true });
  expect(shown[0].navigate).toBe(`https://app.example/#card=${desk.id}.${push.id}.${push.id}`);
  expect(Object.keys(shown[0]).sort()).toEqual(["body", "close", "data", "navigate", "silent", "tag", "title"]);
});

test("a push whose unsealing hangs still gets a banner", async () => {
  const push = await pushOf({});
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const hanging = new Promise((reached) => vi.spyOn(crypto.subtle, "verify").mockImplementation(() => new Promise(() => reached(true))));
  const taken = takePush({ push, safari: true });
  await hanging;
  vi.runOnlyPendingTimers();
  await taken;
  expect(shown.map(({ title }) => title)).toEqual(["Approval needed"]);
});
