import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Handset, Hermes, holdTimer, Host, Proxy, PushService, until, world } from "./harness/index.js";

// Only Hermes runs a command here, in its throwaway home. The others are text on a card.
const LOW = "git status";
const MEDIUM = "git commit --amend --no-edit";
const HIGH = "git push --force origin main";

async function raise(phone, source, text) {
  return { asked: source.approval(text), banner: await phone.shade.shows("Rev needs approval", text) };
}

test("with the app closed and the worker stopped, each button settles a real Hermes's approval, under a sub-path", { timeout: 600_000 }, async () => {
  const [service, proxy] = await Promise.all([PushService.start(), Proxy.start()]);
  const host = await Host.start("--push-origin", service.url, "--url", `${proxy.url}tools/approve/`);
  proxy.target = host.port;
  const [phone, hermes] = await Promise.all([Handset.alerted(service, host), Hermes.start("0.22.2", host)]);
  onTestFinished(() => void hermes.running.child.stdin.end());
  const { shade } = phone;
  const ask = async (command) => {
    await phone.sleep();
    hermes.order({ command });
    const banner = await until(() => shade.history.find(({ lines }) => lines[0] === command));
    await phone.sleep();
    return banner;
  };

  mkdirSync(join(hermes.work, "build"));
  const removal = await ask("rm -rf ./build");
  expect(removal).toMatchObject({ title: expect.stringMatching(/ needs approval$/), lines: ["rm -rf ./build", "desk"], buttons: ["Deny", "Approve"], silent: false });
  shade.press(removal, "Deny");
  expect(await hermes.result()).toMatch(/denied/i);
  expect(await shade.shows("Denied on Pixel", "rm -rf ./build")).toMatchObject({ id: removal.id, buttons: [] });
  expect(existsSync(join(hermes.work, "build"))).toBe(true);

  // Its risk is low from the text alone. One that depends on the disk is rated higher when a busy machine makes the facts late.
  const harmless = "bash -c 'echo $((6*7))'";
  shade.press(await ask(harmless), "Approve");
  expect(await hermes.result()).toContain("42");
  await shade.shows("Approved on Pixel", harmless);
  expect(phone.awake).toBe(false);

  await phone.opensFrom(await ask("bash -c 'frobnicate now'"), "Approve");
  expect(await hermes.result()).toContain("not found");
  expect(phone.page.url()).toContain("/tools/approve/");
});

test("a tap on the banner itself, a link, and a high-risk banner only open the card", async () => {
  const { host, phone } = await world();
  const source = await host.source();
  await phone.sleep();
  const { asked, banner } = await raise(phone, source, LOW);
  await phone.opensFrom(banner);
  await phone.sees(LOW, phone.sheet);
  const link = new URL(phone.page.url()).hash;
  await phone.sleep();
  await phone.launch(`?action=approve${link}.once`);
  await phone.button("Allow once").click({ trial: true });
  await phone.tap("Deny");
  await asked.ended;
  expect(asked.answers()).toEqual([{ choice: "deny" }]);

  await phone.sleep();
  source.approval(HIGH, { room: "Release" });
  expect(await phone.shade.shows("Rev needs approval", HIGH)).toMatchObject({ lines: [HIGH, "desk · Release"], buttons: ["Deny"] });
  source.ask({ kind: "sudo", text: "sudo apt install jq" });
  expect((await phone.shade.shows("Password needed by Rev")).buttons).toEqual([]);
});

test("Approve reaches an app that is open elsewhere, but not its successor after the host restarts", async () => {
  const { host, phone } = await world();
  await phone.go("settings");
  const first = await raise(phone, await host.source(), "make deploy");
  phone.shade.press(first.banner, "Approve");
  expect(await first.asked.answer).toEqual({ choice: "once" });

  await phone.sleep();
  const { asked, banner } = await raise(phone, await host.source(), MEDIUM);
  phone.held = true;
  await host.restart();
  const again = (await host.source()).approval(MEDIUM, {}, { ref: asked.ref });
  await until(async () => (await host.status()).waiting === 1);
  await phone.opensFrom(banner, "Approve");
  await phone.sees("Nothing was sent from the banner");
  await phone.sees(MEDIUM, phone.sheet);
  expect(again.answers()).toEqual([]);
});

test("a button says that it failed while the host is out of reach, and can be pressed again", async () => {
  const [service, proxy] = await Promise.all([PushService.start(), Proxy.start()]);
  const host = await Host.start("--push-origin", service.url, "--url", proxy.url);
  proxy.target = host.port;
  const phone = await Handset.alerted(service, host);
  await phone.sleep();
  const asked = (await host.source()).approval(HIGH);
  const banner = await phone.shade.shows("Rev needs approval");
  proxy.cut();
  const giveUp = await holdTimer(phone.worker, 12_000);
  phone.shade.press(banner, "Deny");
  await phone.shade.shows("Sending Deny…");
  await giveUp();
  const failed = await phone.shade.shows("Your answer was not confirmed");
  expect(failed).toMatchObject({ lines: [HIGH, "desk", "The host is out of reach."], silent: false });
  expect(phone.shade.history.map(({ title }) => title)).toEqual(["Rev needs approval", "Sending Deny…", failed.title]);
  proxy.restore();
  phone.shade.press(failed, "Deny");
  await phone.shade.shows("Denied on Pixel");
  expect(asked.answers()).toEqual([{ choice: "deny" }]);
});

test("a late tap says that the request expired, on a button and on the banner itself", async () => {
  const { host, phone } = await world();
  const source = await host.source();
  await phone.sleep();
  phone.held = true;
  const late = [HIGH, MEDIUM].map((text) => source.approval(text));
  await until(() => phone.pushed("request").length === late.length);
  await Promise.all(late.map((asked) => asked.expire()));
  for (const text of phone.pushed("request")) await phone.deliver(text);
  phone.shade.press(await phone.shade.shows("Rev needs approval", HIGH), "Deny");
  await phone.shade.shows("This request expired", HIGH);
  await phone.opensFrom(await phone.shade.shows("Rev needs approval", MEDIUM));
  await phone.sees("This request expired");
  expect(late.flatMap((asked) => asked.answers())).toEqual([]);
});
