// This device's Web Push address: one key and one subscription, whatever the number of hosts.
import { base64, fromBase64, hex, sum, utf8 } from "../core/bytes";
import { withDeadline } from "../core/deadline";
import type { Base64, Hash, Party, Subscription } from "../core/wire";
import { change, load } from "./store";

/** The time limit for a step of subscribing. A browser that cannot reach its push service may never finish the step. */
const BROWSER_WITHIN = 20_000;

/** Waits for a step of subscribing or unsubscribing, and throws if the browser does not finish it in time. */
export const inTime = <T>(step: Promise<T>): Promise<T> => withDeadline(step, BROWSER_WITHIN, `it did not answer within ${BROWSER_WITHIN / 1000} seconds`);

async function vapidKeys(): Promise<{ secret: Base64; point: Base64 }> {
  const kept = await load("vapid");
  if (kept) return kept;
  const pair = await crypto.subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign"]);
  const { d: secret = "" } = await crypto.subtle.exportKey("jwk", pair.privateKey);
  const point = base64(new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey)));
  return change("vapid", (first) => first ?? { secret, point });
}

const text = (key: ArrayBuffer | null): Base64 => base64(new Uint8Array(key ?? []));

/** Returns the browser's push address, subscribing first if needed. With `renew` it replaces the current address. */
export async function webAddress(registration: ServiceWorkerRegistration, renew: boolean): Promise<Subscription> {
  // The time limit is inside the lock, so that a call that hangs still releases the lock.
  return await navigator.locks.request("assent push address", () => inTime(subscribe(registration, renew)));
}

async function subscribe({ pushManager, scope }: ServiceWorkerRegistration, renew: boolean): Promise<Subscription> {
  const { secret, point } = await vapidKeys();
  let current = await pushManager.getSubscription();
  if (current && (renew || text(current.options.applicationServerKey) !== point)) {
    await current.unsubscribe();
    current = null;
  }
  current ??= await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: fromBase64(point) });
  const keys = { p256dh: text(current.getKey("p256dh")), auth: text(current.getKey("auth")) };
  return { service: "webpush", endpoint: current.endpoint, ...keys, vapid: secret, app: scope };
}

const digestOf = async (address: Subscription): Promise<Hash> => hex(await sum(utf8(address.endpoint ?? address.token ?? "")));

/** Notes that a host's relay has this address. */
export async function noteTold(host: Party, address: Subscription): Promise<void> {
  const digest = await digestOf(address);
  await change("told", (told) => ({ ...told, [host]: digest }));
}

/** Reports whether a host's relay was last given this address. If so, this is the address that the relay reports as dropped. */
export async function wasTold(host: Party, address: Subscription): Promise<boolean> {
  return (await load("told"))?.[host] === (await digestOf(address));
}
