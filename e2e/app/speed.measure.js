// What people feel, for `make bench`. Each time is taken inside the page, when the element that ends it is in the document.
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { Hermes, Host, Phone, Proxy, until } from "./harness/index.js";
import { ANSWERABLE, median, report, ROUND_TRIP, slow, timePages } from "./harness/measure.js";
import { launch, ROOT } from "./harness/process.js";
import { firstScriptSize } from "./size.js";

/** Pairs a phone that has the app stored, through a proxy. Each page that it loads notes when a card is first answerable. */
async function start(prepare) {
  const proxy = await Proxy.start();
  const host = await Host.start("--url", proxy.url);
  proxy.target = host.port;
  await prepare?.(host);
  const phone = await Phone.paired(host);
  await phone.page.evaluate(() => navigator.serviceWorker.ready);
  await timePages(phone);
  await phone.page.reload();
  await phone.sees("Connected to desk");
  return { host, proxy, phone, rev: await host.source() };
}

/** Returns the time from a click on what has one selector and text until what has another is drawn. */
function timeClick(page, from, to) {
  return page.evaluate(
    async ([[selector, text], end]) => {
      const began = performance.now();
      [...document.querySelectorAll(selector)].find((element) => element.textContent.includes(text)).click();
      await window.appears(...end);
      return (await window.drawn()) - began;
    },
    [from, to],
  );
}

/** Scrolls for 120 frames, and returns the longest. */
function worstFrame(page, selector) {
  return page.evaluate(async (name) => {
    let [worst, last] = [0, await new Promise(requestAnimationFrame)];
    for (let i = 0; i < 120; i++) {
      document.querySelector(name).scrollBy(0, 200);
      const now = await new Promise(requestAnimationFrame);
      [worst, last] = [Math.max(worst, now - last), now];
    }
    return worst;
  }, selector);
}

test("size", () => report("first JavaScript, gzipped", firstScriptSize() / 1000, "KB"));

test("Hermes's prompt to its card", async () => {
  const { host, phone } = await start();
  const hermes = await Hermes.start("0.22.2", host, "-plugin", join(ROOT, "e2e/hermes/testdata/stopwatch"));
  const time = await median(15, async (i) => {
    mkdirSync(join(hermes.work, `build-${i}`));
    const shown = phone.page.evaluate((text) => window.appears(".card pre", text).then(() => Date.now()), `build-${i}`);
    hermes.order({ command: `rm -rf ./build-${i}` });
    const took = (await shown) - Number(readFileSync(join(hermes.user, "raised"), "utf8")) / 1e6;
    await phone.tap("Deny");
    await hermes.result();
    return took;
  });
  report("Hermes's prompt to its card, p50", time);
});

test("many cards", async () => {
  const { host, phone, rev } = await start();
  for (let i = 0; i < 500; i++) rev.approval(`make step-${i}`);
  await until(async () => (await host.status()).waiting === 500);
  await phone.page.reload();
  await phone.page.evaluate(() => window.answerable);
  await slow(phone);
  report("longest frame while scrolling 500 cards (4x CPU)", await worstFrame(phone.page, "html"));
});

test("tap to confirmed", async () => {
  const { proxy, phone, rev } = await start();
  for (const roundTrip of [0, ROUND_TRIP]) {
    proxy.delay = roundTrip / 2;
    const time = await median(7, async (i) => {
      const text = `make step-${roundTrip}-${i}`;
      rev.approval(text);
      await phone.button("Allow once", phone.card(text)).click({ trial: true });
      return timeClick(phone.page, [ANSWERABLE, ""], [".receipt", text]);
    });
    report(`tap to confirmed and drawn, ${roundTrip} ms round trip, p50`, time);
  }
});

test("large commands", async () => {
  const { phone, rev } = await start();
  await slow(phone);
  for (const [name, unit] of [
    ["lines", "echo 0123456789\n"],
    ["one line", "0123456789abcdef"],
    ["hidden characters", "a\u200bb\u200bc\u200bd\u200b"],
  ]) {
    for (const kib of [100, 1024]) {
      const asked = rev.approval(unit.repeat(kib * 64));
      await phone.button("Read it all").click({ trial: true });
      report(`open a command of ${kib} KiB, ${name} (4x CPU)`, await timeClick(phone.page, [ANSWERABLE, ""], [".sheet pre"]));
      if (kib === 1024) report("  longest frame while scrolling it", await worstFrame(phone.page, ".sheet-body"));
      await phone.tap("Close");
      asked.send({ close: { outcome: "withdrawn" } });
      await phone.button("Read it all").waitFor({ state: "detached" });
    }
  }
});

test("a large diff", async () => {
  const { phone, rev } = await start();
  await slow(phone);
  const lines = (word) => Array.from({ length: 2500 }, (_, i) => `  const value${i} = compute(${word}, "an argument of usual length");`).join("\n");
  rev.approval("", { subject: "edit", backend: "ssh", edits: [{ path: "big.js", replacements: [{ old: lines("before"), new: lines("after") }] }] });
  await phone.button("Read it all").click({ trial: true });
  report("open a diff of 5,000 lines (4x CPU)", await timeClick(phone.page, [ANSWERABLE, ""], [".sheet .lines .removed"]));
  report("  longest frame while scrolling it", await worstFrame(phone.page, ".sheet-body"));
});

test.for([10_000, 100_000])("a history of %i entries", async (entries) => {
  const { phone } = await start(async (host) => {
    await host.running.kill();
    const { status, err } = await launch("go", ["run", "./e2e/app/fill", host.dir, entries], { cwd: ROOT }).ended;
    if (status !== 0) throw new Error(err);
    await host.restart();
  });
  await slow(phone);
  report(
    `first page of ${entries} history entries (4x CPU)`,
    await timeClick(phone.page, [".tabs button", "History"], [".entry"]),
  );
  report("  longest frame while scrolling them", await worstFrame(phone.page, "html"));
  const search = await phone.page.getByLabel("Search").evaluate(async (input) => {
    const began = performance.now();
    input.value = "step-7-done";
    input.dispatchEvent(new Event("input"));
    return (await window.appears(".entry", "step-7-done")) - began;
  });
  report("  search for one of the oldest, with the 150 ms pause for typing", search);
});

test("sleep", async () => {
  const { proxy, phone, rev } = await start();
  proxy.delay = ROUND_TRIP / 2;
  const time = await median(5, async (i) => {
    proxy.deaden();
    rev.approval(`make step-${i}`);
    return phone.page.evaluate(async (text) => {
      const [began, clock] = [performance.now(), Date.now];
      Date.now = () => clock() + 600_000;
      document.dispatchEvent(new Event("visibilitychange"));
      return (await window.appears(".card pre", text)) - began;
    }, `step-${i}`);
  });
  report(`waking with a dead connection to a new card (${ROUND_TRIP} ms, no TLS), p50`, time);
});

test("idle traffic", async () => {
  const { proxy, phone } = await start();
  await phone.page.waitForTimeout(3000);
  proxy.traffic = [];
  await phone.page.waitForTimeout(20_000);
  report("an idle phone's traffic, both ways, above TCP and TLS", Buffer.concat(proxy.traffic).length * 3, "bytes a minute");
});
