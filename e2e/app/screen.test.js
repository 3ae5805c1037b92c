// What the screen says, how it fits a small phone, and what Back does. Commands here are only text.
import { expect, test } from "vitest";
import { Host, Phone, Relay } from "./harness/index.js";

const ALL = ["once", "session", "always", "deny"];

/** Returns the text of each element that hides part of its content, or reaches past the screen. */
function clipped(selector) {
  const cut = (each) => each.scrollHeight > each.clientHeight + 1 || each.getBoundingClientRect().right > innerWidth;
  const wider = document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["the page"] : [];
  return [...wider, ...[...document.querySelectorAll(selector)].filter(cut).map((each) => each.textContent)];
}

test("Back closes the topmost sheet and no more, and an outcome stays on its sheet, also over a reload", async () => {
  const host = await Host.start();
  const [phone, rev] = [await Phone.paired(host), await host.source()];
  const dialogs = () => phone.page.getByRole("dialog").evaluateAll((all) => all.map((each) => each.ariaLabel));
  const backTo = async (...titles) => {
    await phone.page.evaluate(() => history.back());
    await expect.poll(dialogs).toEqual(titles);
  };
  const asked = rev.approval("make deploy", { choices: ALL });
  await phone.page.getByRole("link", { name: "Details" }).click();
  await phone.tap("Always", phone.sheet);
  await phone.tap("Cancel");
  await phone.tap("Always", phone.sheet);
  await phone.button("Always allow").waitFor();
  await backTo("Approval needed");
  await backTo();
  expect(asked.answers()).toEqual([]);

  await phone.page.clock.install();
  await phone.page.getByRole("link", { name: "Details" }).click();
  await phone.tap("Allow once", phone.sheet);
  await phone.sees(/^Approved$/, phone.sheet);
  await phone.page.clock.runFor(5000);
  expect(await dialogs()).toEqual(["Approval needed"]);
  await phone.page.reload();
  await phone.sees("Approved on Pixel", phone.sheet);
  await backTo();

  // A sheet that a reload has closed leaves no step behind in the history.
  await phone.settings("Connection");
  await phone.tap("Unpair this device");
  await phone.button("Cancel").waitFor();
  await backTo();
  await phone.tap("Unpair this device");
  await phone.button("Cancel").waitFor();
  await phone.page.reload();
  await phone.page.waitForFunction(() => !history.state.sheets);
  await backTo();
  await phone.sees("Add a host");
});

test("an outage is blamed on the phone, on a stopped Assent or on the relay, whichever it is", async () => {
  const [host, relay] = [await Host.start(), await Relay.start()];
  const phone = await Phone.paired(host);
  await phone.page.clock.install();
  await phone.page.clock.pauseAt(Date.now() + 60_000);
  await phone.setOffline(true);
  await phone.sees(/^This device is offline$/);
  await phone.page.clock.resume();
  await phone.setOffline(false);
  await phone.sees("Connected to desk");

  await host.running.kill();
  await phone.sees("Assent is stopped on desk");
  expect(await phone.text()).not.toMatch(/relay|offline/);
  await phone.settings("Devices");
  await phone.sees("Assent is stopped on desk");

  const laptop = await Host.start("--host-name", "laptop", ...Relay.via(relay.url));
  await phone.paste(await laptop.invite());
  await phone.tap("Pair");
  await phone.sees("desk is out of reach");
  await phone.go(`settings/connection/${(await laptop.status()).id}`);
  await phone.sees(/^Connected$/);
  await laptop.running.kill();
  await phone.sees(/^laptop may be asleep/);
  await relay.running.kill();
  await phone.sees(`The relay at localhost:${relay.port} does not answer.`);
});

test("prose is shown as prose, and nothing is cut off on a narrow phone or in a long command", async () => {
  const host = await Host.start();
  const [phone, rev] = [await Phone.paired(host, { viewport: { width: 320, height: 640 } }), await host.source()];
  const late = rev.approval("make late", { repeatable: true });
  const cwd = "/srv/customers/a-rather-long-name/WWWWWWWWWWWWWWWW/production";
  rev.approval("make deploy", { cwd }, { left: 86_300_000 });
  const choices = ["Oui\u00a0!", "続ける\u3000❤️", "می\u200cخواهم", "1️⃣ gnp\u202e.exe"];
  rev.ask({ kind: "question", bot: "👩‍💻 Rev", questions: [{ text: "Déployer\u202f?", choices }] });
  await phone.card("Déployer").waitFor();
  expect((await phone.card("Déployer").innerText()).match(/⟨.*?⟩/g)).toEqual(["⟨U+202E⟩"]);
  await late.expire();
  await phone.button("Ask again").waitFor();
  await phone.sees(/^23 h 5\d min$/);
  expect(await phone.page.evaluate(clipped, ".status, .status p, .facts dd")).toEqual([]);
  expect(await phone.card("make deploy").getByRole("timer").evaluate((timer) => timer.scrollWidth - timer.clientWidth)).toBe(0);

  // Wide letters wrap sooner than the app guesses, and the last chunk has too many hidden characters to mark from afar.
  rev.approval(`echo ${"日本語 ".repeat(8000)}\n${"a\u200b".repeat(100)}`);
  await phone.page.evaluate(() => scrollTo(0, 1e6));
  await phone.tap("Read it all");
  await phone.tap("Go to the end");
  await expect.poll(() => phone.sheet.locator(".hidden-character").count()).toBe(100);
  await expect.poll(async () => (await phone.sheet.getByText("End of the command").boundingBox()).y).toBeLessThan(640);
});
