import { onTestFinished } from "vitest";
import { freePort, Proxy, tempDir, until } from "../../app/harness/index.js";
import { launch, PATIENCE } from "../../app/harness/process.js";

/** The key under which WebDriver names an element. */
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
/** The part of the app that takes taps: the topmost sheet, or else the screen. */
const TOP = ":is(#app, .veil):not([inert])";
const LIFT = { type: "pointerUp", button: 0 };

/** A browser that Playwright cannot drive, steered through the W3C's WebDriver protocol. */
export class DrivenBrowser {
  /**
   * Starts a driver and its browser, with a throwaway home and a clean environment. Whatever the browser
   * sends beyond loopback goes to a proxy that refuses it.
   */
  static async start(program, args, capabilities, env) {
    const [port, wall, home] = [await freePort(), await Proxy.start(), tempDir()];
    wall.cut();
    // The proxy is set in the environment, because WebKitGTK 2.50 reads past the end of WebDriver's `noProxy` list and can crash.
    const proxy = { http_proxy: wall.url, https_proxy: wall.url, no_proxy: "localhost,127.0.0.1" };
    const driver = launch(program, [`--port=${port}`, ...args], { env: { PATH: process.env.PATH, HOME: home, TMPDIR: home, LANG: "C.UTF-8", ...proxy, ...env } });
    const browser = Object.assign(new this(), { url: `http://127.0.0.1:${port}` });
    await until(() => browser.command("GET", "/status").catch(() => false));
    const alwaysMatch = { ...capabilities, timeouts: { script: PATIENCE, pageLoad: PATIENCE } };
    const { sessionId } = await browser.command("POST", "/session", { capabilities: { alwaysMatch } });
    browser.url += `/session/${sessionId}`;
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") console.log(await browser.text().catch(String), driver.err);
      await browser.command("DELETE", "");
    });
    return browser;
  }

  async command(method, path, body) {
    const response = await fetch(this.url + path, { method, signal: AbortSignal.timeout(PATIENCE), headers: { "Content-Type": "application/json" }, body: body && JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }

  /** Runs a function in the page, and returns its result. */
  evaluate(script, ...args) {
    return this.command("POST", "/execute/sync", { script: `return (${script})(...arguments)`, args });
  }

  goto(url) {
    return this.command("POST", "/url", { url });
  }

  reload() {
    return this.command("POST", "/refresh", {});
  }

  text() {
    return this.evaluate(() => document.body.innerText);
  }

  sees(text) {
    return until(async () => (await this.text()).includes(text));
  }

  /** Waits for an enabled element that nothing covers, and whose text starts with these words. */
  find(selector, text = "") {
    const ready = (wanted, words) => {
      const element = [...document.querySelectorAll(wanted)].find((one) => one.textContent.trim().startsWith(words));
      if (!element || element.matches(":disabled") || document.getAnimations().some((one) => one.effect.target.contains(element))) return null;
      element.scrollIntoView({ block: "center" });
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2)) ? element : null;
    };
    return until(() => this.evaluate(ready, `${TOP} :is(${selector})`, text));
  }

  pointer(...actions) {
    return this.command("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", parameters: { pointerType: "mouse" }, actions }] });
  }

  /** Moves the pointer to a button and presses it, then does `more`. It tries again if the button moved or paused meanwhile, and so missed the event. */
  async press(name, event, ...more) {
    const listen = (button, type) => {
      delete document.body.dataset.pressed;
      button.addEventListener(type, () => button.matches(":disabled") || (document.body.dataset.pressed = "yes"), { once: true, capture: true });
    };
    await until(async () => {
      const origin = await this.find("button, a", name);
      await this.evaluate(listen, origin, event);
      await this.pointer({ type: "pointerMove", origin, x: 0, y: 0 }, { type: "pointerDown", button: 0 }, ...more);
      if (await this.evaluate(() => document.body.dataset.pressed)) return true;
      await this.command("DELETE", "/actions");
    });
  }

  tap(name) {
    return this.press(name, "click", LIFT);
  }

  /** Holds a button for as long as it asks. */
  async hold(name) {
    await this.press(name, "pointerdown");
    await this.sees("Now let go");
    await this.pointer(LIFT);
  }

  async type(selector, text) {
    const field = (await this.find(selector))[ELEMENT];
    await this.command("POST", `/element/${field}/clear`, {});
    await this.command("POST", `/element/${field}/value`, { text });
  }

  /** Pairs as a host's first device. */
  async pair(host, name) {
    await this.goto(await host.invite());
    await this.type("input[type=text]", name);
    await this.tap("Pair");
    await this.sees("Connected to desk");
  }
}
