import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Host, Phone, tempDir, until } from "./harness/index.js";

const CONFIG = "# mine\napprovals:\n  mode: off\ncommand_allowlist:\n  - recursive delete\n  - git force push\n";

async function start() {
  const home = tempDir();
  const files = { default: join(home, "config.yaml"), work: join(home, "profiles/work/config.yaml") };
  mkdirSync(join(home, "profiles/work"), { recursive: true });
  for (const file of Object.values(files)) writeFileSync(file, CONFIG);
  const host = await Host.start("--hermes-home", home);
  return { host, files, phone: await Phone.paired(host), rev: await host.source() };
}

test("command approvals are set for one profile, and follow its file", async () => {
  const { host, phone, files } = await start();
  const mode = (name, checked) => phone.top.getByRole("radio", { name, checked });
  const file = () => readFileSync(files.work, "utf8");
  await phone.settings("Command approvals");
  await phone.page.getByLabel("Bot").selectOption({ index: 1 });
  await mode("Never ask", true).waitFor();
  await mode("Ask every time").click();
  await mode("Ask every time", true).waitFor();
  await phone.page.getByLabel("Time to answer").selectOption("10 minutes");
  await expect.poll(file).toContain("timeout: 600");
  await phone.tap("Revoke recursive delete");
  await expect.poll(file).not.toContain("recursive delete");

  await mode("Never ask").click();
  await phone.tap("Cancel");
  expect(file()).toMatch(/mode: "?manual/);
  await mode("Never ask").click();
  await phone.tap("Never ask");
  await mode("Never ask", true).waitFor();
  writeFileSync(files.work, "approvals:\n  mode: smart\n");
  await mode("Smart", true).waitFor();
  expect(readFileSync(files.default, "utf8")).toBe(CONFIG);

  const kept = () => JSON.parse(readFileSync(join(host.dir, "policy.json"), "utf8")).copy.rules;
  await phone.page.getByRole("switch", { name: "Safety net" }).click();
  await phone.tap("Turn off");
  await expect.poll(() => kept().no_safety_net).toEqual(["hermes/work"]);
  await phone.page.getByRole("switch", { name: "Ask me about unattended runs" }).click();
  await phone.sees("Their risky calls wait for a device");
  await phone.page.getByRole("switch", { name: "Safety net" }).click();
  await expect.poll(kept).toEqual({ ask_unattended: true });
  await phone.tap("History");
  await phone.sees("time to answer set to 10 minutes", phone.page.locator(".entry"));
});

test("any agent's bot has its own safety net, on a host without Hermes too", async () => {
  const host = await Host.start();
  const phone = await Phone.paired(host);
  const kept = () => JSON.parse(readFileSync(join(host.dir, "policy.json"), "utf8")).copy.rules;
  const toggle = (name, checked) => phone.page.getByRole("switch", { name, checked });
  const askOnce = async (agent, bot) => {
    await phone.go("");
    const asked = (await host.source(agent)).approval(`make ${agent}`, { bot });
    await phone.sees(`make ${agent}`);
    await asked.expire();
    await phone.settings("Command approvals");
  };
  await phone.settings("Command approvals");
  await phone.sees("No agent is connected");

  await askOnce("claude-code", "Claude Code");
  await toggle("Safety net", true).waitFor();
  expect(await phone.text()).not.toMatch(/Hermes|Time to answer|Never ask|unattended/);
  await toggle("Safety net", true).click();
  await phone.sees("Claude Code will run commands such as");
  await phone.tap("Turn off");
  await toggle("Safety net", false).waitFor();

  await askOnce("codex", "Codex");
  await phone.page.getByLabel("Bot").selectOption("Codex");
  await toggle("Safety net", true).waitFor();
  await toggle("Approve harmless commands", false).click();
  await expect.poll(kept).toMatchObject({ no_safety_net: ["claude-code/default"] });
  await toggle("Approve harmless commands", true).waitFor();
  await phone.page.getByLabel("Bot").selectOption("Claude Code");
  await toggle("Approve harmless commands", false).waitFor();
});

test("an invited viewer sees only its room and cannot answer, until an owner makes it an approver", async () => {
  const { host, phone, rev } = await start();
  await phone.settings("Devices");
  await phone.tap("Invite a device");
  await phone.page.getByRole("radio", { name: "Viewer" }).click();
  await phone.page.getByLabel("Rooms").fill(" Release, ");
  await phone.tap("Make the invitation");
  const viewer = await Phone.open();
  await viewer.accept(await phone.page.locator(".link").innerText(), "Guest");
  await phone.tap("Let it join");
  await phone.page.getByRole("dialog").waitFor({ state: "detached" });

  rev.approval("make private");
  const asked = rev.approval("make release", { room: "Release", choices: ["once", "always", "deny"] });
  await viewer.sees("This device can only watch");
  expect([await viewer.buttons(viewer.card("make release")), await viewer.text()]).toEqual([
    [],
    expect.not.stringContaining("make private"),
  ]);
  await viewer.tap("Settings");
  await viewer.sees("Add a host");
  expect(await viewer.text()).not.toMatch(/Devices|Command approvals|Rules/);

  await phone.settings("Devices");
  await phone.top.getByRole("button", { name: /^Guest/ }).click();
  await phone.page.getByLabel("Name").fill("Sam’s phone");
  await phone.page.getByRole("radio", { name: "Approver" }).click();
  await phone.tap("Save");
  await viewer.go("");
  await expect.poll(() => viewer.buttons(viewer.card("make release"))).toEqual(["Deny", "Allow once"]);
  await viewer.tap("Allow once");
  expect((await asked.ended).by).toMatchObject([{ name: "Sam’s phone" }]);
  expect((await host.status()).devices[1]).toMatchObject({ role: "approver", rooms: ["Release"] });
});

test("a viewer's approval from the app is refused and recorded, and the request stays open", async () => {
  const { host, phone, rev } = await start();
  const viewer = await Phone.paired(host, { name: "Guest", owner: phone, access: { role: "viewer" } });
  // An app that believes it may approve.
  await viewer.page.evaluate(() => {
    const parse = JSON.parse;
    JSON.parse = (text) =>
      parse(text, (_, value) => (value?.request ? { ...value, choices: ["once", "always", "deny"] } : value));
  });
  const asked = rev.approval("make release");
  await viewer.tap("Allow once");
  await viewer.sees("This device is a viewer, and may not answer");
  await until(async () => (await host.log())[0].event === "refused");
  await phone.tap("Allow once");
  expect([(await asked.ended).by, asked.answers()]).toMatchObject([[{ name: "Pixel" }], [{ choice: "once" }]]);
});

test("a quorum is offered only with several devices, names what bypasses it, and shows who has approved", async () => {
  const { host, phone, rev } = await start();
  await phone.settings("Rules");
  await phone.sees("Require a passkey");
  expect(await phone.text()).not.toContain("Approvals needed");
  await phone.go("");
  const tablet = await Phone.paired(host, { name: "Tablet", owner: phone });
  await host.must("mode", "manual", "--hermes-home", host.args[1]);
  await phone.settings("Rules");
  await phone.page
    .getByLabel(/^Any command of/)
    .first()
    .selectOption("2 devices");
  await phone.sees("can still answer alone");
  await phone.sees("“recursive delete” and “git force push”, which needs no quorum or passkey");

  await phone.go("");
  const asked = rev.approval("make release", { profile: "default", choices: ["once", "session", "always", "deny"] });
  await phone.tap("Allow once");
  await tablet.sees("1 of 2 approvals: Pixel");
  await phone.sees("You approved");
  expect([await tablet.buttons(tablet.card("make release")), asked.answers()]).toEqual([["Deny", "Allow once"], []]);
  await tablet.tap("Allow once");
  await phone.sees("Approved on Pixel and Tablet");
});

test("a grant answers the same command until it is revoked", async () => {
  const { phone, rev } = await start();
  const cwd = tempDir();
  const ask = () => rev.approval("make test", { cwd });
  const first = ask();
  await phone.page.getByRole("link", { name: "Details and more choices" }).click();
  await phone.tap("For an hour");
  await first.ended;
  await phone.tap("Done");
  expect(await ask().answer).toEqual({ choice: "once" });
  await phone.settings("Rules");
  await phone.tap("Revoke make test");
  await phone.button("Revoke make test").waitFor({ state: "detached" });
  await phone.go("");
  const third = ask();
  await phone.tap("Deny");
  expect(await third.answer).toEqual({ choice: "deny" });
  await phone.tap("History");
  await phone.sees("A grant for Rev was revoked: make test", phone.page.locator(".entry"));
});

test("a script may ask for the sudo password only once an owner allows it", async () => {
  const { host, phone } = await start();
  expect((await host.go("ask", "sudo").ended).status).toBe(3);
  await phone.settings("Rules");
  await phone.page.getByRole("switch", { name: "May ask for the sudo password" }).click();
  await phone.page.getByRole("switch", { checked: true }).waitFor();
  const script = host.go("ask", "sudo");
  await phone.go("");
  await phone.tap("Skip");
  expect((await script.ended).status).toBe(1);
});
