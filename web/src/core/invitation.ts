import { fromBase64, fromUtf8, hex } from "./bytes";
import { Refusal } from "./refusal";
import type { ID, Party } from "./wire";

/** Starts an invitation in a link. A fragment reaches no server. */
export const INVITATION_MARK = "#pair=";

/** Lets one device ask to join a host. */
export interface Invitation {
  app: string;
  relay: string;
  host: Party;
  secret: ID;
}

function urlOf(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

/** Returns the plain form of a relay's address, with its final slash. Plain HTTP is for loopback only. */
export function parseAddress(text: string): string {
  const address = urlOf(text);
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.search) {
    throw new Refusal("malformed", "this link does not hold a web address: copy the whole link");
  }
  if (address.protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(address.hostname)) {
    throw new Refusal("malformed", `${address.origin} is plain HTTP, where a browser has no encryption: use https:// instead`);
  }
  return address.origin + address.pathname.replace(/\/*$/, "/");
}

/** Reads a link, also one that was wrapped over lines or pasted in quotes or angle brackets. */
export function parseInvitation(link: string): Invitation {
  const [start = "", text] = link
    .replace(/\s+/g, "")
    .replace(/^["'<>]+|["'<>]+$/g, "")
    .split(INVITATION_MARK);
  if (text === undefined) throw new Refusal("malformed", "this is no invitation. Run “assent pair” on the computer to get one");
  const whole = /^[\w-]{64,}$/.test(text) && text.length % 4 !== 1;
  if (!whole) throw new Refusal("malformed", "this invitation is cut short or damaged: copy the whole link");
  const data = fromBase64(text);
  const app = parseAddress(start);
  const relay = data.length > 48 ? parseAddress(fromUtf8(data.subarray(48))) : app;
  return { app, relay, host: hex(data.subarray(0, 32)), secret: hex(data.subarray(32, 48)) };
}
