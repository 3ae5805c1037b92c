import { expect, onTestFinished, test } from "vitest";
import { Host, Phone, until } from "./harness/index.js";

async function start() {
  const host = await Host.start();
  const phone = await Phone.paired(host, { name: "iPad" });
  const rev = await host.source();
  const rows = phone.page.locator(".entry");
  const texts = async () => (await rows.allTextContents()).map((text) => text.replace(/\d\d:\d\d$/, ""));
  const report = (text, more) => rev.send({ ref: text.slice(0, 100), report: { event: "automatic", bot: "Rev", chat: "Terminal", text, ...more } });
  return { host, phone, rev, rows, texts, report };
}

test("History finds what its rows show, filters by outcome and bot, and tells the terminal's answers apart", async () => {
  const { host, phone, rev, rows, texts, report } = await start();
  const { page } = phone;
  const denied = rev.approval("rm -rf build");
  await phone.tap("Deny");
  await denied.ended;
  for (const [text, detail] of [["make kept", "denied in the terminal"], ["make wide", "approved always in the terminal"]]) {
    const asked = rev.approval(text);
    asked.send({ close: { outcome: "elsewhere", detail } });
    await asked.ended;
  }
  const long = `tar cf all.tar ${Array.from({ length: 80 }, (_, i) => `part-${i}`).join(" ")}`;
  report(long);
  report('git commit -m "fix the form"', { bot: "Ops", profile: "ops", cwd: "/srv/shop" });
  await until(async () => (await host.log()).length === 6);
  await phone.tap("History");

  const terminal = (text) => rows.filter({ hasText: text });
  await phone.sees("Rev · Denied in the terminal", terminal("make kept"));
  await phone.sees("Rev · Approved always in the terminal", terminal("make wide"));
  expect([await terminal("make kept").getAttribute("class"), await terminal("make wide").getAttribute("class")]).toEqual(["row entry bad", "row entry good"]);
  expect(await phone.findings()).toEqual([]);

  const shows = (...starts) => expect.poll(texts).toEqual(starts.map((text) => expect.stringMatching(`^${text}`)));
  for (const [search, ...found] of [
    ["rm", "rm -rf build"],
    ["Approved automatically", "git commit", "tar cf"],
    ["Denied on iPad", "rm -rf build"],
    ["git commit -m “fix the form”", "git commit"],
    [long, "tar cf"],
    [" /SRV/shop ", "git commit"],
    ["hermes"],
  ]) {
    await page.getByLabel("Search").fill(search);
    await shows(...found);
  }
  await phone.sees("Nothing matches");
  await page.getByLabel("Search").fill("");
  await page.getByLabel("Outcome").selectOption("Denied");
  await shows("make kept", "rm -rf build");
  await page.getByLabel("Outcome").selectOption("Approved");
  await page.getByLabel("Bot").selectOption("Rev");
  await shows("tar cf", "make wide");
  expect(await host.must("log", "--outcome", "approved", "--bot", "rev", "--search", "terminal")).toMatch(/^#\d+ .* approved always in the terminal · Rev\n +make wide\n$/);

  // Back closes the entry, and leaves the filters as they were.
  await terminal("make wide").click();
  await page.getByRole("dialog", { name: "Approved always in the terminal" }).waitFor();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await shows("tar cf", "make wide");
});

test("an open History gains new entries without moving, and says so while its host hangs", async () => {
  const { host, phone, rows, report } = await start();
  const { page } = phone;
  for (let i = 0; i < 120; i++) report(`make step-${i}-done`);
  await until(async () => (await host.log()).length > 120);
  await phone.tap("History");
  await expect.poll(() => rows.count()).toBe(50);
  report("make first-news");
  await phone.sees("make first-news");
  await until(async () => (await page.evaluate(() => scrollTo(0, 1e6)), (await rows.count()) === 122));

  const watched = rows.filter({ hasText: "step-3-done" });
  await watched.click({ trial: true });
  const { y } = await watched.boundingBox();
  report("make later-news", { bot: "Ops", profile: "ops" });
  await expect.poll(() => rows.count()).toBe(123);
  expect(await rows.first().textContent()).toContain("make later-news");
  expect(Math.abs((await watched.boundingBox()).y - y)).toBeLessThan(2);
  expect(await page.getByLabel("Bot").locator("option").allTextContents()).toEqual(["All bots", "Ops", "Rev"]);

  await phone.go("");
  const { child } = host.running;
  onTestFinished(() => void child.kill("SIGCONT"));
  child.kill("SIGSTOP");
  await phone.tap("History");
  await phone.sees("Asking desk");
  await phone.sees("desk is slow to answer");
  child.kill("SIGCONT");
  await phone.sees("make later-news");
  await expect.poll(() => phone.text()).not.toContain("slow to answer");
});
