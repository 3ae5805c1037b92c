// When banners fail, the app says so at once, and names the right cause.
import { expect, test } from "vitest";
import { Handset, holdTimer, Host, Proxy, PushService, until, world } from "./harness/index.js";

test("a browser that never answers subscribe() is named, and the switch works again", async () => {
  const service = await PushService.start();
  const [host, phone] = await Promise.all([Host.start("--push-origin", service.url), Handset.open(service)]);
  await phone.accept(await host.invite());
  await phone.sees(/^Connected to/);
  await phone.page.evaluate(() => navigator.serviceWorker.ready);
  await phone.settings("Banners");
  const toggle = phone.page.getByRole("switch", { name: "Banners" });
  let asked = false;
  phone.manage = (verb) => (verb === "subscribe" ? new Promise(() => (asked = true)) : null);
  // The first limit is that of the worker's start, which is over at once.
  const giveUp = await holdTimer(phone.page, 20_000, 2);
  await toggle.click();
  await phone.sees("Waiting for the browser");
  await until(() => asked);
  await giveUp();
  await phone.sees(/got no address from its push service \(it did not answer within 20 seconds\)/, phone.page.locator(".callout"));

  delete phone.manage;
  await toggle.click();
  await phone.sees(/^Registered$/);
  expect(await phone.page.locator(".callout").count()).toBe(0);
});

test("a 403, a refused new address and an offline phone are each reported as what they are", async () => {
  const { host, phone } = await world();
  const source = await host.source();
  const warning = phone.page.getByRole("link", { name: "Banners are not working" });

  // With the app open and in the background, the request is pushed.
  await phone.setHidden(true);
  phone.address.status = 403;
  const asked = source.approval("make deploy");
  await warning.waitFor();
  await asked.expire();
  await phone.setHidden(false);
  await phone.sees(/expired/);
  await warning.click();
  await phone.sees("The push service answered 403");

  // The browser's next address is at a service that the relay does not accept. The old one is gone, and would answer 410.
  const accepted = phone.service;
  phone.service = await PushService.start();
  await phone.tap("Reset banners");
  await phone.sees("--push-origin");
  await phone.tap("Send a test");
  await phone.sees(/The fault lies with the relay\. .*--push-origin/);
  source.approval("make again");
  await until(async () => /--push-origin/.test((await host.status()).devices[0].push.fault) && !(await host.status()).devices[0].push.service);
  await phone.tap("Send a test");
  await phone.sees(/The fault lies with the relay\. .*--push-origin/);

  phone.service = accepted;
  await phone.tap("Reset banners");
  await phone.sees(/^Registered$/);
  expect(await phone.text()).not.toContain("The fault lies");
  await phone.setOffline(true);
  await phone.tap("Send a test");
  await phone.sees("The fault lies with this device. This device is offline.");
});

test("a banner does not wait for the app's server", async () => {
  const [service, proxy] = await Promise.all([PushService.start(), Proxy.start()]);
  const host = await Host.start("--push-origin", service.url, "--url", proxy.url);
  proxy.target = host.port;
  const phone = await Handset.alerted(service, host);
  await phone.sleep();
  proxy.traffic = [];
  (await host.source()).approval("make deploy");
  await phone.shade.shows("Rev needs approval", "make deploy");
  // The browser may look for a new version of the worker, which holds nothing up.
  expect(Buffer.concat(proxy.traffic).toString("latin1").match(/GET \/(?!sw\.js)\S*/g)).toBeNull();
});
