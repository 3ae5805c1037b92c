// A push's whole way: a real host, a stand-in for the push service, a real Chromium, and the desktop's notification area.
import { Host } from "../../app/harness/index.js";
import { Handset } from "./handset.js";
import { PushService } from "./service.js";

export * from "../../app/harness/index.js";
export { Handset, PushService };

/** Starts a host with these further flags, and a phone that has turned banners on. */
export async function world(...args) {
  const service = await PushService.start();
  const host = await Host.start("--push-origin", service.url, ...args);
  return { service, host, phone: await Handset.alerted(service, host) };
}

/** Returns what the app has stored about banners under a name, as a page or a worker reads it. */
export function readShelf(scope, name) {
  return scope.evaluate(async (key) => {
    const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await done(indexedDB.open("assent-alerts"));
    const value = await done(database.transaction("shelf").objectStore("shelf").get(key));
    database.close();
    return value;
  }, `1/${name}`);
}

/** Takes over the next timer of this length (or the nth) in a page or a worker, and returns what makes it run out. */
export async function holdTimer(scope, length, nth = 1) {
  await scope.evaluate(([wanted, turn]) => {
    const real = setTimeout;
    globalThis.heldTimer = new Promise((hold) => {
      globalThis.setTimeout = (run, ms, ...rest) => {
        if (ms !== wanted || --turn > 0) return real(run, ms, ...rest);
        globalThis.setTimeout = real;
        hold(run);
      };
    });
  }, [length, nth]);
  return () => scope.evaluate(async () => void (await globalThis.heldTimer)());
}
