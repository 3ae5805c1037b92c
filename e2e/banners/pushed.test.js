// A push carries its request's card, so that a tap can show it before the app has connected.
import { expect, test } from "vitest";
import { Handset, Host, Proxy, PushService, readShelf, until } from "./harness/index.js";

const stored = async (scope) => (await readShelf(scope, "pushed")) ?? [];

test("a pushed card opens with no connection, stays sealed, and counts only once the host has confirmed its answer", async () => {
  const [service, proxy] = await Promise.all([PushService.start(), Proxy.start()]);
  const host = await Host.start("--push-origin", service.url, "--url", proxy.url);
  proxy.target = host.port;
  const [phone, source] = [await Handset.alerted(service, host), await host.source()];
  await phone.page.waitForFunction(() => navigator.serviceWorker.controller);
  const raise = async (text, more) => {
    const asked = source.approval(text, more);
    const banner = await phone.shade.shows("Rev needs approval", text);
    const { id } = JSON.parse(phone.pushed("request").at(-1));
    await until(async () => (await stored(phone.worker)).some((card) => card.id === id));
    return { asked, banner, id };
  };
  const storedIDs = async () => (await stored(phone.worker)).map(({ id }) => id);

  await phone.sleep();
  proxy.cut();
  const deploy = await raise("make deploy", { cwd: "/srv/only-on-the-card" });
  const [settled, ended] = [await raise("make settled"), await raise("make ended")];
  const large = await raise("make large", { cwd: `/${"long/".repeat(300)}` });
  const kept = await phone.worker.evaluate(async () => (await globalThis.registration.getNotifications()).map(({ data }) => data));
  expect(JSON.stringify([kept, await stored(phone.worker)])).not.toContain("only-on-the-card");

  // The push of an outcome deletes its card. An iPhone gets no such push, and learns of the outcome from the host.
  await settled.asked.expire();
  await expect.poll(storedIDs).toEqual([deploy.id, ended.id, large.id]);
  phone.held = true;
  ended.asked.send({ close: { outcome: "elsewhere", detail: "denied in the terminal" } });
  await ended.asked.ended;

  await phone.opensFrom(deploy.banner);
  await phone.sees("only-on-the-card", phone.sheet);
  expect(await phone.page.getByRole("article", { includeHidden: true }).filter({ hasText: /make (large|settled)/ }).count()).toBe(0);
  await phone.tap("Allow once", phone.sheet);
  await phone.sees("Sending…", phone.sheet);
  expect([deploy.asked.answers(), await phone.text()]).toEqual([[], expect.not.stringContaining("Approved")]);

  proxy.restore();
  await phone.setHidden(false);
  await phone.sees("Approved", phone.sheet);
  expect(deploy.asked.answers()).toEqual([{ choice: "once" }]);
  await phone.tap("Done");
  await phone.sees("Denied in the terminal", phone.card("make ended"));
  await phone.card("make large").waitFor();
  await expect.poll(() => stored(phone.page)).toEqual([]);

  // The app's one connection is on its way before it has read its keys.
  await phone.page.addInitScript(() => {
    const steps = (window.steps = []);
    window.WebSocket = new window.Proxy(WebSocket, { construct: (Real, args) => (steps.push("socket"), new Real(...args)) });
    indexedDB.open = (...args) => (steps.push("storage"), IDBFactory.prototype.open.apply(indexedDB, args));
  });
  await phone.page.reload();
  await phone.sees("Connected to desk");
  const steps = await phone.page.evaluate(() => window.steps);
  expect([steps[0], steps.lastIndexOf("socket")]).toEqual(["socket", 0]);

  // A relay that pushes an old card again cannot make it outlast the host's deadline.
  await phone.sleep();
  proxy.cut();
  const short = source.approval("make short", {}, { left: 300_000 });
  const push = JSON.parse(await until(() => phone.pushed("request")[4]));
  await phone.deliver(JSON.stringify({ ...push, left: 3_600_000 }));
  await phone.shade.shows("Rev needs approval", "make short");
  await until(async () => (await storedIDs()).includes(push.id));
  await phone.context.clock.install({ time: Date.now() + 400_000 });
  await phone.launch();
  await phone.sees("The app keeps trying");
  expect(await phone.text()).not.toContain("make short");
  await phone.context.clock.fastForward(3_600_000);
  await expect.poll(() => stored(phone.page)).toEqual([]);
  expect(short.answers()).toEqual([]);
});
