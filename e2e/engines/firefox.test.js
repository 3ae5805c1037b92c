import { expect, test } from "vitest";
import { Host, until } from "../app/harness/index.js";
import { Firefox } from "./harness/firefox.js";
import { MozillaPushService } from "./harness/mozilla.js";

test("Firefox subscribes and decrypts by itself, and with the app closed its banners' buttons answer", async () => {
  const service = await MozillaPushService.start();
  const [host, browser] = await Promise.all([Host.start("--push-origin", service.url), Firefox.open(service)]);
  await browser.pair(host, "Firefox");
  await browser.tap("Turn on banners");
  await until(async () => (await host.status()).devices[0].push.service);
  const { shade } = browser;
  const source = await host.source();

  const held = source.approval("git push --force origin main");
  await browser.hold("Hold to allow");
  expect(await held.answer).toEqual({ choice: "once" });

  await browser.goto(`${host.url}#settings/banners`);
  await browser.tap("Send a test");
  await browser.sees("The test reached this device");

  await browser.goto("about:blank");
  for (const [button, choice, outcome] of [
    ["Approve", "once", "Approved on Firefox"],
    ["Deny", "deny", "Denied on Firefox"],
  ]) {
    const asked = source.approval("git status");
    const banner = await shade.shows("Rev needs approval");
    expect(banner).toMatchObject({ lines: ["git status", "desk"], buttons: ["Deny", "Approve"] });
    shade.press(banner, button);
    expect(await asked.answer).toEqual({ choice });
    expect(await shade.shows(outcome)).toMatchObject({ buttons: [] });
  }

  const missed = source.approval("make deploy");
  await shade.shows("Rev needs approval");
  await missed.expire();
  await shade.shows("This request expired");
  await expect.poll(() => shade.titles()).not.toContain("Rev needs approval");
});
