// Commands here are only text: the source is scripted, and runs nothing.
import { expect, test } from "vitest";
import { Host, Phone, Relay, until } from "./harness/index.js";

const ALL = ["once", "session", "always", "deny"];

async function start(...args) {
  const host = await Host.start(...args);
  return { host, phone: await Phone.paired(host), rev: await host.source() };
}

test("a repeated tap settles its own request once, and no other", async () => {
  const { phone, rev } = await start();
  const [a, b] = [rev.approval("touch a"), rev.approval("touch b")];
  const allow = phone.button("Allow once", phone.card("touch b"));
  await allow.click({ trial: true });
  const { x, y } = await allow.boundingBox();
  await allow.dblclick();
  await phone.sees(/^Approved$/, phone.card("touch b"));
  await phone.page.touchscreen.tap(x + 20, y + 20);
  await phone.tap("Deny", phone.card("touch a"));
  await a.ended;
  expect([a.answers(), b.answers()]).toEqual([[{ choice: "deny" }], [{ choice: "once" }]]);
});

test("cards name their host and profile, and an answer reaches only its own source", async () => {
  const { host, phone, rev } = await start();
  const relay = await Relay.start();
  const laptop = await Host.start("--host-name", "laptop", ...Relay.via(relay.url));
  await phone.paste(await laptop.invite());
  await phone.tap("Pair");
  await phone.sees("Connected to 2 hosts");
  const ask = (source, profile) => source.approval("make deploy", { profile, choices: ALL, covers: ["deploying"] });
  const asked = [ask(rev, "work"), ask(await host.source(), "home"), ask(await laptop.source(), "work")];
  await phone.card("desk · home").waitFor();
  await phone.sees("any command flagged as “deploying”", phone.card("desk · work"));
  await phone.always(phone.card("laptop · work"));
  await asked[2].ended;
  expect(asked.map((each) => each.answers())).toEqual([[], [], [{ choice: "always" }]]);

  rev.approval("make release", { room: "Release" });
  rev.approval("make test");
  await phone.card("make test").waitFor();
  await phone.tap("History");
  await phone.sees("was paired");
  await phone.go("");
  await expect.poll(() => phone.page.locator(".group").allInnerTexts()).toEqual(["desk · Terminal", "desk · Release"]);
});

test("a card names a source other than Hermes, unless that is the bot's own name", async () => {
  const { host, phone } = await start();
  const other = await host.source("demo");
  other.approval("make one");
  other.approval("make two", { bot: "Demo" });
  await phone.sees(/^Approval needed · desk · demo$/, phone.card("make one"));
  await phone.sees(/^Approval needed · desk$/, phone.card("make two"));
});

test("a card has only the buttons that its request offers", async () => {
  const { phone, rev } = await start();
  rev.approval("make deploy", { choices: ["once", "deny"] });
  rev.approval("make watch", { watch_only: true });
  await phone.sees("Answer on the computer", phone.card("make watch"));
  expect([await phone.buttons(phone.card("make deploy")), await phone.buttons(phone.card("make watch"))]).toEqual([
    ["Deny", "Allow once"],
    [],
  ]);
});

test("a request raised while the app was closed is there once, with the host's time left", async () => {
  const { host, phone, rev } = await start();
  await phone.page.goto("about:blank");
  const asked = rev.approval("make deploy", { cwd: "/srv/shop" }, { left: 3_000_000 });
  asked.send({ update: { left: 600_000 } });
  await until(async () => (await host.status()).waiting);
  await phone.page.clock.install({ time: "2001-01-01" });
  await phone.page.goto(host.url);
  await phone.sees("/srv/shop");
  expect(await phone.card("make deploy").getByRole("timer").allInnerTexts()).toEqual([
    expect.stringMatching(/^(10:00|[89]:\d\d)$/),
  ]);
});

test("every device closes its card and says who answered", async () => {
  const { host, phone, rev } = await start();
  const tablet = await Phone.paired(host, { name: "Tablet", owner: phone });
  const first = rev.approval("make first");
  await tablet.card("make first").waitFor();
  await phone.tap("Allow once");
  await tablet.sees("Approved on Pixel", tablet.card("make first"));
  expect([await tablet.button("Deny").count(), first.answers().length]).toEqual([0, 1]);

  const second = rev.approval("make second");
  await Promise.all([phone, tablet].map((each) => each.card("make second").waitFor()));
  second.send({ close: { outcome: "elsewhere", detail: "approved in the terminal" } });
  await Promise.all([phone, tablet].map((each) => each.sees(/Answered elsewhere.*Approved in the terminal/)));
});

test("an expired request is neither approved nor denied, and can be asked again", async () => {
  const { phone, rev } = await start();
  const asked = rev.approval("make deploy", { repeatable: true }, { left: 590_000 });
  expect(await phone.page.getByRole("timer").innerText()).toMatch(/^(9:50|9:[0-4]\d|8:\d\d)$/);
  await asked.expire();
  await phone.sees("This request expired");
  expect(await phone.button("Allow once").count()).toBe(0);
  await phone.tap("Ask again");
  await until(() => asked.lines.some((line) => line.again));
  await phone.tap("History");
  await phone.sees("Rev · Expired");
  expect([asked.answers(), await phone.page.locator(".entry", { hasText: "make deploy" }).innerText()]).toEqual([[], expect.not.stringMatching(/Approved|Denied/)]);
});

test("an answer is not shown as approved before its source confirms it", async () => {
  const { phone, rev } = await start();
  const asked = rev.approval("make deploy", {}, { confirm: false });
  await phone.tap("Allow once");
  await asked.answer;
  expect(await phone.text()).not.toContain("Approved");
  rev.end();
  await phone.sees("The answer was never confirmed");
});

test("a shortened command says so, and is approved only below its last line", async () => {
  const { phone, rev } = await start();
  await phone.page.setViewportSize({ width: 320, height: 640 });
  const script = [...Array.from({ length: 199 }, (_, i) => `echo ${"step".repeat(i % 20)} ${i}`), "chmod -R 777 /"].join(
    "\n",
  );
  const asked = rev.approval(script, { choices: ALL });
  await phone.sees("Shortened: 200 lines in all");
  expect(await phone.buttons(phone.card("echo"))).toEqual(["Deny", "Read it all"]);
  await phone.tap("Read it all");
  await phone.tap("Risky part");
  expect((await phone.top.locator("mark").first().boundingBox()).y).toBeLessThan(640);
  const text = phone.sheet.locator("pre");
  expect(await text.textContent()).toBe(script);
  expect(await text.evaluate((pre) => pre.scrollWidth <= pre.clientWidth && pre.clientWidth <= innerWidth)).toBe(true);
  const [box, deny] = [await text.boundingBox(), await phone.button("Deny").boundingBox()];
  expect(deny.y).toBeGreaterThan(box.y + box.height);
  await phone.tap("Deny");
  expect(await asked.answer).toEqual({ choice: "deny" });
});

test("commands of 1 MiB are shown whole, also those that come as the rest of a list", async () => {
  const { host, phone, rev } = await start();
  await phone.page.goto("about:blank");
  const huge = (name) => `echo ${name} ${"0123456789abcde\n".repeat(1 << 16)}# the end`;
  for (const name of ["first", "second"]) rev.approval(huge(name));
  await until(async () => (await host.status()).waiting === 2);
  await phone.page.goto(host.url);
  await phone.tap("Read it all", phone.card("echo second"));
  expect((await phone.sheet.locator("pre").textContent()) === huge("second")).toBe(true);
});

test("hidden characters are visible, markup is text, and a script never looks like a bot", async () => {
  const { host, phone, rev } = await start();
  rev.approval("echo a\u200bb \u202e`id`\r<b>x</b>", { bot: "<i>Rev</i>\u202e", said: "<img src=x>" });
  const card = phone.card("echo a");
  expect(await card.locator("pre").textContent()).toBe("echo a⟨U+200B⟩b ⟨U+202E⟩`id`⟨U+000D⟩<b>x</b>");
  expect([await card.getByRole("heading").innerText(), await card.locator("pre b, i, img").count()]).toEqual([
    "<i>Rev</i>⟨U+202E⟩",
    0,
  ]);
  host.go("ask", "approval", "make release", "--from", "Rev");
  expect(await phone.card("make release").getByRole("heading").innerText()).toMatch(/^A script/);
});

test("a high-risk command takes a hold, or a confirmation from the keyboard", async () => {
  const { phone, rev } = await start();
  const held = rev.approval("chmod -R 777 /");
  await phone.sees("High risk");
  expect(await phone.page.locator("mark").count()).toBeGreaterThan(0);
  await phone.button("Hold to allow").click({ trial: true });
  // Both events fire in one task, so even a slow machine cannot turn them into a hold.
  await phone.button("Hold to allow").evaluate((button) => {
    for (const type of ["pointerdown", "pointerup"])
      button.dispatchEvent(new PointerEvent(type, { pointerId: 1, bubbles: true }));
  });
  await phone.tap("History");
  await phone.sees("was paired");
  expect(held.answers()).toEqual([]);
  await phone.go("");
  await phone.hold("Hold to allow");
  expect(await held.answer).toEqual({ choice: "once" });

  const typed = rev.approval("chmod -R 777 /etc");
  await phone.button("Hold to allow", phone.card("/etc")).click({ trial: true });
  await phone.button("Hold to allow").press("Enter");
  await phone.sees("Allow a high-risk command?");
  expect(typed.answers()).toEqual([]);
  await phone.tap("Allow once");
  expect(await typed.answer).toEqual({ choice: "once" });
});

test("Always says what it covers and waits for a yes, and at high risk it and This session take a hold too", async () => {
  const { phone, rev } = await start();
  const mild = rev.approval("make clean", { choices: ALL, covers: ["recursive delete"] });
  await phone.tap("Always");
  await phone.sees("Rev will run any command flagged as “recursive delete” without asking", phone.sheet);
  mild.send({ close: { outcome: "withdrawn" } });
  await phone.page.getByRole("dialog").waitFor({ state: "detached" });
  expect(mild.answers()).toEqual([]);

  const typed = rev.approval("chmod -R 777 /etc", { choices: ALL });
  await phone.tap("This session", phone.card("/etc"));
  await phone.button("Hold to allow for this session").click({ trial: true });
  await phone.button("Hold to allow for this session").press("Enter");
  await phone.button("Allow for this session").click({ trial: true });
  expect(typed.answers()).toEqual([]);
  await phone.tap("Allow for this session");
  expect(await typed.ended).toMatchObject({ choice: "session" });

  const held = rev.approval("chmod -R 777 /usr", { choices: ALL });
  await phone.tap("Always", phone.card("/usr"));
  await phone.hold("Hold to always allow");
  expect(await held.ended).toMatchObject({ choice: "always" });
  await phone.tap("History");
  await phone.sees("Rev · Approved always on Pixel");
});

test("a tap on a toast closes it, and reaches nothing below it", async () => {
  const { phone, rev } = await start();
  const asked = rev.approval("make deploy", { repeatable: true });
  await phone.card("make deploy").waitFor();
  await asked.expire();
  await phone.button("Ask again").click({ trial: true });
  await phone.page.clock.install({ time: 0 });
  await phone.page.clock.pauseAt(60_000);
  await phone.tap("Ask again");
  const toast = phone.page.getByText("Rev was told to ask again");
  // Playwright clicks an element only if nothing covers it.
  await toast.click();
  await expect.poll(() => toast.count()).toBe(0);
});

test("a request of a kind that the app does not know is shown, and offers no answer", async () => {
  const { phone, rev } = await start();
  // No host of this version raises an unknown kind of request, so the test changes the kind as the app parses it.
  await phone.page.evaluate(() => {
    const parse = JSON.parse;
    JSON.parse = (text) => parse(text, (name, value) => (name === "kind" ? "payment" : value));
  });
  rev.approval("Pay 20 for hosting");
  await phone.sees("This app does not know this kind of request");
  expect(await phone.buttons(phone.card("Pay 20 for hosting"))).toEqual([]);
});

test("a deny carries its note", async () => {
  const { phone, rev } = await start();
  const asked = rev.approval("make deploy", { takes_note: true });
  await phone.page.getByRole("link", { name: "Details and more choices" }).click();
  await phone.page.getByLabel("Note for Rev").fill(" Use staging. ");
  await phone.tap("Deny with note");
  expect(await asked.answer).toEqual({ choice: "deny", note: "Use staging." });
});

test("no card that comes or goes moves a button", async () => {
  const { phone, rev } = await start();
  const asked = ["one", "two", "three", "four"].map((name) => rev.approval(`make ${name}`, { choices: ALL }));
  const target = phone.button("Allow once", phone.card("make three"));
  await phone.card("make four").waitFor();
  await phone.page.evaluate(() => new Promise((done) => (addEventListener("scroll", done), scrollTo(0, 1e6))));
  const before = await target.boundingBox();
  for (const i of [0, 3]) {
    asked[i].send({ close: { outcome: "withdrawn" } });
    await phone.sees("This request was withdrawn", phone.card(`make ${i ? "four" : "one"}`));
    expect(await target.boundingBox()).toEqual(before);
  }
  rev.approval("make five", { room: "Another room" });
  rev.approval("make six");
  await phone.card("make six").waitFor();
  expect(await target.boundingBox()).toEqual(before);
});

test("a card that has just appeared ignores a tap that was meant for something else", async () => {
  const { phone, rev } = await start();
  await phone.page.clock.install({ time: 0 });
  await phone.page.clock.pauseAt(10_000);
  rev.approval("make deploy");
  expect(await phone.button("Allow once").isDisabled()).toBe(true);
  await phone.page.clock.runFor(600);
  await expect.poll(() => phone.button("Allow once").isEnabled()).toBe(true);
});
