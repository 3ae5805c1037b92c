import { Refusal } from "../core/refusal";
import { webAddress } from "./address";
import type { Channel, ChannelEvents, Permission } from "./channel";
import { INTENT_LEFT } from "./intent";
import { shownBy } from "./shown";

const plain = (permission: NotificationPermission): Permission => (permission === "default" ? "prompt" : permission);

/** Returns Web Push as a channel, if this browser has it. `worker` resolves once the service worker is active. */
export function browserChannel(worker: () => Promise<ServiceWorkerRegistration>, events: ChannelEvents): Channel | undefined {
  if (!("PushManager" in window && "Notification" in window)) return undefined;
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<string>) => (data === INTENT_LEFT ? events.tapped() : events.arrived(data));
  return {
    opens: true,
    permission: () => Promise.resolve(plain(Notification.permission)),
    ask: async () => plain(await Notification.requestPermission()),
    address: async (renew) =>
      webAddress(await worker(), renew).catch((error: Error) => {
        throw new Refusal("push", `the browser got no address from its push service (${error.message}). Private windows have none, and Brave needs its push setting turned on`);
      }),
    giveUp: async () => void (await (await (await worker()).pushManager.getSubscription())?.unsubscribe()),
    delivered: async () => (await (await worker()).getNotifications()).map((shown) => ({ ...shownBy(shown), close: () => shown.close() })),
  };
}
