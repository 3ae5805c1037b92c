// The agent here is scripted, and runs nothing.
import { expect, test } from "vitest";
import { Host, Phone, until } from "./harness/index.js";

const CONTROLS = { stop: "interrupt", reply: true };
const TURN = { state: "working", task: "Make the invoice tests pass", cwd: "/srv/invoicer", controls: CONTROLS };

test("a run is followed, given a message and stopped, each only once its agent confirms", async () => {
  const host = await Host.start();
  const phone = await Phone.paired(host, { viewport: { width: 360, height: 780 } });
  const rev = await host.source();
  rev.run("old", { ...TURN, bot: "Ops", task: "Rotate the keys" });
  rev.run("old", { bot: "Ops", state: "failed", cause: "HTTP 401: the key was refused" });
  rev.run("one", TURN);
  rev.run("one", { words: "I will run <b>the tests</b> first." });
  for (let i = 0; i < 25; i++) rev.run("one", { step: `pytest -k case_${i}` });
  await phone.sees("Rev is working.");
  await phone.sees("pytest -k case_24");
  await phone.sees("HTTP 401: the key was refused");

  await phone.page.getByRole("link", { name: /Rev · Working/ }).click();
  await expect.poll(() => phone.sheet.getByRole("listitem").count()).toBe(20);
  await phone.sees("I will run <b>the tests</b> first.", phone.sheet);
  await phone.sheet.getByLabel("Message to Rev").fill("!Use pnpm");
  await phone.page.reload();
  expect(await phone.sheet.getByLabel("Message to Rev").inputValue()).toBe("!Use pnpm");
  await phone.button("Send").dblclick();
  await phone.sees("Sending…");
  await until(() => rev.orders.length > 0);
  rev.send({ ref: rev.orders[0].ref, obeyed: {} });
  await phone.sees(/^Delivered/);
  expect(await phone.findings()).toEqual([]);

  await phone.tap("Stop");
  await phone.sees("Rev · Stopping", phone.sheet);
  rev.run("one", { state: "stopped" });
  await phone.sees("Rev · Stopped", phone.sheet);
  expect(rev.orders.map(({ say, stop }) => say ?? stop)).toEqual(["!Use pnpm", true]);
});

test("a card says what led to it and can stop its run, and a missed one leaves the run stalled", async () => {
  const host = await Host.start();
  const phone = await Phone.paired(host, { viewport: { width: 360, height: 780 } });
  const rev = await host.source();
  rev.run("one", TURN);
  for (const step of ["read_file totals.py", "clarify"]) rev.run("one", { step, words: "Two ways:\n1. Round each line\n2. Round the total" });
  const question = rev.ask({ kind: "question", text: "Which of the options above?", run: "one", repeatable: true });
  await phone.sees("2. Round the total", phone.card("Which of the options above?"));
  await phone.sees("Rev · Waiting for you");
  await question.expire();
  rev.run("one", { state: "finished", words: "I got no answer." });
  await phone.page.getByRole("link", { name: /Rev · Stalled/ }).click();
  await phone.button("Ask again", phone.sheet).waitFor();
  await phone.tap("Ask again", phone.sheet);
  await until(() => question.lines.some((line) => line.again));
  await phone.tap("Close");

  rev.run("one", TURN);
  rev.run("one", { step: "make deploy", words: "The tests pass, so I will deploy." });
  const approval = rev.approval("make deploy", { run: "one", choices: ["once", "session", "always", "deny"], cwd: "/srv/invoicer" });
  await phone.tap("Deny and stop");
  expect((await approval.answer).choice).toBe("deny");
  await until(() => rev.orders.some((order) => order.stop));
  rev.end();
  await phone.sees("Rev · Gone");
});
