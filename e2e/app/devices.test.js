// Changing settings, and joining and leaving a host, when taps come twice and connections break.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Host, Phone, Proxy, tempDir, until } from "./harness/index.js";

const names = async (host) => (await host.status()).devices.map((device) => device.name);

/** Taps the same spot twice, with a pause in which the host can answer and the screen can change. */
async function doubleTap(phone, button, between) {
  await button.click({ trial: true });
  const { x, y, width, height } = await button.boundingBox();
  await phone.page.mouse.move(x + width / 2, y + height / 2);
  for (const clickCount of [1, 2]) {
    await phone.page.mouse.down({ clickCount });
    await phone.page.mouse.up({ clickCount });
    if (clickCount === 1) await between();
  }
}

test("a double tap changes a setting once, and a change whose reply was lost is shown as made", async () => {
  const [home, proxy] = [tempDir(), await Proxy.start()];
  const config = join(home, "config.yaml");
  writeFileSync(config, "command_allowlist:\n  - first\n  - second\n  - third\n");
  const host = await Host.start("--hermes-home", home, "--url", proxy.url);
  proxy.target = host.port;
  const phone = await Phone.paired(host);
  const problems = phone.page.locator(".toast.problem");

  await phone.settings("Command approvals");
  await doubleTap(phone, phone.button("Revoke first"), () => phone.button("Revoke first").waitFor({ state: "detached" }));
  await phone.tap("Revoke third");
  await phone.button("Revoke third").waitFor({ state: "detached" });
  expect(readFileSync(config, "utf8").match(/first|second|third/g)).toEqual(["second"]);

  await phone.settings("Devices");
  const rename = async (from, to) => {
    await phone.top.getByRole("button", { name: from }).click();
    await phone.page.getByLabel("Name").fill(to);
  };
  await rename("Pixel", "iPhone");
  await phone.button("Save").evaluate((save) => (save.click(), save.click()));
  await phone.sees("Pixel is now iPhone");

  await rename("iPhone", "Pocket");
  proxy.dropReplies();
  await phone.tap("Save");
  await until(async () => (await names(host))[0] === "Pocket");
  proxy.cut();
  proxy.restore();
  await phone.page.getByRole("dialog").waitFor({ state: "detached" });
  await phone.top.getByRole("button", { name: "Pocket" }).waitFor();
  expect(await problems.allInnerTexts()).toEqual([]);
});

test("an invitation says what it gives, outlives a reload but not a restart, and can be cancelled by its device", async () => {
  const host = await Host.start();
  const [phone, guest, rev] = [await Phone.paired(host), await Phone.open(), await host.source()];
  const asked = rev.approval("make deploy", { profile: "rev" });
  await phone.tap("Deny");
  await asked.ended;
  const invite = async () => {
    await phone.tap("Make the invitation");
    return phone.page.locator(".link").innerText();
  };

  await phone.settings("Devices");
  await phone.tap("Invite a device");
  await phone.page.getByRole("checkbox", { name: "Rev" }).click();
  await phone.page.getByLabel("Rooms").fill("Release");
  await phone.sees("of Rev, in any room or chat, and also those of any bot in Release. It is sent nothing else.");
  const first = await invite();
  await phone.page.reload();
  await phone.sees("Approver for Rev, and for any bot in Release.");
  expect(await phone.page.locator(".link").innerText()).toBe(first);
  await host.restart();
  await phone.sees("This invitation no longer works");

  await phone.tap("Make another invitation");
  await guest.accept(await invite(), "Guest");
  await phone.button("Let it join", phone.sheet).waitFor();
  await guest.tap("Cancel");
  await phone.sees("Cancelled on the new device", phone.sheet);
  await phone.tap("Done");

  // A device that cancels while it is offline leaves again as soon as it can say so.
  await guest.accept(await host.invite(), "Guest");
  await guest.page.locator(".pairing-code").waitFor();
  await guest.setOffline(true);
  await guest.tap("Cancel");
  await phone.tap("Let it join");
  await until(async () => (await names(host)).length === 2);
  await guest.setOffline(false);
  await phone.sees("Guest cancelled its pairing");
  expect([await names(host), await guest.page.getByRole("alert").count()]).toEqual([["Pixel"], 0]);
});

test("a device is told truly that it keeps its role, was removed or has left, and the only owner can forget its host", async () => {
  const host = await Host.start();
  const phone = await Phone.paired(host);
  const guest = await Phone.paired(host, { name: "Guest", owner: phone, access: { role: "viewer" } });
  await guest.paste(await host.invite({ role: "approver" }));
  await guest.tap("Use this address");
  await guest.sees("keeps its role: Viewer. The invitation was for another: Approver.");

  await host.must("devices", "remove", "Guest");
  await guest.sees("This device is no longer paired with desk.");
  await guest.page.reload();
  await guest.sees("This device is no longer paired with desk.");
  await guest.accept(await host.invite({ role: "viewer" }), "Guest");
  await phone.tap("Let it join");
  await guest.settings("Connection");
  await guest.tap("Unpair this device");
  await guest.tap("Unpair");
  await guest.sees("This device was unpaired from desk.");
  expect([await names(host), await guest.text()]).toEqual([["Pixel"], expect.not.stringMatching(/reach|no longer/)]);

  // The phone is closed during the reset, so no notice tells it.
  await phone.page.goto("about:blank");
  await host.must("reset", "--yes");
  await phone.accept(await host.invite());
  await phone.sees("Connected to desk");

  await phone.settings("Devices");
  await phone.sees("This device");
  await phone.settings("Connection");
  await phone.tap("Unpair this device");
  await phone.sees(/^This device is the only owner of desk\..*“assent reset”/, phone.sheet);
  await phone.tap("Forget");
  await phone.sees("Scan the QR code");
  await phone.page.reload();
  await phone.sees("Scan the QR code");
});
