import { Refusal } from "../core/refusal";
import { deviceOffline } from "../state/network";
import { OFFLINE } from "../state/outage";
import { inTime, webAddress } from "./address";
import type { Channel, ChannelEvents, Delivered, Permission } from "./channel";
import { INTENT_LEFT } from "./intent";
import { shownBy } from "./shown";

/** Safari ignores close() on a banner that is younger than 30 s. */
const SAFARI_CLOSES_AFTER = 31_000;

const permissionOf = (permission: NotificationPermission): Permission => (permission === "default" ? "prompt" : permission);

function noAddress(error: Error): never {
  if (deviceOffline.value) throw new Refusal("push", OFFLINE.detail);
  const late = error instanceof Refusal && error.code === "timeout";
  const hint = late ? "A VPN or a firewall may block that service" : "Private windows have none, and Brave needs its push setting turned on";
  throw new Refusal("push", `the browser got no address from its push service (${error.message}). ${hint}`);
}

function delivered(notification: Notification): Delivered {
  const close = (): void => {
    notification.close();
    // A banner without data is Safari's. In other browsers a second close() could hit a later banner with the same tag.
    if (!notification.data) setTimeout(() => notification.close(), SAFARI_CLOSES_AFTER);
  };
  return { ...shownBy(notification), close };
}

/** Returns Web Push as a channel, if this browser has it. `worker` resolves once the service worker is active. */
export function browserChannel(worker: () => Promise<ServiceWorkerRegistration>, events: ChannelEvents): Channel | undefined {
  if (!("PushManager" in window && "Notification" in window)) return undefined;
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<string>) => (data === INTENT_LEFT ? events.tapped() : events.arrived(data));
  const unsubscribe = async (): Promise<unknown> => (await (await worker()).pushManager.getSubscription())?.unsubscribe();
  return {
    opens: true,
    permission: () => Promise.resolve(permissionOf(Notification.permission)),
    // Safari answers "denied" to a request that does not directly follow a tap, even if permission has been granted.
    ask: async () => (Notification.permission === "granted" ? "granted" : permissionOf(await Notification.requestPermission())),
    address: (renew) => inTime(worker()).then((registration) => webAddress(registration, renew)).catch(noAddress),
    giveUp: async () => void (await inTime(unsubscribe())),
    delivered: async () => (await (await worker()).getNotifications()).map(delivered),
  };
}
