// A walk through every screen, for the accessibility test and the manual's pictures. No command here is ever run.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Host, Phone, tempDir, until } from "./harness/index.js";
import { IPHONE } from "./harness/phone.js";

const ALL = ["once", "session", "always", "deny"];

function hermesHome() {
  const home = tempDir();
  writeFileSync(
    join(home, "config.yaml"),
    "plugins:\n  enabled: [assent]\napprovals:\n  mode: smart\n  timeout: 300\ncommand_allowlist:\n  - recursive delete\n",
  );
  mkdirSync(join(home, "profiles/rev"), { recursive: true });
  writeFileSync(join(home, "profiles/rev/config.yaml"), "approvals:\n  mode: manual\n");
  return home;
}

async function pairing({ phone, host, show, options }) {
  await phone.page.goto(host.url);
  await phone.sees("Scan the QR code");
  await show("welcome");
  await phone.tap("Scan the QR code");
  await phone.sees("The camera cannot be used");
  await show("scanner");
  const link = await host.invite();
  const safari = await Phone.open({ ...options, userAgent: IPHONE });
  await safari.page.goto(link);
  await safari.sees("Add to Home Screen");
  await show("install", safari);
  await phone.page.goto(link);
  await phone.page.getByLabel("Device name").fill("Pixel");
  await show("pair");
  await phone.tap("Pair");
  await phone.sees("Nothing is waiting");
  await show("empty");
}

/** Makes a git repository whose folder drafts/ holds twelve files, of which three are not committed. */
function repository() {
  const dir = join(tempDir(), "shop");
  mkdirSync(join(dir, "drafts"), { recursive: true });
  const git = (...args) => execFileSync("git", args, { cwd: dir, env: { PATH: process.env.PATH } });
  const write = (from, to) => {
    for (let i = from; i < to; i++) writeFileSync(join(dir, `drafts/page-${i}.md`), `Page ${i}\n`);
  };
  write(0, 9);
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "--quiet", "--message=Add drafts");
  write(9, 12);
  return dir;
}

async function approvals({ phone, rev, show }) {
  const flagged = (why) => ({ cwd: "/srv/shop", choices: ALL, takes_note: true, why, covers: [why] });
  const context = { ...flagged("recursive delete"), cwd: repository(), said: "Tidy up before the release" };
  // The host gives up on a repository's facts when a busy machine makes it late, so this asks until they are there.
  const removal = await until(async () => {
    await phone.page.reload();
    const asked = rev.approval("rm -rf drafts", context, { left: 300_000 });
    if ((await phone.card("rm -rf drafts").innerText()).includes("12 files, 3 not committed")) return asked;
    asked.send({ close: { outcome: "withdrawn" } });
    await asked.ended;
  });
  await phone.button("Hold to allow").click({ trial: true });
  await show("approval");
  await phone.tap("Always");
  await phone.button("Hold to always allow").click({ trial: true });
  await show("always");
  removal.send({ close: { outcome: "withdrawn" } });
  await phone.sees("This request was withdrawn");

  rev.approval("systemctl --user restart shop", flagged("stop/restart system service"));
  await phone.page.getByRole("link", { name: "Details" }).click();
  await phone.button("For an hour").click({ trial: true });
  await show("approval-sheet");
  await phone.tap("For an hour");
  await phone.tap("Done");
  await phone.page.getByRole("dialog").waitFor({ state: "detached" });
  await show("approved");

  await phone.page.reload();
  const high = rev.approval("npm test && git push --force origin main", {
    ...flagged("git force push"),
    said: "Ship the checkout fix",
    room: "Release",
  });
  await phone.button("Hold to allow").click({ trial: true });
  await show("high-risk");
  const steps = Array.from({ length: 60 }, (_, i) => `echo "step ${i + 1}"`);
  rev.approval(steps.with(2, "chmod -R 777 /\u200b").join("\n"), { bot: "Ops", room: "Release" });
  await phone.button("Read it all").waitFor();
  high.send({ close: { outcome: "elsewhere", detail: "denied in the terminal" } });
  await phone.sees("Answered elsewhere");
  await show("elsewhere");
  await phone.tap("Read it all");
  await phone.button("Deny", phone.sheet).waitFor();
  await show("long-command");
  await phone.tap("Deny");
  await phone.tap("Done");
  await phone.page.getByRole("dialog").waitFor({ state: "detached" });
}

const SHIPPING = `export function shipping(order) {
  if (order.total > 50) return 0;
  return 4.9;
}
`;

async function editsAndRuns({ phone, rev, show }) {
  await phone.tap("Clear", phone.page.getByRole("region", { name: "Missed" }));
  const cwd = tempDir();
  mkdirSync(join(cwd, "src"));
  writeFileSync(join(cwd, "src/shipping.js"), SHIPPING);
  const task = "Make shipping free over 40 euros";
  const replacements = [{ old: "> 50", new: "> 40" }];
  const edits = [
    { path: "src/shipping.js", replacements },
    { path: "NEWS.md", content: "Shipping is free over 40 euros.\n" },
  ];
  // As with a repository's facts, a busy machine can make the host give up on reading the file.
  const edit = await until(async () => {
    await phone.page.reload();
    const asked = rev.approval("", { subject: "edit", cwd, edits, said: task }, { left: 300_000 });
    if ((await phone.card("shipping.js").innerText()).includes("return 4.9")) return asked;
    asked.send({ close: { outcome: "withdrawn" } });
    await asked.ended;
  });
  await phone.button("Deny").click({ trial: true });
  await show("diff");
  await phone.tap("Deny");
  await edit.ended;

  await phone.page.reload();
  rev.run("tour", { state: "working", task, cwd: "/srv/shop", controls: { stop: "interrupt", reply: true } });
  rev.run("tour", { words: "The limit is changed. Two tests still expect 50 euros, so I am updating them." });
  for (const step of ["read_file src/shipping.js", "patch src/shipping.js", "npm test"]) rev.run("tour", { step });
  await phone.sees("npm test");
  await show("runs");
  await phone.page.getByRole("link", { name: /Rev · Working/ }).click();
  await phone.sees("read_file", phone.sheet);
  await show("run");
  await phone.tap("Close");
  rev.run("tour", { state: "finished", words: "All tests pass." });
  await phone.sees("Rev · Finished");
}

async function otherKinds({ phone, rev, host, show }) {
  const step = async (name, ask, open) => {
    await phone.page.reload();
    const asked = rev.ask(ask, { left: 120_000 });
    await phone.button("Skip").click({ trial: true });
    await show(`${name}${open ? "-card" : ""}`);
    if (open) {
      await phone.tap(open);
      await phone.button("Skip", phone.sheet).click({ trial: true });
      await show(name);
    }
    await phone.tap("Skip");
    await asked.ended;
    await phone.page.getByRole("dialog").waitFor({ state: "detached" });
  };
  await step(
    "password",
    {
      kind: "sudo",
      text: "sudo apt-get install -y ffmpeg",
      cwd: "/srv/shop",
      fate: "Hermes keeps it in memory for this session.",
    },
    "Enter password",
  );
  await step("question", {
    kind: "question",
    questions: [
      {
        text: "Which database should the migration run on first?",
        choices: ["Staging (Recommended)", "A fresh copy of production", "Neither: only print the SQL"],
      },
    ],
  });
  const fields = [
    { name: "TOKEN", prompt: "Access token", required: true, secret: true },
    { name: "HOST", prompt: "Server", default: "git.example.org" },
  ];
  await step(
    "mcp",
    {
      kind: "mcp",
      action: "install",
      name: "forge",
      text: "Read and write issues and pull requests.",
      fields,
      on_computer: "Finish signing in on the computer.",
    },
    "Set up",
  );

  await phone.page.reload();
  const script = host.go("ask", "secret", "DEPLOY_KEY", "--from", "Rev");
  const watched = rev.approval("docker compose down", { watch_only: true });
  const late = rev.approval("make release", { repeatable: true });
  await phone.card("make release").waitFor();
  await late.expire();
  await phone.sees("This request expired");
  await phone.sees("Enter secret");
  await show("script-and-expired");
  watched.send({ close: { outcome: "elsewhere" } });
  await script.kill();
}

async function settings({ phone, rev, show, options }) {
  await phone.tap("History");
  await phone.sees("Today");
  await show("history");
  await phone.page.getByRole("button", { name: /restart shop/ }).click();
  await show("history-entry");
  await phone.tap("Close");
  await phone.tap("Settings");
  await phone.sees("Add a host");
  await show("settings");
  await phone.settings("Banners");
  await show("banners");
  await phone.settings("Command approvals");
  await phone.sees("Always allowed");
  await show("command-approvals");
  await phone.page.getByRole("radio", { name: "Never ask" }).click();
  await phone.button("Never ask").click({ trial: true });
  await show("confirm");
  await phone.tap("Cancel");

  await phone.settings("Devices");
  await phone.tap("Invite a device");
  await show("invite-role");
  await phone.tap("Make the invitation");
  const link = await phone.page.locator(".link").innerText();
  await show("invite");
  const second = await Phone.open(options);
  await second.accept(link, "Tablet");
  await phone.button("Let it join").click({ trial: true });
  await show("joining", second);
  await show("new-device");
  await phone.tap("Let it join");
  await phone.page.getByRole("dialog").waitFor({ state: "detached" });
  await phone.settings("Devices");
  await phone.sees("Approver");
  await show("devices");
  await phone.page.getByRole("button", { name: "Tablet" }).click();
  await show("device");
  await phone.tap("Close");

  await phone.settings("Rules");
  await phone.page.getByLabel("High-risk commands").selectOption("2 devices");
  await phone.sees("can still answer alone");
  await show("rules");
  await phone.settings("Connection");
  await show("connection");
  await phone.go("");
  await phone.page.reload();
  const shared = rev.approval("./deploy.sh production", { quorum: 2 });
  await second.tap("Allow once");
  await phone.sees("1 of 2 approvals");
  await show("quorum");
  await phone.tap("Deny");
  await shared.ended;
}

async function trouble({ phone, host, rev, show }) {
  await phone.go(`card=${(await host.status()).id}.${"0".repeat(32)}`);
  await phone.page.reload();
  await phone.sees("This request is gone");
  await show("gone");
  await phone.tap("Close");
  const bot = "A bot with a name that is much too long for one line";
  rev.approval("make deploy", { bot, profile: "work", backend: "docker", cwd: `/srv${"/deep".repeat(30)}`, uncertain: true });
  await phone.button("Allow once").waitFor();
  await host.running.kill();
  await phone.tap("Allow once");
  await phone.sees("Still trying");
  await show("sending");
  await phone.tap("Take back");
  await show("taken-back");
  await host.restart();
  await phone.sees("This request is gone");
  await host.running.kill();
  await phone.sees("No word from studio");
  await show("out-of-reach");
}

/** Calls visit(name, phone) on each screen. `options` are those of the phones. */
export async function tour(visit, options) {
  const host = await Host.start("--host-name", "studio", "--hermes-home", hermesHome());
  const phone = await Phone.open(options);
  const stage = { host, phone, options, rev: await host.source(), show: (name, on = phone) => visit(name, on) };
  for (const part of [pairing, approvals, otherKinds, settings, editsAndRuns, trouble]) await part(stage);
}
