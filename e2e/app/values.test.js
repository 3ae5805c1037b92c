// Passwords, secrets, questions and MCP setup.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Host, Phone, Proxy, until } from "./harness/index.js";

const MARKER = `zq7marker"é'$HOME `;

async function start() {
  const host = await Host.start();
  return { host, phone: await Phone.paired(host), rev: await host.source() };
}

async function everythingStored() {
  const stored = [JSON.stringify([localStorage, sessionStorage, history.state, document.cookie, location.href])];
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  for (const { name } of await indexedDB.databases()) {
    const db = await done(indexedDB.open(name));
    for (const store of db.objectStoreNames)
      stored.push(JSON.stringify(await done(db.transaction(store).objectStore(store).getAll())));
  }
  for (const name of await caches.keys()) for (const request of await (await caches.open(name)).keys()) stored.push(request.url);
  return [...stored, ...[...document.querySelectorAll("input")].map((input) => input.value)].join("\n");
}

test("the password sheet names host, bot and command, or says that the command is unknown", async () => {
  const { phone, rev } = await start();
  const known = rev.ask({
    kind: "sudo",
    text: "sudo apt-get install jq",
    fate: "Hermes keeps it for this session.",
    extendable: true,
  });
  await phone.tap("Enter password");
  const sheet = phone.page.getByRole("dialog", { name: "Password needed" });
  for (const words of ["desk", "Rev", "sudo apt-get install jq", "Hermes keeps it for this session. Assent never stores it."]) {
    expect(await sheet.innerText()).toContain(words);
  }
  expect(await sheet.locator("form [autocomplete=username]").inputValue()).toBe("sudo on desk");
  expect(await sheet.locator("form [type=password]").getAttribute("autocomplete")).toBe("current-password");
  await phone.tap("Skip");
  expect(await known.answer).toEqual({ choice: "skip" });

  rev.ask({ kind: "sudo", text: "" });
  await phone.tap("Enter password");
  await phone.sees("The command is unknown", sheet);
});

test("opening the sheet buys time to type", async () => {
  const { phone, rev } = await start();
  const asked = rev.ask({ kind: "sudo", text: "sudo true", extendable: true }, { left: 100_000 });
  await phone.tap("Enter password");
  await until(() => asked.lines.some((line) => line.extend));
  asked.send({ update: { left: 1_800_000 } });
  await phone.sees(/^(30:00|2\d:\d\d)$/, phone.sheet);
});

test("a value arrives byte for byte, and is kept nowhere", async () => {
  const proxy = await Proxy.start();
  const host = await Host.start("--url", proxy.url);
  proxy.target = host.port;
  const [phone, rev] = [await Phone.paired(host), await host.source()];
  const traces = [];
  phone.page.on("console", (message) => traces.push(message.text()));
  phone.page.on("websocket", (socket) => socket.on("framesent", ({ payload }) => traces.push(payload.toString())));
  await phone.page.reload();
  for (const [ask, open] of [
    [{ kind: "sudo", text: "sudo true" }, "Enter password"],
    [{ kind: "secret", name: "API_KEY" }, "Enter secret"],
  ]) {
    const asked = rev.ask(ask);
    await phone.tap(open);
    await phone.top.locator("[type=password]").fill(MARKER);
    await phone.tap("Send");
    expect(await asked.answer).toEqual({ choice: "answer", values: { value: MARKER } });
    await phone.page.getByRole("dialog").waitFor({ state: "detached" });
  }
  const files = readdirSync(host.dir, { withFileTypes: true }).filter((file) => file.isFile());
  traces.push(
    await phone.page.evaluate(everythingStored),
    host.running.out,
    host.running.err,
    Buffer.concat(proxy.traffic).toString(),
  );
  traces.push(...files.map((file) => readFileSync(join(host.dir, file.name), "latin1")));
  expect(traces.join()).toContain("API_KEY");
  expect(traces.filter((trace) => trace.includes("zq7marker"))).toEqual([]);
});

test("a script that asks for a secret is called a script, and gets a pasted key with its lines", async () => {
  const { host, phone } = await start();
  const script = host.go("ask", "secret", "DEPLOY_KEY", "--from", "Hermes");
  await phone.sees("A script, not an agent, will read this value.");
  expect((await phone.text()).match(/DEPLOY_KEY/g)).toHaveLength(1);
  await phone.tap("Enter secret");
  await phone.sees("A script, not an agent, will read this value.", phone.sheet);
  expect(await phone.top.locator("[autocomplete=username]").inputValue()).toBe("script secret DEPLOY_KEY on desk");
  const key = "-----BEGIN MADE-UP KEY-----\r\nabc\r\n-----END MADE-UP KEY-----";
  await phone.top.locator("[type=password]").evaluate((input, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
  }, key);
  await phone.tap("Send");
  expect(await script.ended).toMatchObject({ status: 0, out: `${key}\n` });
});

test("each reply of a batch goes to its own question, and choices are readable in full", async () => {
  const { phone, rev } = await start();
  const long = "long choice ".repeat(25).trim();
  const questions = [
    { text: "Which one?", choices: [" ", long, "two\nlines"] },
    { text: "Which of these?", choices: ["red", "green", "blue"], multi: true },
    { text: "Anything else?" },
  ];
  const asked = rev.ask({ kind: "question", questions });
  const [first, second, third] = questions.map(({ text }) => phone.page.getByRole("group", { name: text }));
  await first.waitFor();
  expect(await first.locator("label").allInnerTexts()).toEqual([long, "two\nlines"]);
  await first.getByRole("textbox").fill("typed, then thought better of");
  await first.getByRole("radio").last().check();
  for (const name of ["blue", "red"]) await second.getByLabel(name).check();
  await second.getByRole("textbox").fill("teal");
  await phone.button("Send 2 of 3").waitFor();
  await phone.tap("History");
  await phone.page.getByRole("button", { name: "Waiting" }).click();
  await third.getByRole("textbox").fill(" No, thanks ");
  await phone.tap("Send");
  expect((await asked.answer).replies).toEqual([["two\nlines"], ["red", "blue", "teal"], ["No, thanks"]]);
});

test("a reply that the host refuses is explained, and the question stays open with its text", async () => {
  const { phone, rev } = await start();
  const asked = rev.ask({ kind: "question", text: "What next?" });
  await phone.page.getByRole("textbox").fill("x".repeat(40_000));
  await phone.tap("Send");
  await phone.sees("over the limit of 32768");
  expect(await phone.page.getByRole("textbox").inputValue()).toHaveLength(40_000);
  await phone.page.getByRole("textbox").fill("Stop");
  await phone.tap("Send");
  expect((await asked.answer).replies).toEqual([["Stop"]]);
});

test("an MCP server is set up with its fields, and shows its progress", async () => {
  const { phone, rev } = await start();
  const fields = [
    { name: "TOKEN", required: true, secret: true },
    { name: "HOST", prompt: "Server", default: "git.example.org" },
  ];
  const asked = rev.ask(
    { kind: "mcp", action: "install", name: "forge", fields, on_computer: "Sign in on the computer." },
    { confirm: false },
  );
  await phone.tap("Set up");
  await phone.sees("Sign in on the computer.", phone.sheet);
  await phone.page.getByLabel("TOKEN").fill(MARKER);
  await phone.tap("Install");
  expect((await asked.answer).values).toEqual({ TOKEN: MARKER, HOST: "git.example.org" });
  asked.send({ update: { progress: "Installing" } });
  await phone.sees("Installing", phone.sheet);
  asked.send({ close: { taken: true } });
  await phone.sees(/^Answered$/);
});
