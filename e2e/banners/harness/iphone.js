// No WebKit that runs here has push. So Chromium runs the app, and these functions stand in for what an iPhone does
// from iOS 18.4 on. Each rule names the file of WebKit's source that it follows.
import { until } from "../../app/harness/index.js";
import { Handset } from "./handset.js";

/** Notification.cpp: close() does nothing to a banner that is younger than this. */
const YOUNG = 30_000;

/** Runs in the worker. It fires declarative pushes all at once, and returns the banners and the badge that they leave. */
async function firePushes({ payloads, tray, badge, young }) {
  // ServiceWorkerGlobalScope.cpp: the worker knows of one declarative push at a time, the latest.
  let current;
  // NotificationPayload.cpp: a banner's data is dropped. WebPushDaemon.mm: its tag replaces nothing.
  const display = ({ title, body, tag, navigate, silent }) => tray.push({ id: crypto.randomUUID(), at: Date.now(), title, body, tag, navigate, silent });
  const { registration } = globalThis;
  registration.getNotifications = async () =>
    tray.filter(({ closed }) => !closed).map((banner) => ({ ...banner, data: null, close: () => void (banner.closed = Date.now() - banner.at >= young) }));
  if (globalThis.trayHangs) registration.getNotifications = () => new Promise(() => {});
  // ServiceWorkerRegistration.cpp: during a declarative push this only changes what will be shown, and needs `navigate`.
  registration.showNotification = async (title, options) => {
    if (!current) return void display({ title, ...options });
    if (!URL.canParse(options.navigate)) throw new TypeError("no valid address to navigate to");
    current.banner = { title, ...options };
  };
  // WorkerNavigator.cpp: during a declarative push the number is noted, and the promise is never settled.
  navigator.setAppBadge = (count) => {
    if (!current) return Promise.resolve(void (badge = count));
    current.badge = count;
    return new Promise(() => {});
  };
  const fire = async (notification) => {
    const [changes, waits] = [(current = {}), []];
    // PushEvent.idl: the event has the parsed notification and no data.
    dispatchEvent(Object.assign(new Event("push"), { data: null, notification, waitUntil: (promise) => waits.push(promise) }));
    // ServiceWorkerThread.cpp: nothing shows before waitUntil has settled. SWServer.cpp: the worker has 10 s, which
    // the tests do not hold it to, since a busy machine is slow. A worker that hangs fails by the test's own limit.
    await Promise.allSettled(waits);
    current = undefined;
    display(changes.banner ?? notification);
    badge = changes.badge ?? badge;
  };
  await Promise.all(payloads.map(fire));
  return { tray: tray.filter(({ closed }) => !closed), badge };
}

/** Runs in the page. */
function replaceTray() {
  if (!globalThis.ServiceWorkerRegistration) return;
  ServiceWorkerRegistration.prototype.getNotifications = async () =>
    (await globalThis.tray()).map((banner) => ({ ...banner, data: null, close: () => void globalThis.tray(banner.id) }));
}

/** IDBBindingUtilities.cpp: while `locked` is set, a record with a key that cannot be unwrapped reads as null, with no error. */
export function lockableKeys(locked) {
  globalThis.locked = locked;
  const { get } = Object.getOwnPropertyDescriptor(IDBRequest.prototype, "result");
  const hide = (value) => (Array.isArray(value) ? value.map(hide) : globalThis.locked && value?.identity ? null : value);
  Object.defineProperty(IDBRequest.prototype, "result", {
    get() {
      return hide(get.call(this));
    },
  });
}

/** A Handset whose pushes and banners behave as an iPhone's. Its pushes wait in `pushes` until arrive() is called. */
export class Iphone extends Handset {
  /** The banners on the screen, oldest first. */
  tray = [];
  held = true;

  static async open(service) {
    const phone = await super.open(service);
    await phone.context.exposeFunction("tray", (closing) => (phone.tray = phone.tray.filter(({ id, at }) => id !== closing || Date.now() - at < YOUNG)));
    await phone.context.addInitScript(replaceTray);
    return phone;
  }

  /** Does something that causes a push, and returns that push. */
  async nextPush(cause) {
    const seen = this.pushes.length;
    await cause();
    return JSON.parse(await until(() => this.pushes[seen]));
  }

  /** Delivers pushes in the form that push/webpush.go gives them for Apple, and returns the newest banner. */
  async arrive(...pushes) {
    const declare = (data) => {
      const tag = `${data.host}.${data.id}`;
      return { title: "The push's own words", tag, navigate: `${this.registration.scopeURL}#card=${tag}`, data };
    };
    const { tray, badge } = this;
    Object.assign(this, await this.worker.evaluate(firePushes, { payloads: pushes.map(declare), tray, badge, young: YOUNG }));
    return this.tray.at(-1);
  }

  /** Makes every banner old enough to be closed. */
  age() {
    for (const banner of this.tray) banner.at -= YOUNG;
  }

  /** Each banner's title and first line. */
  words() {
    return this.tray.map(({ title, body = "" }) => `${title}: ${body.split("\n")[0]}`);
  }

  /** A tap removes the banner and opens its address. The worker hears nothing of it. */
  async tapBanner(banner) {
    this.tray = this.tray.filter(({ id }) => id !== banner.id);
    await this.launch(new URL(banner.navigate).hash);
  }

  closePages() {
    return Promise.all(this.context.pages().slice(1).map((page) => page.close()));
  }
}
