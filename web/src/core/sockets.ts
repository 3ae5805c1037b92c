// Opening a connection takes three round trips, and none of them needs this device's keys. So the page opens its
// sockets as its very first step, and they connect while the rest of the app starts and the keys are read.
import type { Base64, ID, Party } from "./wire";

/** How long an early socket waits to be taken. Its host may have been forgotten in another tab. */
const TAKE_WITHIN = 5000;

/** A sealed call that goes with a socket's upgrade, so that its reply needs no further round trip. */
export interface EarlyCall {
  id: ID;
  frame: Base64;
}

/** What the page needs in order to connect before it has read its keys. */
export interface EarlySocket {
  address: string;
  call?: EarlyCall;
}

/** A socket, and the messages that it received before anyone listened. */
export interface Opened {
  socket: WebSocket;
  received: ArrayBuffer[];
  earlyCall?: ID;
}

// The page's first script and the app each have a copy of this module, and share the sockets through the global object.
const early = ((globalThis as { earlySockets?: Map<string, Opened> }).earlySockets ??= new Map<string, Opened>());

/** The early sockets are kept in localStorage, because that can be read without waiting. */
const STORAGE_KEY = "assent/1/sockets";

/** Returns the sockets to open at this start. It throws if the browser refuses storage. */
export const loadEarlySockets = (): EarlySocket[] => JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]") as EarlySocket[];

/** Stores the sockets to open at the next start. It throws if the browser refuses storage. */
export function saveEarlySockets(sockets: EarlySocket[]): void {
  if (sockets.length > 0) localStorage.setItem(STORAGE_KEY, JSON.stringify(sockets));
  else localStorage.removeItem(STORAGE_KEY);
}

/** Returns the address of the socket that leads to a host. */
export const socketAddress = ({ relay, id }: { relay: string; id: Party }): string => `${relay.replace(/^http/, "ws")}ws?host=${id}`;

function open({ address, call }: EarlySocket): Opened {
  // The list of subprotocols is the only header of an upgrade that a page can set.
  const opened: Opened = { socket: new WebSocket(address, call && ["assent", call.frame]), received: [], earlyCall: call?.id };
  opened.socket.binaryType = "arraybuffer";
  opened.socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => opened.received.push(data);
  return opened;
}

/** Returns the early socket to an address if there is one that has not failed, and otherwise a new one. */
export function takeSocket(address: string): Opened {
  const opened = early.get(address);
  early.delete(address);
  return opened && opened.socket.readyState <= WebSocket.OPEN ? opened : open({ address });
}

/** Opens sockets for takeSocket() to find. */
export function openEarly(sockets: EarlySocket[]): void {
  for (const socket of sockets) early.set(socket.address, open(socket));
  setTimeout(() => {
    for (const { socket } of early.values()) socket.close();
    early.clear();
  }, TAKE_WITHIN);
}
