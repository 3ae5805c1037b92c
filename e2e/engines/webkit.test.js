import { expect, test } from "vitest";
import { Host, until } from "../app/harness/index.js";
import { startWebKit } from "./harness/webkit.js";

test("WebKit pairs, keeps its keys over a reload, approves, holds, gives a secret and shows the history", async () => {
  const [host, browser] = await Promise.all([Host.start(), startWebKit()]);
  await browser.pair(host, "WebKit");
  await browser.reload();
  await browser.sees("Connected to desk");
  const source = await host.source();

  const status = source.approval("git status");
  await browser.tap("Allow once");
  expect(await status.ended).toMatchObject({ outcome: "approved", by: [{ name: "WebKit" }] });

  const push = source.approval("git push --force origin main");
  await browser.hold("Hold to allow");
  expect(await push.answer).toEqual({ choice: "once" });

  const value = `made-up "key" $HOME `;
  const secret = source.ask({ kind: "secret", name: "API_KEY" });
  await browser.tap("Enter secret");
  await browser.type("[type=password]", value);
  await browser.tap("Send");
  expect(await secret.answer).toEqual({ choice: "answer", values: { value } });

  await browser.tap("History");
  await browser.find(".entry", "git push --force origin main");

  // WebKit does not anchor the scroll position by itself.
  const report = (text) => source.send({ ref: text, report: { event: "automatic", text } });
  for (let i = 0; i < 40; i++) report(`make step-${i}`);
  const rowTop = (text) => [...document.querySelectorAll(".entry")].find((row) => row.textContent.includes(text))?.getBoundingClientRect().top;
  await until(() => browser.evaluate(rowTop, "make step-39"));
  await browser.find(".entry", "git status");
  const before = await browser.evaluate(rowTop, "git status");
  report("make newest");
  await until(() => browser.evaluate(rowTop, "make newest"));
  expect(Math.abs((await browser.evaluate(rowTop, "git status")) - before)).toBeLessThan(2);
});
