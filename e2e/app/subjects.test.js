// Commands and edits here are only text: the source is scripted, and runs nothing.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Host, Phone, tempDir } from "./harness/index.js";

async function start() {
  const host = await Host.start();
  return { cwd: tempDir(), phone: await Phone.paired(host, { viewport: { width: 360, height: 780 } }), rev: await host.source() };
}

const fitsScreen = (phone) => phone.page.evaluate(() => [...document.querySelectorAll("html, .panel")].every((e) => e.scrollWidth <= e.clientWidth));

test("an edit, a tool and a text are each shown as what they are", async () => {
  const { cwd, phone, rev } = await start();
  writeFileSync(join(cwd, "app.yaml"), "name: shop\r\nport: 8080\r\n");
  writeFileSync(join(cwd, "old.txt"), "gone\n");
  const small = rev.approval("", { cwd, subject: "edit", edits: [{ path: join(cwd, "app.yaml"), replacements: [{ old: "8080", new: "9090" }] }] });
  await expect.poll(() => phone.card("app.yaml").locator("mark").allInnerTexts()).toEqual(["8080", "9090"]);
  expect(await phone.card("app.yaml").innerText()).toMatch(/Medium risk/);
  await phone.tap("Allow once");
  expect((await small.answer).choice).toBe("once");

  const content = Array.from({ length: 1200 }, (_, i) => `line ${i} ${i ? "" : `${"long ".repeat(20)}\u202e`}\n`).join("");
  const edits = [{ path: "src/new.js", content }, { path: "old.txt", delete: true }, { path: "app.yaml", move_to: "conf/app.yaml" }];
  const large = rev.approval("", { cwd, subject: "edit", edits });
  await phone.sees("Shortened: 1,201 changed lines in 3 files");
  expect(await phone.buttons(phone.card("src/new.js"))).toEqual(["Deny", "Read it all"]);
  await phone.tap("Read it all");
  await phone.sees("app.yaml → conf/app.yaml", phone.sheet);
  expect(await phone.sheet.locator(".lines .added").count()).toBe(1200);
  expect([await phone.sheet.locator(".hidden-character").innerText(), await fitsScreen(phone)]).toEqual(["⟨U+202E⟩", true]);
  await phone.tap("Deny", phone.sheet);
  await large.ended;
  await phone.tap("Done", phone.sheet);

  const markup = "# Steps\n1. See [the docs](https://a.test) ![x](https://a.test/x.png) <img src=x>";
  rev.approval(markup, { subject: "text", name: "Plan" });
  const input = { repo: "shop", labels: ["bug"], body: "<b>Two</b>\nlines" };
  rev.approval("", { subject: "tool", tool: { server: "github", name: "create_issue", input } });
  await phone.sees("<b>Two</b>", phone.card("github · create_issue"));
  expect(await phone.card("create_issue").locator("h4").allInnerTexts()).toEqual(["repo", "labels JSON", "body"]);
  expect(await phone.card("Plan").locator(".panel > div").innerText()).toBe(markup);
  expect(await phone.page.locator(".panel :is(a, img)").count()).toBe(0);
  expect(await phone.findings()).toEqual([]);
});

test("a script is one tap away, and an approval does not count once it has changed", async () => {
  const { cwd, phone, rev } = await start();
  writeFileSync(join(cwd, "deploy.sh"), "echo first\n");
  const asked = rev.approval("./deploy.sh", { cwd });
  await phone.page.locator("summary").last().click();
  await phone.sees("echo first");
  writeFileSync(join(cwd, "deploy.sh"), "echo second\n");
  await phone.tap("Allow once");
  const again = phone.card("Runs the script").filter({ hasText: "deploy.sh changed after it was shown" });
  await again.locator("summary").click();
  await phone.sees("echo second", again);
  expect(asked.lines).toEqual([]);
  await phone.tap("Allow once", again);
  expect([(await asked.ended).outcome, asked.answers()]).toEqual(["approved", [{ choice: "once" }]]);
});

test("an approval of an edit does not count once the diff has changed", async () => {
  const { cwd, phone, rev } = await start();
  writeFileSync(join(cwd, "notes.txt"), "first\n");
  const asked = rev.approval("", { cwd, subject: "edit", edits: [{ path: "notes.txt", content: "new\n" }] });
  await phone.sees("Medium risk");
  writeFileSync(join(cwd, "notes.txt"), "first\nlater work\n");
  await phone.tap("Allow once");
  const again = phone.card("later work").filter({ hasText: "A file of this edit changed after it was shown" });
  await again.waitFor();
  expect(asked.lines).toEqual([]);
  await phone.tap("Allow once", again);
  expect([(await asked.ended).outcome, asked.answers()]).toEqual(["approved", [{ choice: "once" }]]);
});

test("a card whose facts are slow opens without them, and can be approved only once they are on it", async () => {
  // This git answers only once the test lets it.
  const [tools, cwd] = [tempDir(), tempDir()];
  const gate = join(tools, "open");
  writeFileSync(join(tools, "git"), `#!/bin/sh\nuntil [ -e '${gate}' ]; do sleep 0.01; done\n`, { mode: 0o700 });
  writeFileSync(join(cwd, "deploy.sh"), "echo deploying the shop\n", { mode: 0o700 });
  const host = await Host.start();
  host.env.PATH = `${tools}:${host.env.PATH}`;
  await host.restart();
  const [phone, rev] = [await Phone.paired(host), await host.source()];
  // The first card may last for less than one look at the page, so the page notes it by itself.
  await phone.page.evaluate(() => {
    window.firstCard = new Promise((resolve) => {
      new MutationObserver((_, observer) => {
        const card = document.querySelector("article");
        if (!card) return;
        observer.disconnect();
        resolve([card.innerText, card.querySelector("fieldset").disabled]);
      }).observe(document, { subtree: true, childList: true });
    });
  });
  const asked = rev.approval("./deploy.sh && git status", { cwd });
  const [text, disabled] = await phone.page.evaluate(() => window.firstCard);
  expect([text, text, disabled]).toEqual([expect.stringContaining("Reading what this touches"), expect.not.stringContaining("risk"), true]);
  writeFileSync(gate, "");
  await phone.sees(/(Low|Medium|High) risk/);
  await phone.tap("Deny");
  await phone.sees(/^Denied$/);
  expect(asked.answers()).toEqual([{ choice: "deny" }]);
  expect((await host.must("log")).match(/deploy\.sh/g)).toHaveLength(1);
});
