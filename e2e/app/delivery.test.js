// What the app says when a value cannot be delivered, was wrong, or did not work.
import { expect, test } from "vitest";
import { Host, Phone } from "./harness/index.js";

test("a password's machine and last try are named, a refused field is kept, and a failed setup is shown as failed", async () => {
  const host = await Host.start();
  const [phone, rev] = [await Phone.paired(host), await host.source()];

  const problem = "The last password was wrong.";
  const sudo = rev.ask({ kind: "sudo", text: "sudo true", backend: "ssh", machine: "prod-db", problem });
  await phone.tap("Enter password");
  await phone.sees("The sudo password of prod-db", phone.sheet);
  await phone.sees(problem, phone.sheet);
  expect(await phone.top.locator("[autocomplete=username]").inputValue()).toBe("sudo on prod-db");
  await phone.tap("Skip");
  await sudo.answer;

  const fields = [{ name: "TOKEN", secret: true }, { name: "CITY" }];
  const value_limits = [{ pattern: "[^ -~]", reason: "Only ASCII is kept.", fields: ["TOKEN"] }];
  const setup = rev.ask({ kind: "mcp", action: "install", name: "forge", fields, value_limits }, { confirm: false });
  await phone.tap("Set up");
  await phone.page.getByLabel("CITY").fill("Köln");
  await phone.page.getByLabel("TOKEN").fill("пароль");
  await phone.tap("Install");
  await phone.sees("Not sent. Only ASCII is kept.", phone.sheet);
  expect(await phone.findings()).toEqual([]);
  await phone.page.getByLabel("TOKEN").fill("made-up");
  await phone.tap("Install");
  expect((await setup.answer).values).toEqual({ TOKEN: "made-up", CITY: "Köln" });
  setup.send({ close: { taken: true, outcome: "failed", detail: "the setup failed" } });
  await phone.sees("This request failed");
  await phone.sees(/^The setup failed$/);

  await phone.go("history");
  await phone.sees(/Failed/, phone.page.getByRole("button", { name: /install forge/ }));
  await phone.page.getByRole("button", { name: /sudo true/ }).click();
  await phone.sees("prod-db", phone.sheet);
});
