import { expect, test } from "vitest";
import { Host, Phone, tempDir } from "./harness/index.js";

test("an owner makes rules from a card, from History and from the list, and sees first what they match", async () => {
  const host = await Host.start();
  const [phone, rev, cwd] = [await Phone.paired(host), await host.source(), tempDir()];
  const pattern = phone.page.getByLabel("Pattern");
  const save = async (action) => {
    await phone.sheet.getByRole("radio", { name: action }).click();
    await phone.tap("Save the rule");
    await pattern.waitFor({ state: "detached" });
  };
  const tests = rev.approval("cd . && frobnicate check --all", { cwd });
  await phone.tap("Allow once");
  await tests.ended;

  const push = rev.approval("git push origin main", { cwd });
  await phone.card("git push").getByRole("link", { name: /^Details/ }).click();
  await phone.tap("Make a rule from this");
  await phone.sees("It would have matched 0 of the last 1 call");
  expect(await pattern.inputValue()).toBe("git push *");
  await phone.sees("rules hold only for the calls that it chooses to ask about");
  expect(await phone.findings()).toEqual([]);
  await save("Deny");
  expect(await push.answer).toEqual({ choice: "deny", note: "Denied by the rule: deny git push *" });

  await phone.go("history");
  await phone.page.getByRole("button", { name: /frobnicate/ }).click();
  await phone.tap("Make a rule from this");
  await phone.sees("It would have matched 1 of the last 2 calls");
  expect(await pattern.inputValue()).toBe("frobnicate check *");
  await save("Allow");
  expect(await rev.approval("frobnicate check", { cwd }).answer).toEqual({ choice: "once" });

  await phone.go("");
  await phone.settings("Rules");
  await phone.tap("Add a rule");
  await pattern.fill("frobnicate check && ls");
  await phone.sees("make a rule for each command");
  expect(await phone.button("Save the rule").isDisabled()).toBe(true);
  await pattern.fill("frobnicate check --prod");
  await save("Ask");
  await phone.button("Remove the rule frobnicate check --prod").waitFor();
  await phone.tap("Remove the rule git push *");
  await phone.tap("Remove", phone.sheet);
  await phone.button("Remove the rule git push *").waitFor({ state: "detached" });

  await phone.go("");
  rev.approval("frobnicate check --prod", { cwd, choices: ["once", "session", "always", "deny"] });
  await phone.sees("Asked by the rule: ask frobnicate check --prod");
  expect(await phone.buttons(phone.card("Asked by the rule"))).toEqual(["Deny", "Allow once"]);
});

test("a stale screen undoes nothing, and a quorum that cannot be met is warned about", async () => {
  const host = await Host.start();
  const phone = await Phone.paired(host);
  const tablet = await Phone.paired(host, { name: "Tablet", owner: phone });
  await Phone.paired(host, { name: "Spare", owner: phone });
  await phone.settings("Devices");
  await phone.page.getByRole("button", { name: "Spare" }).click();
  await tablet.settings("Rules");
  await tablet.page.getByLabel("High-risk commands").selectOption("3 devices");
  await tablet.sees("can still answer alone");
  await tablet.settings("Devices");
  await tablet.page.getByRole("button", { name: "Spare" }).click();
  await tablet.sheet.getByRole("radio", { name: "Viewer" }).click();
  await tablet.tap("Save");
  await tablet.sees("High-risk commands need 3 approvals, but only 2 devices can approve");

  await phone.page.getByLabel("Name").fill("Kitchen");
  await phone.tap("Save");
  await phone.button("Save").waitFor({ state: "detached" });
  const { devices, faults } = await host.status();
  expect([devices[2], faults]).toMatchObject([{ name: "Kitchen", role: "viewer" }, [expect.stringContaining("need 3 approvals")]]);

  await phone.go("");
  const region = host.go("ask", "question", "Where?", "--choice", "eu", "--choice", "us");
  await phone.top.getByLabel("us").click();
  expect(await phone.top.getByRole("textbox").count()).toBe(0);
  await phone.tap("Send");
  expect((await region.ended).out).toBe("us\n");
});

test("a burst is one row, leaves other requests in view, and Deny all answers each of its callers", async () => {
  const host = await Host.start();
  const [phone, rev, script] = [await Phone.paired(host), await host.source(), await host.source("script")];
  const burst = Array.from({ length: 40 }, () => script.approval("Deploy?", { program: "cron" }));
  const real = rev.approval("make real");
  await phone.sees("40 requests from");
  await phone.page.reload();
  await phone.sees("make real");
  expect([await phone.card("Deploy?").count(), await phone.findings()]).toEqual([2, []]);
  expect(await phone.top.getByRole("article").first().innerText()).toContain("make real");
  await phone.tap("Deny all");
  await phone.sees("Each gets its own Deny");
  const late = script.approval("Deploy later?", { program: "cron" });
  await phone.tap("Deny all", phone.sheet);
  expect(await Promise.all(burst.map((asked) => asked.answer))).toEqual(Array(40).fill({ choice: "deny" }));
  await phone.sees("Deploy later?");
  expect([real.answers(), late.answers()]).toEqual([[], []]);
});
