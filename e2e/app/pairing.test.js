import encodeQR from "qr";
import { expect, test } from "vitest";
import { Host, Phone } from "./harness/index.js";
import { IPHONE } from "./harness/phone.js";

const names = async (host) => (await host.status()).devices.map((device) => device.name);

test("an invitation leaves the address bar, pairs only on a tap, and works once", async () => {
  const host = await Host.start();
  const [phone, late, link] = [await Phone.open(), await Phone.open(), await host.invite()];
  await phone.page.goto(link);
  await phone.button("Pair").waitFor();
  expect([phone.page.url(), await names(host)]).toEqual([`${host.url}#pair`, []]);
  await phone.tap("Pair");
  await phone.sees("Nothing is waiting");

  await late.accept(link);
  await late.sees("This invitation has been used");
  await late.page.getByLabel("Or paste the link").fill(link.slice(0, -9));
  await late.tap("Continue");
  await late.sees("This invitation is cut short");
  expect(await names(host)).toHaveLength(1);
});

test("a later device sees nothing until an owner, who is shown its code, lets it in", async () => {
  const host = await Host.start();
  const [phone, second] = [await Phone.paired(host), await Phone.open()];
  (await host.source()).approval("make deploy");
  await second.accept(await host.invite(), "Stranger");
  const code = await second.page.locator(".pairing-code").innerText();
  await phone.sees(code, phone.card("“Stranger” wants to join"));
  expect([code, await second.text()]).toEqual([
    expect.stringMatching(/^[0-9A-F]{4} [0-9A-F]{4}$/),
    expect.not.stringContaining("make deploy"),
  ]);
  await phone.tap("Deny", phone.card("Stranger"));
  await second.sees("An owner turned this device down");

  await second.accept(await host.invite(), "Tablet");
  await phone.card("Tablet").waitFor();
  await second.page.reload();
  await second.sees("Almost there");
  await phone.tap("Let it join");
  await second.card("make deploy").waitFor();
  expect(await names(host)).toEqual(["Pixel", "Tablet"]);
});

test("Safari on an iPhone shows how to install, and the installed app scans the unspent invitation", async () => {
  const host = await Host.start();
  const link = await host.invite();
  const safari = await Phone.open({ userAgent: IPHONE });
  await safari.page.goto(link);
  await safari.sees("Add to Home Screen");

  const app = await Phone.open({ userAgent: IPHONE });
  await app.page.addInitScript(
    (rows) => {
      navigator.standalone = true;
      // A camera that looks at the code.
      navigator.mediaDevices.getUserMedia = async () => {
        const canvas = Object.assign(document.createElement("canvas"), { width: 640, height: 480 });
        const pen = canvas.getContext("2d");
        setInterval(() => {
          Object.assign(pen, { fillStyle: "#ddd" }).fillRect(0, 0, 640, 480);
          pen.fillStyle = "#222";
          rows.forEach((row, y) => row.forEach((dark, x) => dark && pen.fillRect(150 + 7 * x, 70 + 7 * y, 7, 7)));
        }, 100);
        return (window.camera = canvas.captureStream());
      };
    },
    encodeQR(link, "raw"),
  );
  await app.page.goto(host.url);
  await app.tap("Scan the QR code");
  await app.tap("Pair");
  await app.sees("Connected to desk");
  expect([await names(host), await app.page.evaluate(() => window.camera.active)]).toEqual([["iPhone"], false]);
});

test("a removed device forgets its host, also one that was closed at the time", async () => {
  const host = await Host.start();
  const phone = await Phone.paired(host);
  const [open, closed] = [
    await Phone.paired(host, { name: "Open", owner: phone }),
    await Phone.paired(host, { name: "Closed", owner: phone }),
  ];
  await closed.page.goto("about:blank");
  await phone.settings("Devices");
  await phone.top.getByRole("button", { name: /^Open/ }).click();
  await phone.tap("Remove this device");
  await phone.tap("Remove");
  await open.sees("This device is no longer paired with desk");
  await host.must("devices", "remove", "Closed");
  await phone.sees("Closed was removed");
  await closed.page.goto(host.url);
  await closed.sees("This device is no longer paired with desk");
  await closed.page.reload();
  await closed.sees("Scan the QR code");
  expect(await names(host)).toEqual(["Pixel"]);
});

test("the app can be installed", async () => {
  const [host, phone] = [await Host.start(), await Phone.open()];
  await phone.page.goto(host.url);
  const devtools = await phone.context.newCDPSession(phone.page);
  expect((await devtools.send("Page.getAppManifest")).errors).toEqual([]);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // A test's browser has no profile on disk to install into.
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
});
