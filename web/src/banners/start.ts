import { effect, untracked } from "@preact/signals";
import { visible } from "../state/clock";
import { browserChannel } from "./browser";
import type { Channel, ChannelEvents } from "./channel";
import { channel, keepRegistered, refresh } from "./registration";
import { followTap } from "./taps";
import { keepBadge, keepTidy } from "./tidy";
import { arrivals } from "./trial";
import { activeWorker, keepCurrent } from "./update";

const events: ChannelEvents = {
  tapped: () => void followTap().catch(console.warn),
  arrived: (id) => void (arrivals.value = [...arrivals.value, id]),
};

// A native shell has the app's files within it, and needs no worker.
async function openChannel(): Promise<Channel | undefined> {
  if ("Capacitor" in window) return (await import("../../native/bridge")).nativeChannel(events);
  if (!navigator.serviceWorker) return undefined;
  keepCurrent();
  return browserChannel(activeWorker, events);
}

/** Starts all that the page does about banners, and the offline copy of the app. */
export async function startBanners(): Promise<void> {
  const way = await openChannel();
  await refresh(way);
  channel.value = way ?? null;
  effect(() => {
    if (!visible.value) return;
    untracked(events.tapped);
    refresh(way).catch(console.warn);
  });
  keepRegistered();
  keepBadge();
  if (way) keepTidy(way);
}
