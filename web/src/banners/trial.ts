// Send a test: a push over the whole way, which says at which step it failed.
import { signal } from "@preact/signals";
import { newID } from "../core/bytes";
import { explain, Refusal } from "../core/refusal";
import type { ID } from "../core/wire";
import type { Host } from "../state/host";
import { exchange, inTurn, tell } from "./registration";
import { obstacle, relayFault } from "./standing";
import { when } from "../state/when";

/** How long a push has from its service to this device. */
const ARRIVE_WITHIN = 20_000;

/** The ids of the test pushes that have reached this device. */
export const arrivals = signal<ID[]>([]);

/** How a test went. `where` is the step that failed, if one did. */
export interface Verdict {
  where?: "this device" | "the relay" | "the host" | "the push service" | "the way to this device";
  text: string;
}

/** Has a host's test banner pushed to this device. */
export async function sendTest(host: Host): Promise<Verdict> {
  let where: Verdict["where"] = "the relay";
  try {
    await tell(host);
    if (obstacle()) return { where: "this device", text: obstacle() };
    if (host.reach.value === "offline") return { where, text: host.fault.value };
    if (!host.push.value?.service) return { where, text: relayFault(host) || "It has no push address for this device." };
    where = "the host";
    const id = newID();
    const { banner = "", error } = await host.link.call({ test: true }, id);
    if (error) throw Refusal.from(error);
    where = "the relay";
    const { fault } = await inTurn(host, () => exchange(host, { test: { id, banner } }));
    return fault ? { where: "the push service", text: explain(fault) } : await arrival(id);
  } catch (error) {
    return { where, text: explain(error) };
  }
}

async function arrival(id: ID): Promise<Verdict> {
  if (await when(() => arrivals.value.includes(id), ARRIVE_WITHIN)) {
    return { text: "The test reached this device. If no banner showed, look at Focus or Do Not Disturb." };
  }
  return { where: "the way to this device", text: "The push service took the test, but has not passed it on. A battery saver, a VPN or a firewall can hold it up." };
}
