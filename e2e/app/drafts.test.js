// Nothing that a person typed, tapped or missed is lost. Commands here are only text.
import { expect, test } from "vitest";
import { Host, Phone, until } from "./harness/index.js";

async function start() {
  const host = await Host.start();
  return { host, phone: await Phone.paired(host), rev: await host.source() };
}

const height = async (locator) => (await locator.boundingBox()).height;

test("over a restart of the host, a Deny is delivered, a lost Allow is named, and what was typed stays", async () => {
  const { host, phone, rev } = await start();
  const ask = (source) => ({
    denied: source.approval("make denied", { takes_note: true }, { ref: "denied" }),
    allowed: source.approval("make allowed", {}, { ref: "allowed" }),
    regretted: source.approval("make regretted", {}, { ref: "regretted" }),
    question: source.ask({ kind: "question", text: "Where to?" }, { ref: "question" }),
    password: source.ask({ kind: "sudo", text: "sudo true" }, { ref: "password" }),
  });
  ask(rev);
  await phone.card("make denied").getByRole("link").click();
  await phone.page.getByLabel("Note for Rev").fill("Use staging");
  await phone.tap("Close");
  await phone.card("Where to?").getByRole("textbox").fill("Half a rep");

  await host.running.kill();
  await phone.sees("desk is out of reach");
  await phone.tap("Deny with note");
  await phone.tap("Allow once", phone.card("make allowed"));
  await phone.tap("Allow once", phone.card("make regretted"));
  await phone.tap("Take back", phone.card("make regretted"));
  await phone.sees("Your answer was taken back before it left this device.");
  await phone.tap("Enter password");
  await phone.sheet.locator("[type=password]").fill("made-up");

  await host.restart();
  await phone.sees("This request is gone", phone.sheet);
  const again = ask(await host.source());
  expect(await again.denied.answer).toEqual({ choice: "deny", note: "Use staging" });
  await phone.tap("Send", phone.sheet);
  expect((await again.password.answer).values).toEqual({ value: "made-up" });
  await phone.sees("Your answer was not delivered, because Assent restarted on desk.", phone.card("make allowed"));
  expect(await phone.card("make regretted").innerText()).not.toContain("not delivered");
  expect([again.allowed.answers(), again.regretted.answers()]).toEqual([[], []]);

  // A reload keeps the draft too, and delivers a reply that was sent while the phone was offline.
  await phone.page.reload();
  expect(await phone.card("Where to?").getByRole("textbox").inputValue()).toBe("Half a rep");
  await phone.setOffline(true);
  await phone.tap("Send");
  await phone.sees("This device is offline. Still trying.");
  await phone.page.goto("about:blank");
  await phone.setOffline(false);
  await phone.page.goto(host.url);
  expect((await again.question.answer).replies).toEqual([["Half a rep"]]);
});

test("a choice can be unpicked and erases nothing, and a reply outlives its question's expiry", async () => {
  const { phone, rev } = await start();
  const questions = [{ text: "Which one?", choices: ["red", "green"] }, { text: "Why?" }];
  const ask = () => rev.ask({ kind: "question", questions, repeatable: true });
  const first = ask();
  const [reply, red] = [phone.page.getByLabel("Or type a reply"), phone.page.getByRole("radio", { name: "red" })];
  const oneLine = await height(reply);
  await reply.fill("teal\nor\nmaybe\nblue");
  expect(await height(reply)).toBeGreaterThan(2 * oneLine);
  await red.click();
  await phone.sees("This text is not sent while a choice is picked.");
  await red.click();
  expect([await red.isChecked(), await reply.inputValue()]).toEqual([false, "teal\nor\nmaybe\nblue"]);

  await first.expire();
  await phone.sees("This request expired");
  expect(await reply.inputValue()).toBe("teal\nor\nmaybe\nblue");
  await phone.tap("Ask again");
  await until(() => first.lines.some((line) => line.again));
  const second = ask();
  await phone.tap("Send 1 of 2");
  expect((await second.answer).replies).toEqual([["teal\nor\nmaybe\nblue"], []]);
  await phone.sees(/^Answered$/);
  expect(await phone.page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain("teal");
});

test("every missed request is shown until it is cleared, also after a reload and a restart", async () => {
  const { host, phone, rev } = await start();
  const missed = phone.page.getByRole("region", { name: "Missed" }).getByRole("article");
  const asked = [0, 1, 2, 3, 4, 5].map((i) => rev.approval(`make step-${i}`, { repeatable: true }));
  await phone.card("make step-5").waitFor();
  await Promise.all(asked.map((each) => each.expire()));
  await expect.poll(() => missed.count()).toBe(6);

  await phone.page.reload();
  await expect.poll(() => missed.count()).toBe(6);
  await phone.button("Ask again", phone.card("make step-2")).dblclick();
  await phone.sees("Rev was told to ask again.");
  await phone.tap("Clear", phone.card("make step-3"));
  await expect.poll(() => missed.count()).toBe(4);
  expect(asked.map(({ lines }) => lines.filter((line) => line.again).length)).toEqual([0, 0, 1, 0, 0, 0]);

  await phone.tap("History");
  await phone.page.getByRole("button", { name: /make step-3/ }).click();
  await phone.tap("Ask again", phone.sheet);
  await until(() => asked[3].lines.some((line) => line.again));

  await phone.page.goto("about:blank");
  await host.restart();
  await phone.page.goto(host.url);
  await expect.poll(() => missed.count()).toBe(4);
  expect(await phone.button("Ask again").count()).toBe(0);
  await phone.tap("Clear all");
  await phone.page.reload();
  await phone.sees("Nothing is waiting");
  expect(await missed.count()).toBe(0);
});
