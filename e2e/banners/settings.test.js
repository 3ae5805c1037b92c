import { expect, test } from "vitest";
import { IPHONE } from "../app/harness/phone.js";
import { Handset, holdTimer, Host, Phone, PushService, readShelf, until, world } from "./harness/index.js";

const pushState = async (host) => (await host.status()).devices[0].push;

test("Send a test says where a failure lies, and previews and the switch do what they say", async () => {
  const service = await PushService.start();
  const host = await Host.start();
  const phone = await Handset.open(service);
  await phone.accept(await host.invite());
  await phone.tap("Turn on banners");
  await phone.page.getByRole("link", { name: "Banners are not working" }).click();
  await phone.tap("Send a test");
  await phone.sees(/The fault lies with the relay\. .* --push-origin http/);

  host.args = ["--push-origin", service.url];
  await host.restart();
  await phone.sees(/^Registered$/);
  phone.address.status = 403;
  await phone.tap("Send a test");
  await phone.sees(/The fault lies with the push service\. The push service answered 403/);
  expect(await phone.findings()).toEqual([]);

  await phone.tap("Reset banners");
  await phone.sees("Banners are on.");
  phone.held = true;
  const giveUp = await holdTimer(phone.page, 25_000);
  await phone.tap("Send a test");
  await giveUp();
  await phone.sees(/The fault lies with the way to this device\. The push service took the test/);
  expect(phone.pushed("test")).toHaveLength(1);

  phone.held = false;
  await phone.tap("Send a test");
  await phone.sees("The test reached this device");
  await phone.shade.shows("Banners work");

  await phone.page.getByRole("radio", { name: "Hide the command" }).click();
  await phone.page.getByRole("radio", { name: "Hide the command", checked: true }).waitFor();
  (await host.source()).approval("git status", { cwd: "/" });
  expect(await phone.shade.shows("Rev needs approval")).toMatchObject({ lines: ["desk"], buttons: ["Deny"] });

  await phone.page.getByRole("switch", { name: "Banners" }).click();
  await expect.poll(() => pushState(host)).toEqual({});
  await expect.poll(() => phone.address).toBeUndefined();
  expect(await phone.button("Reset banners").count()).toBe(0);
});

test("Remind me rings again when time is nearly up", async () => {
  const { host, phone } = await world();
  await phone.settings("Banners");
  await phone.page.getByRole("switch", { name: "Remind me" }).click();
  await phone.page.getByRole("switch", { name: "Remind me", checked: true }).waitFor();
  // The relay takes a test after the setting that went before it.
  await phone.tap("Send a test");
  await phone.sees("The test reached this device");
  await phone.sleep();
  const asked = (await host.source()).approval("make deploy");
  const first = await phone.shade.shows("Rev needs approval");
  expect(phone.pushed("reminder")).toEqual([]);
  asked.send({ update: { left: 59_000 } });
  const second = await until(() => phone.shade.history.find(({ lines }) => lines.includes("Time is nearly up.")));
  expect(second).toMatchObject({ id: first.id, title: first.title, buttons: first.buttons, silent: false });
});

test("two hosts share one address, which is renewed once when the service drops it or the browser replaces it", async () => {
  const { service, host, phone } = await world();
  const second = await Host.start("--push-origin", service.url, "--host-name", "attic");
  await phone.paste(await second.invite());
  await phone.tap("Pair");
  await until(async () => (await second.status()).devices[0]?.push.service);
  // The app notes a relay's reply a moment later. Without that note, it offers a dropped address once more before the new one.
  await until(async () => Object.keys((await readShelf(phone.page, "told")) ?? {}).length === 2);
  expect(service.addresses).toHaveLength(1);
  const sources = await Promise.all([host.source(), second.source()]);
  const bothRing = async (text) => {
    await phone.sleep();
    for (const source of sources) source.approval(text);
    const places = () => phone.shade.history.filter(({ lines }) => lines[0] === text).map(({ lines }) => lines[1]);
    await expect.poll(() => places().sort()).toEqual(["attic", "desk"]);
  };

  await phone.sleep();
  phone.address.status = 410;
  for (const source of sources) source.approval("make lost");
  for (const each of [host, second]) await until(async () => (await pushState(each)).dropped);
  await phone.launch();
  for (const each of [host, second]) await expect.poll(() => pushState(each)).toEqual({ service: "webpush" });
  await bothRing("make renewed");
  expect(service.addresses).toHaveLength(2);

  const { serverKey } = phone.address;
  phone.manage("unsubscribe");
  const worker = await phone.workerWith(phone.manage("subscribe", serverKey));
  // DevTools cannot raise this event, and one made by a script may not be waited on.
  await worker.evaluate(() => new Promise((waitUntil) => dispatchEvent(Object.assign(new Event("pushsubscriptionchange"), { waitUntil }))));
  await bothRing("make replaced");
});

test("Not now is remembered, and a blocked permission is explained", async () => {
  const host = await Host.start();
  const phone = await Phone.open();
  await phone.context.addInitScript(() => Object.defineProperty(Notification, "permission", { get: () => localStorage.permission ?? "default" }));
  await phone.accept(await host.invite());
  await phone.tap("Not now");
  await phone.button("Not now").waitFor({ state: "detached" });
  await phone.page.evaluate(() => void (localStorage.permission = "denied"));
  await phone.page.reload();
  await phone.settings("Banners");
  await phone.sees("Banners are blocked for Assent");
});

test("in an iPhone's browser, Banners shows how to install", async () => {
  const host = await Host.start();
  const phone = await Phone.open({ userAgent: IPHONE });
  await phone.context.addInitScript(() => delete window.PushManager);
  await phone.page.goto(await host.invite());
  await phone.tap("Pair in this browser, without banners");
  await phone.tap("Pair");
  await phone.sees(/^Connected to/);
  await phone.settings("Banners");
  await phone.sees("Add to Home Screen");
  expect(await phone.page.getByRole("switch").count()).toBe(0);
});
