import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { PATIENCE } from "./process.js";

let browser;
afterAll(async () => (await browser)?.close());

/** Returns the options that every Chromium of the tests is launched with. */
export function launchOptions() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((dir) => join(dir, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH: `make test` installs it");
  return { executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: PATIENCE };
}

/** The user agent of Safari on an iPhone. */
export const IPHONE =
  "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1";
const SCREEN = {
  viewport: { width: 390, height: 800 },
  hasTouch: true,
  isMobile: true,
  reducedMotion: "reduce",
  locale: "en-GB",
};

// On a machine with only loopback a browser always calls itself offline, so the tests give that word themselves.
function networkSwitch() {
  Object.defineProperty(navigator, "onLine", { get: () => window.name !== "offline" });
}

/** A phone-sized browser with storage of its own. Its test fails on any uncaught error or breach of the content policy. */
export class Phone {
  /** `options` are those of a Playwright context. */
  static async open(options) {
    const context = await (await (browser ??= chromium.launch(launchOptions()))).newContext({ ...SCREEN, ...options });
    context.setDefaultTimeout(PATIENCE);
    await context.addInitScript(networkSwitch);
    const faults = [];
    context.on("weberror", (event) => faults.push(event.error().stack));
    context.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    const phone = Object.assign(new Phone(), { context, page: await context.newPage() });
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") console.log(await phone.text().catch(String));
      await context.close();
      expect(faults).toEqual([]);
    });
    return phone;
  }

  /** Opens one and pairs it. Every device but a host's first needs an `owner` to let it in. */
  static async paired(host, { name, access, owner, ...options } = {}) {
    const phone = await Phone.open(options);
    await phone.accept(await host.invite(access), name);
    await owner?.tap("Let it join");
    await phone.sees(/^Connected to/);
    return phone;
  }

  /** Opens an invitation's link, and asks to be paired. */
  async accept(link, name = "Pixel") {
    await this.page.goto(link);
    await this.page.getByLabel("Device name").fill(name);
    await this.tap("Pair");
  }

  /** Pastes the invitation of a further host. */
  async paste(link) {
    await this.go("pair");
    await this.page.getByLabel("Or paste the link").fill(link);
    await this.tap("Continue");
  }

  go(route) {
    return this.page.evaluate((hash) => void (location.hash = hash), route);
  }

  /** Opens a page of the first host's settings. */
  async settings(name) {
    await this.tap("Settings", this.page.getByRole("navigation"));
    await this.page.getByRole("link", { name }).first().click();
    await this.page.getByRole("heading", { name, level: 1 }).waitFor();
  }

  /** The part of the app that takes taps: the topmost sheet, or else the screen. */
  get top() {
    return this.page.locator("#app:not([inert]), .veil:not([inert])");
  }

  /** The topmost sheet. */
  get sheet() {
    return this.page.locator(".veil:not([inert])").getByRole("dialog");
  }

  /** The card, or the receipt of one, that holds this text. */
  card(text) {
    return this.top.getByRole("article").filter({ hasText: text });
  }

  button(name, within = this.top) {
    return within.getByRole("button", { name, exact: true });
  }

  /**
   * A click keeps to the first button that it finds, and fails if a sheet then covers that. So where a
   * sheet is on its way and the screen has a button of the same name, pass `phone.sheet` as `within`.
   */
  tap(name, within) {
    return this.button(name, within).click();
  }

  /** Taps Always on a card, and confirms it. */
  async always(card) {
    await this.tap("Always", card);
    await this.tap("Always allow");
  }

  /** Holds a finger on a button for as long as it asks. */
  async hold(name, within = this.top) {
    await this.button(name, within).click({ trial: true });
    const { x, y, width, height } = await this.button(name, within).boundingBox();
    const devtools = await this.context.newCDPSession(this.page);
    await devtools.send("Input.dispatchTouchEvent", {
      type: "touchStart",
      touchPoints: [{ x: x + width / 2, y: y + height / 2 }],
    });
    await this.sees("Now let go", within);
    await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  /** The names of the buttons that can be seen in a card. */
  buttons(card) {
    return card.getByRole("button").allInnerTexts();
  }

  sees(text, within = this.page) {
    return within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  text() {
    return this.page.locator("body").innerText({ timeout: 5000 });
  }

  /** Makes the page believe that it has left the screen, or come back. */
  setHidden(hidden) {
    return this.page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  }

  /** Takes the phone's network away, or gives it back. That lasts over a reload. */
  async setOffline(offline) {
    await this.context.setOffline(offline);
    await this.page.evaluate((word) => void dispatchEvent(new Event((window.name = word))), offline ? "offline" : "online");
  }

  /** Gives it a passkey store, and returns the DevTools session and id that steer it. */
  async addAuthenticator() {
    const devtools = await this.context.newCDPSession(this.page);
    await devtools.send("WebAuthn.enable");
    const options = {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    };
    return { devtools, ...(await devtools.send("WebAuthn.addVirtualAuthenticator", { options })) };
  }

  /** Returns axe-core's serious and critical findings on the present screen. */
  async findings(options = {}) {
    if (!(await this.page.evaluate(() => "axe" in window))) await this.page.evaluate(axe.source);
    const { violations } = await this.page.evaluate(
      (more) => window.axe.run({ resultTypes: ["violations"], preload: false, ...more }),
      options,
    );
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    return grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`));
  }
}
