import { type Bytes, concat, fromHex, hex, sum, utf8 } from "./bytes";
import { Refusal } from "./refusal";
import type { ID, Party } from "./wire";

/** The first byte of every WebSocket message. */
export const Type = {
  request: 1,
  answer: 2,
  outcome: 3,
  banner: 4,
  call: 5,
  reply: 6,
  notice: 7,
  join: 8,
  requests: 9,
  outcomes: 10,
  control: 0x80,
  ping: 0x81,
  seen: 0x82,
} as const;

/** What binds a sealed body to its place. */
export interface Address {
  type: number;
  from: Party;
  to: Party;
  id: ID;
}

/** All that a relay sees of a message, less what only the relay needs. */
export interface Envelope extends Address {
  /** The HPKE ciphertext, then the signature. */
  sealed: Bytes;
}

// The layout: type (1), from (32), to (32), id (16), left (4), and the lengths of extra (2) and hint (1).
const HEADER_SIZE = 88;

const addressBytes = (a: Address): Bytes => concat([a.type], fromHex(a.from + a.to + a.id));

/** Returns the hash that a body is sealed and signed under. */
export const header = (address: Address): Promise<Bytes> => sum(utf8("assent/1"), addressBytes(address));

/** Returns an envelope as a WebSocket message. */
export function encodeEnvelope(envelope: Envelope, extra: Bytes = new Uint8Array()): Bytes {
  return concat(addressBytes(envelope), [0, 0, 0, 0, extra.length >> 8, extra.length, 0], extra, envelope.sealed);
}

/** Reads a WebSocket message. */
export function parseEnvelope(frame: Bytes): Envelope {
  if (frame.length < HEADER_SIZE) throw new Refusal("malformed", `an envelope of ${frame.length} bytes is too short`);
  const view = new DataView(frame.buffer, frame.byteOffset);
  return {
    type: view.getUint8(0),
    from: hex(frame.subarray(1, 33)),
    to: hex(frame.subarray(33, 65)),
    id: hex(frame.subarray(65, 81)),
    sealed: frame.subarray(HEADER_SIZE + view.getUint16(85) + view.getUint8(87)),
  };
}
