// What 0.1.0 left in a browser, written here without the app's code. These layouts must never change.
import { expect, test } from "vitest";
import { Handset, Host, Phone, PushService, until } from "./harness/index.js";

// Made-up keys: each a private scalar and its public point.
const [OPEN, SIGN, VAPID] = [
  { secret: "w_AG2WPqdyowGfw9FnTg9A1wrAdJ9_FuYDhS5Oms-oM", point: "BFcKAxT5X1sN3-9i_osIYqgHkdbqQB4q_JVY2qQpsLzn7vzF_aeSGDqoV0KNJ5wtdr5E_wqRGg0DSz7COV-mcko" },
  { secret: "bCQ_cUx2BgR8NdYnqfylhDrgcCSZ-XuJRLg3I0err0s", point: "BA_EVx6gG98cfzbYYrLfbgOTcq_rN8ZKCUQFCsxVvjUVe2fYyqhdQUtYsmFXuRYoAZIcOs_oYvhSMjTMODp-kyU" },
  { secret: "1dSJtNp5iDoqTMNh8g14cNFxoLOFIn1jo6OAbqYekuQ", point: "BAKYsE8me9V_DefummTXv3LEKgChJgdLGxwaZnKsyyKC39hgGhuuDd-vaBL8rDtm0CaD-vVseNimQCHUveVxhFA" },
];
const DEVICE = {
  id: "dc1324714c5c6b02c9045ceb0ac3358edc78b2e9f5b3bd9731e3e8881a6b59df",
  keys: "BFcKAxT5X1sN3-9i_osIYqgHkdbqQB4q_JVY2qQpsLzn7vzF_aeSGDqoV0KNJ5wtdr5E_wqRGg0DSz7COV-mckoED8RXHqAb3xx_Nthist9uA5Nyr-s3xkoJRAUKzFW-NRV7Z9jKqF1BS1iyYVe5FigBkhw6z-hi-FIyNMw4On6TJQ",
};
const SHELF = {
  "1/preferences": { on: true, hideText: true, remind: true },
  "1/vapid": VAPID,
  "1/told": {},
  "1/known": [{ host: "1".repeat(64), id: "2".repeat(32), key: "3".repeat(32), ended: true }],
  "1/waiting": { ["1".repeat(64)]: 0 },
};

/** Runs in the page: stores a host and the shelf, and returns the hosts that were there. */
async function store({ host, shelf, keys }) {
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  async function fill(database, name, entries) {
    const opening = Object.assign(indexedDB.open(database, 1), { onupgradeneeded: () => opening.result.createObjectStore(name) });
    const table = (await done(opening)).transaction(name, "readwrite").objectStore(name);
    const before = await done(table.getAll());
    for (const [key, value] of Object.entries(entries)) table.put(value, key);
    await new Promise((resolve) => (table.transaction.oncomplete = resolve));
    return before.filter(Boolean).map(({ version, id, keys }) => ({ version, id, keys }));
  }
  async function pair({ secret, point }, name, usage) {
    const [algorithm, bytes] = [{ name, namedCurve: "P-256" }, Uint8Array.fromBase64(point, { alphabet: "base64url" })];
    const publicKey = await crypto.subtle.importKey("raw", bytes, algorithm, true, []);
    const whole = { ...(await crypto.subtle.exportKey("jwk", publicKey)), d: secret, key_ops: [usage] };
    return { publicKey, privateKey: await crypto.subtle.importKey("jwk", whole, algorithm, false, [usage]) };
  }
  if (!host) return fill("assent", "hosts", {});
  const [open, { privateKey: sign }] = [await pair(keys[0], "ECDH", "deriveBits"), await pair(keys[1], "ECDSA", "sign")];
  await fill("assent-alerts", "shelf", shelf);
  // A change to a host that had been forgotten left its key with no value.
  return fill("assent", "hosts", { ["1".repeat(64)]: undefined, [host.id]: { ...host, identity: { ...host.identity, open, sign } } });
}

test("what 0.1.0 stored opens whole, and a newer format is refused and left alone", async () => {
  const service = await PushService.start();
  const host = await Host.start("--push-origin", service.url);
  const [owner, phone] = await Promise.all([Phone.paired(host), Handset.open(service)]);
  const [{ id, keys }] = await owner.page.evaluate(store, {});
  const record = { version: 1, id, keys, relay: host.url, identity: DEVICE, added: 1_798_000_000_000, name: "", noticed: 0 };
  const startWith = async (more) => {
    await phone.page.goto(`${host.url}icon.svg`);
    const before = await phone.page.evaluate(store, { host: { ...record, ...more }, shelf: SHELF, keys: [OPEN, SIGN] });
    await phone.page.goto(host.url);
    return before;
  };

  const secret = Buffer.from((await host.invite()).split("#pair=")[1], "base64url").toString("hex", 32, 48);
  await startWith({ joining: { secret, name: "Old phone" } });
  await owner.tap("Let it join");
  await phone.sees("Connected to desk");

  await startWith({ version: 2 });
  await phone.sees("A newer Assent stored them");

  const you = { id: DEVICE.id, name: "Old phone", role: "owner", paired: "2026-12-23T04:26:40Z" };
  expect(await startWith({ name: "desk", you, noticed: 1_000_000, joining: undefined })).toMatchObject([{ version: 2 }]);
  await phone.sees("Connected to desk");
  await until(async () => (await host.status()).devices[1].push.service);
  expect(service.addresses).toMatchObject([{ serverKey: VAPID.point }]);
  await phone.sleep();
  const asked = (await host.source()).approval("make deploy");
  const banner = await phone.shade.shows("Rev needs approval");
  expect(banner).toMatchObject({ lines: ["desk"], buttons: ["Deny"] });
  phone.shade.press(banner, "Deny");
  expect((await asked.ended).by).toEqual([{ id: DEVICE.id, name: "Old phone" }]);
});
