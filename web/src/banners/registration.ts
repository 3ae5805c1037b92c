// Turns banners on and off, and keeps this device's push address up to date at every host's relay.
import { effect, signal, untracked } from "@preact/signals";
import type { Control, PushState, Subscription } from "../core/wire";
import { explain, Refusal } from "../core/refusal";
import type { Host } from "../state/host";
import { hosts } from "../state/hosts";
import { noteTold, wasTold } from "./address";
import type { Channel, Permission } from "./channel";
import { newQueue, type Queue } from "./queue";
import { change, loadPreferences, type Preferences } from "./store";
import { when } from "../state/when";

/** How long a relay has to reply. It is longer than the relay's own time limit for a push service. */
const RELAY_WITHIN = 15_000;
/** The least time between two automatic renewals of a dropped address, so that no fault can start a loop. */
const RENEW_EVERY = 60_000;

/** How banners reach this device. It is null if they cannot, and unset until that is known. */
export const channel = signal<Channel | null | undefined>(undefined);
export const preferences = signal<Preferences>({});
export const permission = signal<Permission>("prompt");
/** Why this device got no push address when it last asked for one. */
export const deviceFault = signal("");

/** The address that each host's relay was sent over its current connection. */
const sent = new WeakMap<Host, string>();
const queues = new WeakMap<Host, Queue>();
let renewedAt = -Infinity;

/** Reads again what the system's settings or another tab may have changed. */
export async function refresh(opened?: Channel): Promise<void> {
  [preferences.value, permission.value] = await Promise.all([loadPreferences(), opened?.permission() ?? "denied"]);
}

/** Changes preferences. */
export async function setPreferences(patch: Preferences): Promise<void> {
  preferences.value = await change("preferences", (old) => ({ ...old, ...patch }));
}

/** Asks for permission and registers with every relay, with a new address if `renew` is set. Call it directly from a tap. */
export async function turnOn(renew = false): Promise<void> {
  permission.value = (await channel.value?.ask()) ?? "denied";
  if (permission.value !== "granted") throw new Refusal("push", "banners are not allowed for Assent on this device");
  deviceFault.value = "";
  await channel.value?.address(renew).catch((error) => {
    deviceFault.value = explain(error);
    throw error;
  });
  for (const host of hosts.value) sent.delete(host);
  await setPreferences({ on: true });
  await Promise.all(hosts.value.map(sendAddress));
}

/** Turns banners off. Unsubscribing also stops the pushes of a relay that cannot be reached just now. */
export async function turnOff(): Promise<void> {
  deviceFault.value = "";
  await setPreferences({ on: false });
  // The relays forget the address in any case, so the switch does not wait for the browser.
  channel.value?.giveUp().catch(console.warn);
}

/** Sends each relay the push address, now and whenever a connection or a preference changes. */
export function keepRegistered(): void {
  effect(() => {
    void [preferences.value, permission.value];
    for (const host of hosts.value) {
      if (host.reach.value === "offline") sent.delete(host);
      else if (host.push.value) untracked(() => void sendAddress(host).catch(console.warn));
    }
  });
}

/** Runs one step at a time for a host, since its relay's replies do not say what they answer. */
export function inTurn<T>(host: Host, step: () => Promise<T>): Promise<T> {
  const queue = queues.get(host) ?? newQueue();
  queues.set(host, queue);
  return queue(step);
}

/** Sends a control message, and returns the push state that the relay replies with. */
export async function askRelay(host: Host, control: Control): Promise<PushState> {
  const before = host.push.value;
  host.link.control(control);
  const state = await when(() => host.push.value !== before && host.push.value, RELAY_WITHIN);
  if (!state) throw new Refusal("unreachable", `the relay of ${host.name.value} did not answer`);
  return state;
}

/** Sends a host's relay the current push address, or an empty one if banners are off. It does nothing if the relay is up to date. */
export function sendAddress(host: Host): Promise<void> {
  return inTurn(host, async () => {
    const state = host.push.value;
    if (!state || host.reach.value === "offline") return;
    const subscribe = await addressFor(host, state);
    const text = JSON.stringify(subscribe);
    const relayHasNone = !state.service && !state.fault;
    // An address is sent once for each connection, and again if the relay has none or reports a drop. If the
    // relay refused this address, a later report of a drop is about the previous address.
    const alreadySent = sent.get(host) === text && !relayHasNone && !state.dropped;
    if (!subscribe || (subscribe.service ? alreadySent : relayHasNone)) return;
    sent.set(host, text);
    const reply = await askRelay(host, { subscribe }).catch((error) => {
      sent.delete(host);
      throw error;
    });
    if (reply.service && !reply.dropped) await noteTold(host.id, subscribe);
  });
}

// Returns undefined after a fault that may pass, such as a start without network, so that the relay keeps the address that it has.
async function addressFor(host: Host, state: PushState): Promise<Subscription | undefined> {
  const [current, { on, remind }] = [channel.value, await loadPreferences()];
  if (!current || !on || permission.value !== "granted") return {};
  try {
    let address = await current.address(false);
    if (state.dropped && (await wasTold(host.id, address))) {
      if (performance.now() - renewedAt < RENEW_EVERY) return undefined;
      renewedAt = performance.now();
      address = await current.address(true);
    }
    deviceFault.value = "";
    return { ...address, remind };
  } catch (error) {
    deviceFault.value = explain(error);
    return undefined;
  }
}
