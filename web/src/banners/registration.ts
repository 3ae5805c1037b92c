// Whether banners are on, and keeping every host's relay told where to push.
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

/** How long a relay has to answer: more than it gives a push service. */
const RELAY_WITHIN = 15_000;
/** How seldom a dropped address is renewed unasked, so that no fault can start a loop. */
const RENEW_EVERY = 60_000;

/** How banners reach this device. It is null if they cannot, and unset until that is known. */
export const channel = signal<Channel | null | undefined>(undefined);
export const preferences = signal<Preferences>({});
export const permission = signal<Permission>("prompt");
/** Why this device got no push address when it last asked for one. */
export const deviceFault = signal("");

/** What each host's relay was sent over its present connection. */
const sent = new WeakMap<Host, string>();
const queues = new WeakMap<Host, Queue>();
let renewed = -Infinity;

/** Reads again what the system's settings or another tab may have changed. */
export async function refresh(way?: Channel): Promise<void> {
  [preferences.value, permission.value] = await Promise.all([loadPreferences(), way?.permission() ?? "denied"]);
}

/** Changes preferences. */
export async function prefer(patch: Preferences): Promise<void> {
  preferences.value = await change("preferences", (old) => ({ ...old, ...patch }));
}

/** Asks for the system's leave and registers, with a new address if renew is set. Call it straight from a tap. */
export async function turnOn(renew = false): Promise<void> {
  permission.value = (await channel.value?.ask()) ?? "denied";
  if (permission.value !== "granted") throw new Refusal("push", "banners are not allowed for Assent on this device");
  deviceFault.value = "";
  await channel.value?.address(renew).catch((error) => {
    deviceFault.value = explain(error);
    throw error;
  });
  for (const host of hosts.value) sent.delete(host);
  await prefer({ on: true });
  await Promise.all(hosts.value.map(tell));
}

/** Turns banners off. Giving the address up also silences a relay that is out of reach just now. */
export async function turnOff(): Promise<void> {
  deviceFault.value = "";
  await prefer({ on: false });
  // The relays forget the address in any case, so the switch does not wait for the browser.
  channel.value?.giveUp().catch(console.warn);
}

/** Keeps the relays told, from now on. */
export function keepRegistered(): void {
  effect(() => {
    void [preferences.value, permission.value];
    for (const host of hosts.value) {
      if (host.reach.value === "offline") sent.delete(host);
      else if (host.push.value) untracked(() => void tell(host).catch(console.warn));
    }
  });
}

/** Runs one step at a time for a host, since its relay's replies do not say what they answer. */
export function inTurn<T>(host: Host, step: () => Promise<T>): Promise<T> {
  const queue = queues.get(host) ?? newQueue();
  queues.set(host, queue);
  return queue(step);
}

/** Sends a control, and returns the relay's next word on push. */
export async function exchange(host: Host, control: Control): Promise<PushState> {
  const before = host.push.value;
  host.link.control(control);
  const state = await when(() => host.push.value !== before && host.push.value, RELAY_WITHIN);
  if (!state) throw new Refusal("unreachable", `the relay of ${host.name.value} did not answer`);
  return state;
}

/** Gives a host's relay the address that it should have, unless it has it. */
export function tell(host: Host): Promise<void> {
  return inTurn(host, async () => {
    const state = host.push.value;
    if (!state || host.reach.value === "offline") return;
    const subscribe = await addressFor(host, state);
    const text = JSON.stringify(subscribe);
    const blank = !state.service && !state.fault;
    // If the relay refused this address, its later word that an address was dropped is about the one before.
    const answered = sent.get(host) === text && !blank && !state.dropped;
    if (!subscribe || (subscribe.service ? answered : blank)) return;
    sent.set(host, text);
    const reply = await exchange(host, { subscribe }).catch((error) => {
      sent.delete(host);
      throw error;
    });
    if (reply.service && !reply.dropped) await noteTold(host.id, subscribe);
  });
}

// A fault that passes, such as a start without network, leaves the relay with the address that it has.
async function addressFor(host: Host, state: PushState): Promise<Subscription | undefined> {
  const [way, { on, remind }] = [channel.value, await loadPreferences()];
  if (!way || !on || permission.value !== "granted") return {};
  try {
    let address = await way.address(false);
    if (state.dropped && (await wasTold(host.id, address))) {
      if (performance.now() - renewed < RENEW_EVERY) return undefined;
      renewed = performance.now();
      address = await way.address(true);
    }
    deviceFault.value = "";
    return { ...address, remind };
  } catch (error) {
    deviceFault.value = explain(error);
    return undefined;
  }
}
