import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../app/harness/process.js";
import { Host, Phone } from "./harness/index.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/** Serves the built app below /apps/assent/. Raising `version` makes it a new build, and `down` cuts every request. */
async function staticSite() {
  const site = { version: 1, down: false };
  const server = createServer(async (request, response) => {
    if (site.down) return response.destroy();
    const name = request.url.replace("/apps/assent/", "") || "index.html";
    let body = await readFile(join(ROOT, "web/dist/app", name)).catch(() => undefined);
    if (name === "index.html") body = String(body).replace("<body", `<body data-version="${site.version}"`);
    if (name === "sw.js") body = String(body).replaceAll(/(?<=["`])[0-9a-f]{16}(?=["`])/g, `build-${site.version}`);
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" }).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => (server.closeAllConnections(), void server.close()));
  return Object.assign(site, { url: `http://localhost:${server.address().port}/apps/assent/` });
}

test("the app starts without its server, and takes a new version only once a typed password is safe", async () => {
  const [host, site, phone] = await Promise.all([Host.start(), staticSite(), Phone.open()]);
  const { page } = phone;
  await page.goto(site.url);
  await phone.paste(await host.invite());
  await phone.tap("Pair");
  await phone.sees(/^Connected to/);
  await page.waitForFunction(() => navigator.serviceWorker.controller);

  site.down = true;
  await page.goto(`${site.url}index.html?from=icon`);
  await phone.settings("Banners");
  await phone.go("");

  const asked = (await host.source()).ask({ kind: "sudo", text: "sudo apt install jq" });
  await phone.card("apt install").getByRole("button", { name: /password/i }).click();
  const field = page.locator("input[type=password]");
  await field.fill("half typ");
  await page.evaluate(() => navigator.serviceWorker.addEventListener("controllerchange", () => (window.replaced = true)));
  Object.assign(site, { down: false, version: 2 });
  await phone.setHidden(true);
  await phone.setHidden(false);
  await page.waitForFunction(() => window.replaced);
  await field.pressSequentially("ed");
  await field.press("Enter");
  expect((await asked.answer).values).toEqual({ value: "half typed" });
  await page.locator("body[data-version='2']").waitFor();
  await phone.sees(/^Connected to/);
});
