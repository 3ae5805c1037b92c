import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { Phone, tempDir, until } from "../../app/harness/index.js";
import { launchOptions } from "../../app/harness/phone.js";
import { PATIENCE } from "../../app/harness/process.js";
import { Shade } from "./shade.js";

// A real subscribe() needs Google, so it is the one part of the browser that is replaced.
function replacePushManager() {
  const bytes = (text) => Uint8Array.fromBase64(text, { alphabet: "base64url" }).buffer;
  const wrap = (made) =>
    made && {
      endpoint: made.endpoint,
      options: { applicationServerKey: bytes(made.serverKey) },
      getKey: (name) => bytes(made[name]),
      unsubscribe: () => globalThis.pushService("unsubscribe"),
    };
  if (!globalThis.PushManager) return;
  PushManager.prototype.getSubscription = async () => wrap(await globalThis.pushService("get"));
  PushManager.prototype.subscribe = async ({ applicationServerKey }) =>
    wrap(await globalThis.pushService("subscribe", applicationServerKey.toBase64({ alphabet: "base64url", omitPadding: true })));
}

/** A Phone with a browser of its own, whose banners are in `shade` and whose pushes come from a PushService. */
export class Handset extends Phone {
  /** The text of every push that the service passed on. While `held` is true, none reaches the browser. */
  pushes = [];
  held = false;

  /** `flags` are further flags of Chromium. */
  static async open(service, ...flags) {
    const shade = await Shade.start();
    const context = await chromium.launchPersistentContext(tempDir(), {
      ...launchOptions(),
      args: [...launchOptions().args, ...flags],
      viewport: { width: 390, height: 800 },
      reducedMotion: "reduce",
      permissions: ["notifications"],
      env: { ...process.env, DBUS_SESSION_BUS_ADDRESS: shade.bus },
    });
    context.setDefaultTimeout(PATIENCE);
    const faults = [];
    context.on("weberror", (event) => faults.push(event.error().stack));
    const phone = Object.assign(new this(), { context, shade, service, devtools: await context.newCDPSession(context.pages()[0]) });
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") console.log(await phone.text().catch(String), shade.history);
      phone.held = true;
      await context.close();
      expect(faults).toEqual([]);
    });
    await context.exposeFunction("pushService", (verb, key) => phone.manage(verb, key));
    await context.addInitScript(replacePushManager);
    phone.devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => (phone.registration = registrations[0] ?? phone.registration));
    await phone.devtools.send("ServiceWorker.enable");
    return Object.assign(phone, { page: await context.newPage() });
  }

  /** Pairs one as a host's first device, and accepts the offer of banners. */
  static async alerted(service, host) {
    const phone = await this.open(service);
    await phone.accept(await host.invite());
    await phone.tap("Turn on banners");
    await until(async () => (await host.status()).devices[0].push.service);
    return phone;
  }

  manage(verb, key) {
    if (verb === "unsubscribe") [this.address.status, this.address] = [410, undefined];
    if (verb === "subscribe") this.address ??= this.service.subscribe(key, (text) => this.receive(text));
    const { endpoint, serverKey, p256dh, auth } = this.address ?? {};
    return endpoint ? { endpoint, serverKey, p256dh, auth } : null;
  }

  receive(text) {
    this.pushes.push(text);
    if (!this.held) this.deliver(text).catch((error) => this.held || console.log(error));
  }

  /** Hands a push's text to the worker, as the browser does. */
  deliver(data) {
    const { scopeURL, registrationId } = this.registration;
    return this.devtools.send("ServiceWorker.deliverPushMessage", { origin: new URL(scopeURL).origin, registrationId, data });
  }

  /** The running worker. */
  get worker() {
    return this.context.serviceWorkers().at(-1);
  }

  /** The texts of the pushes of one event. */
  pushed(event) {
    return this.pushes.filter((text) => JSON.parse(text).event === event);
  }

  /** Returns the running worker, with the same stand-in for subscribe(), which gives it this address. */
  async workerWith({ endpoint, serverKey, p256dh, auth }) {
    const { worker } = this;
    await worker.evaluate((made) => void (globalThis.pushService = () => made), { endpoint, serverKey, p256dh, auth });
    await worker.evaluate(replacePushManager);
    return worker;
  }

  /** Closes the app and stops the worker. */
  async sleep() {
    await Promise.all(this.context.pages().slice(1).map((page) => page.close()));
    await this.devtools.send("ServiceWorker.stopAllWorkers");
  }

  /** Opens the app from its icon. */
  async launch(fragment = "") {
    this.page = await this.context.newPage();
    await this.page.goto(this.registration.scopeURL + fragment);
  }

  /** Presses a banner or its button, and waits for that to open the app. */
  async opensFrom(banner, button) {
    const opened = this.context.waitForEvent("page");
    this.shade.press(banner, button);
    this.page = await opened;
  }

  /** Whether any page of the app is open. */
  get awake() {
    return this.context.pages().length > 1;
  }
}
