// Corrects the badge and the banners from the hosts' lists, which are more reliable than pushes.
import { effect, untracked } from "@preact/signals";
import { visible } from "../state/clock";
import type { Host } from "../state/host";
import { hosts } from "../state/hosts";
import { setBadge } from "./badge";
import type { Channel } from "./channel";

/** Keeps the icon's badge at the number of waiting cards. For a host that has not sent its list yet, the last pushed number counts. */
export function keepBadge(): void {
  effect(() => {
    const counts = hosts.value.map(({ id, deck }) => ({ id, n: deck.listed.value ? deck.cards.value.filter((card) => card.waiting.value).length : undefined }));
    setBadge((pushed) => Object.fromEntries(counts.map(({ id, n }) => [id, n ?? pushed[id] ?? 0]))).catch(console.warn);
  });
}

/** Closes the banners of requests that have ended, whenever a list or an outcome arrives while the app is on the screen. */
export function keepTidy(channel: Channel): void {
  effect(() => {
    for (const host of hosts.value) {
      void host.news.value;
      if (host.complete.value && visible.peek()) untracked(() => void tidy(channel, host).catch(console.warn));
    }
  });
}

async function tidy(channel: Channel, host: Host): Promise<void> {
  for (const { subject, stage, close } of await channel.delivered()) {
    if (subject?.host !== host.id || stage === "missed" || !host.complete.value) continue;
    const waits = host.deck.cards.value.some(({ request }) => request.id === subject.id || request.key === subject.key);
    if (!waits) await close();
  }
}
