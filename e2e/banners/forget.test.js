import { expect, test } from "vitest";
import { world } from "./harness/index.js";

test("a host that its only owner has forgotten pushes to that device no more", async () => {
  const { host, phone } = await world();
  const pushState = async () => (await host.status()).devices[0].push;
  await phone.page.goto(host.url);
  expect(await pushState()).toMatchObject({ service: "webpush" });
  await phone.settings("Devices");
  await phone.sees("This device");
  await phone.settings("Connection");
  await phone.tap("Unpair this device");
  await phone.tap("Forget");
  await expect.poll(pushState).toEqual({});
});
