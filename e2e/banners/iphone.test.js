import { expect, test } from "vitest";
import { holdTimer, Host, Phone, PushService } from "./harness/index.js";
import { Iphone, lockableKeys } from "./harness/iphone.js";

async function start() {
  const service = await PushService.start();
  const host = await Host.start("--push-origin", service.url);
  const phone = await Iphone.alerted(service, host);
  await phone.closePages();
  const source = await host.source();
  const raise = async (text) => {
    let asked;
    const push = await phone.nextPush(() => (asked = source.approval(text)));
    return { asked, push };
  };
  return { phone, raise };
}

test("on an iPhone a banner has its words and its badge, and goes once its request has ended", async () => {
  const { phone, raise } = await start();
  const [one, two] = [await raise("make one"), await raise("make two")];
  expect(await phone.arrive(one.push)).toMatchObject({ title: "Rev needs approval", body: "make one\ndesk", silent: false });
  await phone.arrive(two.push);
  expect(phone.badge).toBe(2);

  // The banner that an expiry replaces is too young to close, so the next push clears it.
  const expired = await phone.nextPush(() => one.asked.expire());
  expect(await phone.arrive(expired)).toMatchObject({ title: "This request expired", silent: true });
  phone.age();
  expect(await phone.arrive({ ...two.push, event: "reminder" })).toMatchObject({ body: "make two\ndesk\nTime is nearly up.", silent: false });
  expect(phone.words()).toEqual(["This request expired: make one", "Rev needs approval: make two"]);

  // A late copy has to show something, so it shows the outcome again.
  phone.age();
  await phone.arrive(one.push);
  expect(phone.words()).toEqual(["Rev needs approval: make two", "This request expired: make one"]);

  // Apple is told of no answer, so the app clears those banners: a young one as soon as Safari lets it.
  const [three, four] = [await raise("make three"), await raise("make four")];
  await phone.arrive(three.push);
  await phone.arrive(four.push);
  two.asked.send({ close: { outcome: "withdrawn" } });
  await two.asked.ended;
  await phone.launch();
  await expect.poll(() => phone.words()).toEqual(["This request expired: make one", "Rev needs approval: make three", "Rev needs approval: make four"]);
  const halfAMinute = await holdTimer(phone.page, 31_000);
  for (const banner of phone.tray) banner.at = Infinity;
  await phone.tap("Deny", phone.card("make three"));
  await phone.page.evaluate(async () => void (await globalThis.heldTimer));
  expect(phone.tray).toHaveLength(3);
  for (const banner of phone.tray) banner.at = 0;
  await halfAMinute();
  await expect.poll(() => phone.words()).toEqual(["This request expired: make one", "Rev needs approval: make four"]);
});

test("on an iPhone no request loses its banner to a lock, to a step that hangs, or to another push", async () => {
  const { phone, raise } = await start();
  const [five, six] = [await raise("make five"), await raise("make six")];
  await phone.arrive(five.push, six.push);
  for (const [text, { push }] of [["make five", five], ["make six", six]]) {
    expect(phone.tray.find(({ body }) => body?.startsWith(text)).navigate).toContain(push.id);
  }

  await phone.worker.evaluate(lockableKeys, true);
  const locked = await raise("make locked");
  const generic = await phone.arrive(locked.push);
  expect([generic.title, generic.silent, phone.badge]).toEqual(["Approval needed", false, 3]);

  // An app that starts before the keys can be read does not take itself for unpaired.
  await phone.context.addInitScript(lockableKeys, true);
  await phone.tapBanner(generic);
  await phone.sees("This device is paired, but the browser cannot read its keys.");
  const setLocked = async (value) => {
    await phone.setHidden(true);
    await phone.page.evaluate((now) => void (globalThis.locked = now), value);
    await phone.setHidden(false);
  };
  await setLocked(false);
  await phone.sees("make locked", phone.sheet);
  await setLocked(true);
  await phone.tap("Deny", phone.sheet);
  expect(await locked.asked.answer).toEqual({ choice: "deny" });
  expect(await phone.text()).not.toContain("cannot read its keys");

  await phone.closePages();
  await phone.worker.evaluate(() => void Object.assign(globalThis, { locked: false, trayHangs: true }));
  const { push } = await raise("make seven");
  expect(await phone.arrive(push)).toMatchObject({ title: "Rev needs approval", body: "make seven\ndesk" });
  await phone.worker.evaluate(() => void (IDBObjectStore.prototype.get = () => ({})));
  const stuck = await phone.arrive({ ...push, event: "reminder" });
  expect([stuck.title, stuck.navigate]).toEqual(["Approval needed", expect.stringContaining(push.id)]);
});

test("a browser that cannot keep keys says so, and spends no invitation", async () => {
  const host = await Host.start();
  const [link, phone] = await Promise.all([host.invite(), Phone.open()]);
  const { page } = phone;
  const refused = async (breakStorage, argument) => {
    await page.goto("about:blank");
    await page.goto(link);
    await page.evaluate(breakStorage, argument);
    await phone.tap("Pair");
    await phone.sees(/will not keep Assent’s keys, so it cannot be paired.*Lockdown Mode/);
  };
  // SerializedScriptValue.cpp: a key that cannot be wrapped is not stored.
  await refused(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("The object can not be cloned.", "DataCloneError");
    };
  });
  await refused(lockableKeys, true);

  // UnifiedWebPreferences.yaml: Lockdown Mode has no IndexedDB at all.
  await page.addInitScript(() => location.search && delete window.indexedDB);
  await page.goto(link.replace("#", "?lockdown#"));
  await phone.sees("This browser will not keep Assent’s keys");
  await phone.sees("Lockdown Mode");

  await phone.accept(link);
  await phone.sees("Connected to desk");
});
