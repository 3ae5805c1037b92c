// Why a host is out of reach, in words. Every screen takes its message from here.
import type { PairedHost } from "../core/hosts";
import { explain, type Refusal } from "../core/refusal";

/** What keeps this device from a host. */
export interface Outage {
  /** "host" covers an embedded relay, since that is part of the host. */
  cause: "device" | "relay" | "host";
  /** A few words for a status line, without a full stop. */
  title: string;
  /** Whole sentences that name the cause, and the remedy if there is one. */
  detail: string;
}

/** The outage of a device that has no network. */
export const OFFLINE: Outage = {
  cause: "device",
  title: "This device is offline",
  detail: "This device is offline. Check its connection.",
};

/** Explains why a host is out of reach. `lost` is why the connection to its relay failed, and is unset if the relay answers. */
export function outageOf(name: string, { relay, embedded }: PairedHost, lost?: Refusal): Outage {
  const host = (detail: string): Outage => ({ cause: "host", title: `${name} is out of reach`, detail });
  if (!lost) return host(`${name} may be asleep, or Assent may not be running there.`);
  if (lost.code === "unknown_host") {
    return host(`${name} was reset, or has left this address. Pair again with “assent pair”, or forget it in Settings › Connection.`);
  }
  const silent = lost.code === "unreachable" || lost.code === "silent";
  if (silent && embedded) return host(`Assent is stopped on ${name}, or that computer is asleep or cannot be reached from here.`);
  const detail = silent ? `The relay at ${new URL(relay).host} does not answer.` : explain(lost);
  return { cause: "relay", title: `The relay of ${name} is out of reach`, detail };
}
