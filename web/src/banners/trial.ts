// "Send a test" in Settings: sends a real push to this device, and names the step at which it failed.
import { signal } from "@preact/signals";
import { newID } from "../core/bytes";
import { explain, Refusal } from "../core/refusal";
import type { ID } from "../core/wire";
import type { Host } from "../state/host";
import { askRelay, inTurn, sendAddress } from "./registration";
import { deviceProblem, relayFault } from "./standing";
import { when } from "../state/when";

/** How long a push may take from the push service to this device. */
const ARRIVE_WITHIN = 25_000;
/** Longer than the limits of all the steps together. */
const TEST_WITHIN = 180_000;

/** The ids of the test pushes that have reached this device. */
export const arrivals = signal<ID[]>([]);

/** How a test went. `where` is the step that failed, if one did. */
export interface Verdict {
  where?: "this device" | "the relay" | "the host" | "the push service" | "the way to this device";
  text: string;
}

const OUTAGE_CAUSES = { device: "this device", relay: "the relay", host: "the host" } as const;

/** Returns the verdict if the host is out of reach. That overrules the error of whichever step failed because of it. */
function outOfReach(host: Host): Verdict | undefined {
  const outage = host.outage.value;
  return outage && { where: OUTAGE_CAUSES[outage.cause], text: outage.detail };
}

/** Sends a test banner from a host to this device. The test ends at once if the host is out of reach, or goes out of reach. */
export async function sendTest(host: Host): Promise<Verdict> {
  const verdict = signal<Verdict | undefined>(undefined);
  if (!outOfReach(host)) void followTest(host).then((found) => (verdict.value = found));
  return (await when(() => outOfReach(host) ?? verdict.value, TEST_WITHIN)) ?? { where: "this device", text: "The test did not finish." };
}

async function followTest(host: Host): Promise<Verdict> {
  let where: Verdict["where"] = "the relay";
  try {
    await sendAddress(host);
    if (deviceProblem()) return { where: "this device", text: deviceProblem() };
    if (!host.push.value?.service) return { where, text: relayFault(host) || "It has no push address for this device." };
    where = "the host";
    const id = newID();
    const { banner = "", error } = await host.link.call({ test: true }, id);
    if (error) throw Refusal.from(error);
    where = "the relay";
    await inTurn(host, () => askRelay(host, { test: { id, banner } }));
    return await arrival(host, id);
  } catch (error) {
    return { where, text: explain(error) };
  }
}

async function arrival(host: Host, id: ID): Promise<Verdict> {
  const fault = (): string | undefined => host.push.value?.fault;
  const arrived = (): boolean => arrivals.value.includes(id);
  await when(() => arrived() || fault(), ARRIVE_WITHIN);
  if (arrived()) return { text: "The test reached this device. If no banner showed, look at Focus or Do Not Disturb." };
  if (fault()) return { where: "the push service", text: explain(fault()) };
  return { where: "the way to this device", text: "The push service took the test, but has not passed it on. A battery saver, a VPN or a firewall can hold it up." };
}
