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

/** What copying adds inside a link: invisible characters, the backslashes of a shell or of Markdown, and the marks of a quoted mail. */
const DEBRIS = /\p{Cf}|\\|\n[> ]*>/gu;
/** The mark, perhaps percent-encoded, and the data, perhaps wrapped over lines. */
const MARK_AND_DATA = /(?:#|%(?:25)?23)\s*p\s*a\s*i\s*r\s*(?:=|%(?:25)?3D)([\w\s-]*)/i;
/** The host's id and the secret take this many bytes. A relay's address may follow. */
const FIXED_SIZE = 48;
const MOST_PIECES = 64;

/** Decodes the longest run of the first pieces that is an invitation's data. Later pieces are the words that followed the link. */
function wholeData(pieces: string[]): Uint8Array {
  for (let count = Math.min(pieces.length, MOST_PIECES); count > 0; count--) {
    const text = pieces.slice(0, count).join("");
    if (text.length % 4 === 1) continue;
    const data = fromBase64(text);
    const relay = new TextDecoder().decode(data.subarray(FIXED_SIZE));
    if (data.length === FIXED_SIZE || /^http.*\/$/.test(relay)) return data;
  }
  throw new Refusal("malformed", "this invitation is cut short or damaged: copy the whole link");
}

/** Returns the address that text ends with. A mail's link checker puts its own in front, and a browser may leave out the scheme. */
function addressAtEnd(text: string): string {
  const address = /^.*(https?(?::|%3A).*)/i.exec(text.replaceAll(" ", ""))?.[1];
  if (address) return address.includes("://") ? address : (new URLSearchParams(`a=${address}`).get("a") ?? "");
  const word = text.slice(text.lastIndexOf(" ") + 1).replace(/^[^\p{L}\d]+/u, "");
  const hasScheme = /^[a-z]+:(?!\d)/i.test(word);
  if (hasScheme) return word;
  return (/^(localhost|127\.)/i.test(word) ? "http://" : "https://") + word;
}

/** Finds a link in text as people paste it: among words, quotes or punctuation, wrapped over lines, or percent-encoded. */
export function parseInvitation(pasted: string): Invitation {
  // A phone's keyboard turns two hyphens into a dash.
  const text = pasted.replace(DEBRIS, "").replace(/\s+/g, " ").replaceAll("—", "--");
  const found = MARK_AND_DATA.exec(text);
  if (!found) throw new Refusal("malformed", "this is no invitation. Run “assent pair” on the computer to get one");
  const data = wholeData((found[1] ?? "").split(" "));
  const app = parseAddress(addressAtEnd(text.slice(0, found.index)));
  const relay = data.length > FIXED_SIZE ? parseAddress(fromUtf8(data.subarray(FIXED_SIZE))) : app;
  return { app, relay, host: hex(data.subarray(0, 32)), secret: hex(data.subarray(32, FIXED_SIZE)) };
}
