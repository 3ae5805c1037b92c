// From a tap on a banner, or on the icon, to a card that can be answered: slow, far, and over TLS.
// To compare two versions, run it again with ASSENT_TEST_BINARY set to the other one.
import { test } from "vitest";
import { Handset, Host, Proxy, PushService, readShelf, until } from "../banners/harness/index.js";
import { median, report, ROUND_TRIP, slow, timePages } from "./harness/measure.js";
import { tlsInFrontOf } from "./harness/tls.js";

const RUNS = 7;

test("cold starts", { timeout: 600_000 }, async () => {
  const [service, proxy] = await Promise.all([PushService.start(), Proxy.start()]);
  const app = proxy.url.replace("http", "https");
  const host = await Host.start("--push-origin", service.url, "--url", app);
  proxy.target = await tlsInFrontOf(host.port);
  const phone = await Handset.open(service, "--ignore-certificate-errors");
  await phone.accept(await host.invite());
  await phone.page.getByRole("button", { name: /^Turn on/ }).click();
  await until(async () => (await host.status()).devices[0].push.service);
  await timePages(phone);
  const rev = await host.source();
  proxy.delay = ROUND_TRIP / 2;

  // The app starts in a new page, with its worker stopped and no connection open.
  const coldStart = async (fragment = "") => {
    await phone.sleep();
    phone.page = await phone.context.newPage();
    await slow(phone);
    proxy.cut();
    proxy.restore();
    await phone.page.goto(app + fragment, { waitUntil: "commit" });
    const time = await phone.page.evaluate(() => window.answerable.then(window.drawn));
    await phone.sees("Connected to desk");
    return time;
  };
  const afterBanner = (start) => async (run) => {
    await phone.sleep();
    const text = `make ${start.name}-${run}`;
    const asked = rev.approval(text, { cwd: "/srv/shop", choices: ["once", "session", "always", "deny"], covers: ["script execution"] });
    await phone.shade.shows("Rev needs approval", text);
    const push = JSON.parse(phone.pushed("request").at(-1));
    await until(async () => (await readShelf(phone.worker, "known"))?.some(({ id }) => id === push.id));
    const time = await start(push);
    asked.send({ close: { outcome: "withdrawn" } });
    await asked.ended;
    return time;
  };
  // An iPhone opens the banner's address. The sheet covers the list, so only its own buttons count.
  const banner = async ({ host: id, id: request }) => {
    await coldStart(`#card=${id}.${request}`);
    return phone.page.evaluate(() => window.sheetAnswerable);
  };
  const icon = () => coldStart();
  await phone.context.addInitScript(() => (window.sheetAnswerable = window.appears(".sheet .dock fieldset:enabled .primary").then(window.drawn)));

  const conditions = `(4x CPU, ${ROUND_TRIP} ms, TLS), p50`;
  report(`tap on a banner to an answerable card ${conditions}`, await median(RUNS, afterBanner(banner)));
  report(`icon to an answerable card that had a banner ${conditions}`, await median(RUNS, afterBanner(icon)));

  await phone.sleep();
  phone.held = true;
  let raised = 0;
  for (const cards of [1, 500]) {
    while (raised < cards) rev.approval(`make step-${raised++}`);
    await until(async () => (await host.status()).waiting === cards);
    report(`icon to an answerable card, ${cards} waiting, no banner ${conditions}`, await median(RUNS, icon));
  }
});
