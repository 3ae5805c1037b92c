import { computed, signal } from "@preact/signals";
import { dropPushed } from "../banners/pushed";
import { forgetHost, loadHosts, type PairedHost } from "../core/hosts";
import { Host } from "./host";
import { watchNetwork } from "./network";
import { setPairingNotice } from "./notices";

/** How long a cancelled pairing is kept for a host that cannot be told of it: as long as the host remembers an invitation. */
const CANCEL_WITHIN = 3_600_000;

const all = signal<Host[]>([]);
const unreadableHosts = signal<string[]>([]);

/** The hosts that have admitted this device, oldest first. */
export const hosts = computed(() => all.value.filter((host) => !host.record.value.joining));
/** The host that this device waits to join, if any. */
export const joining = computed(() => all.value.find((host) => host.record.value.joining && !host.record.value.joining.cancel));
/** Why the last attempt to pair failed. */
export const pairingFault = signal("");
/** Whether a stored host cannot be started, because the browser does not give its keys. */
export const keysUnreadable = computed(() => unreadableHosts.value.some((id) => !findHost(id)));
/** How many requests wait, on all hosts. */
export const waiting = computed(
  () => hosts.value.flatMap((host) => host.deck.cards.value).filter((card) => card.waiting.value).length,
);

/** Returns the host with this id. */
export const findHost = (id?: string): Host | undefined => all.value.find((host) => host.id === id);

/** Starts a stored host, in place of any with its id. */
export function startHost(record: PairedHost): void {
  stop(findHost(record.id));
  const host: Host = new Host(record, (why) => {
    const { joining } = host.record.value;
    if (joining && !joining.cancel) pairingFault.value = why;
    if (!joining && !host.leaving) setPairingNotice(host.name.value, why);
    void removeHost(host);
  });
  all.value = [...all.value, host].sort((a, b) => a.record.value.added - b.record.value.added);
  if (record.joining?.cancel && Date.now() - record.added > CANCEL_WITHIN) void removeHost(host);
}

function stop(host?: Host): void {
  host?.close();
  all.value = all.value.filter((other) => other !== host);
}

/** Forgets a host, and deletes this device's keys for it. */
export async function removeHost(host: Host): Promise<void> {
  host.close();
  await forgetHost(host.record.value);
  dropPushed(host.id).catch(console.warn);
  stop(host);
  unreadableHosts.value = unreadableHosts.value.filter((id) => id !== host.id);
}

/** Starts and stops hosts to match the store, which another tab may have changed. */
export async function syncHosts(): Promise<void> {
  const before = all.value;
  const { hosts: records, unreadable } = await loadHosts();
  unreadableHosts.value = unreadable;
  for (const host of before) {
    // A host that runs has its keys in memory.
    if (unreadable.includes(host.id)) continue;
    if (!records.some((record) => record.identity.id === host.record.value.identity.id)) stop(host);
  }
  for (const record of records) {
    const host = findHost(record.id);
    if (!host) startHost(record);
    else await host.move(record.relay);
  }
}

/** Reconnects at once whenever the app comes back or the network does. */
export function watchForWake(): void {
  const wake = (): void => {
    if (document.hidden) return;
    for (const host of all.value) host.wake();
    syncHosts().catch(console.warn);
  };
  document.addEventListener("visibilitychange", wake);
  // On another network the old connection is dead, however lately it spoke.
  watchNetwork(() => all.value.forEach((host) => host.link.connect()));
}
