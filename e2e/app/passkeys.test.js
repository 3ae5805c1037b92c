import { expect, test } from "vitest";
import { Host, Phone, tempDir, until } from "./harness/index.js";

const BROAD = { choices: ["once", "always", "deny"] };

async function start() {
  const host = await Host.start();
  const phone = await Phone.paired(host);
  const authenticator = await phone.addAuthenticator();
  await phone.settings("Rules");
  await phone.page.getByRole("switch", { name: "Require a passkey" }).click();
  await phone.page.getByRole("switch", { checked: true }).waitFor();
  return { host, phone, authenticator, rev: await host.source() };
}

/** Has the app send what `swap` makes of its assertion, as a faulty app would. */
function swapAssertion(phone, swap) {
  return phone.page.evaluate(`(() => {
    window.stringify ??= JSON.stringify;
    JSON.stringify = (body) => stringify(body?.passkey?.response ? { ...body, passkey: (${swap})(body.passkey) } : body);
  })()`);
}

test("an answer that needs a passkey is refused if its assertion is missing, replayed or wrongly signed", async () => {
  const { host, phone, authenticator, rev } = await start();
  const { devtools, authenticatorId } = authenticator;
  await phone.go("");
  await swapAssertion(phone, (assertion) => (window.earlier = assertion));
  const first = rev.approval("make first", BROAD);
  await phone.always();
  await first.ended;
  expect((await host.log())[0].decisions).toMatchObject([{ choice: "always", passkey: true }]);

  const second = rev.approval("make second", BROAD);
  const refused = async (why) => {
    await phone.always(phone.card("make second"));
    await phone.sees(why);
    expect(second.answers()).toEqual([]);
  };
  await swapAssertion(phone, () => undefined);
  await refused("This answer needs a passkey");
  await swapAssertion(phone, () => window.earlier);
  await refused(/passkey is refused.*challenge/i);
  await swapAssertion(phone, (assertion) => assertion);
  await devtools.send("WebAuthn.setResponseOverrideBits", { authenticatorId, isBogusSignature: true });
  await refused(/passkey is refused.*signature/i);
  await devtools.send("WebAuthn.setResponseOverrideBits", { authenticatorId });
  await phone.always(phone.card("make second"));
  expect(await second.answer).toEqual({ choice: "always" });
});

test("an assertion for one choice does not allow another", async () => {
  const { phone, rev } = await start();
  await phone.go("");
  const asked = rev.approval("make test", { ...BROAD, cwd: tempDir() });
  await phone.page.getByRole("link", { name: "Details" }).click();
  await swapAssertion(phone, (assertion) => void (window.earlier = assertion));
  await phone.tap("For an hour");
  await phone.sees("This answer needs a passkey");
  await swapAssertion(phone, () => window.earlier);
  await phone.always();
  await phone.sees(/passkey is refused.*challenge/i);
  expect(asked.answers()).toEqual([]);
});

test("turning the requirement off needs the passkey too", async () => {
  const { phone, authenticator } = await start();
  const { devtools, authenticatorId } = authenticator;
  const required = phone.page.getByRole("switch", { name: "Require a passkey" });
  await devtools.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified: false });
  await required.click();
  await phone.sees("The passkey was not confirmed");
  expect(await required.isChecked()).toBe(true);
  await devtools.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified: true });
  await required.click();
  await expect.poll(() => required.isChecked()).toBe(false);
});

test("a passkey that is replaced works until the host has the new one", async () => {
  const { host, phone, authenticator, rev } = await start();
  const passkeyID = async () => (await host.status()).devices[0].passkey.id;
  const first = await passkeyID();
  await phone.settings("Connection");
  await phone.page.evaluate(() => {
    navigator.credentials.get = () => (delete navigator.credentials.get, Promise.reject(new Error("cancelled")));
  });
  await phone.tap("Replace the passkey");
  await phone.sees("The passkey was not confirmed");
  const { credentials } = await authenticator.devtools.send("WebAuthn.getCredentials", { authenticatorId: authenticator.authenticatorId });
  expect([credentials.length, await passkeyID()]).toEqual([2, first]);

  await phone.tap("Replace the passkey");
  await expect.poll(passkeyID).not.toBe(first);
  await phone.go("");
  const asked = rev.approval("make release", BROAD);
  await phone.always();
  expect(await asked.answer).toEqual({ choice: "always" });
});

test("a device that joins under the requirement is asked to make its passkey, and can then use it", async () => {
  const { host, phone, rev } = await start();
  await phone.go("");
  const tablet = await Phone.paired(host, { name: "Tablet", owner: phone });
  await tablet.addAuthenticator();
  await tablet.tap("Add a passkey");
  await until(async () => (await host.status()).devices[1].passkey);
  const asked = rev.approval("make release", BROAD);
  await tablet.always();
  expect((await asked.ended).by).toMatchObject([{ name: "Tablet" }]);
});
