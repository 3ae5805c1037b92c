import { base64, type Bytes, concat, fromBase64, fromHex, fromUtf8, sum, utf8 } from "./bytes";
import { type Envelope, header, Type } from "./envelope";
import { type Identity, type Peer, POINT_SIZE, sign, suite, verify } from "./identity";
import { VALUE_PADDING } from "./limits";
import { Refusal } from "./refusal";
import type { Banner, Base64, Hash, ID } from "./wire";

const SIGNATURE_SIZE = 64;

async function encrypt(to: CryptoKey, info: Bytes, plaintext: Bytes): Promise<Bytes> {
  const { encapsulatedSecret, ciphertext } = await suite.Seal(to, plaintext, { info });
  return concat(encapsulatedSecret, ciphertext);
}

/** Returns an envelope that holds body in JSON, which only `to` can open. */
export async function seal(from: Identity, to: Peer, type: number, id: ID, body: object): Promise<Envelope> {
  const address = { type, from: from.id, to: to.id, id };
  const h = await header(address);
  const ciphertext = await encrypt(to.seal, h, utf8(JSON.stringify(body)));
  return { ...address, sealed: concat(ciphertext, await sign(from, h, ciphertext)) };
}

/** Verifies that `from` sealed an envelope for this identity, and returns its body. */
export async function open<Body>(me: Identity, from: Peer, envelope: Envelope): Promise<Body> {
  const h = await header(envelope);
  const ciphertext = envelope.sealed.subarray(0, -SIGNATURE_SIZE);
  const signature = envelope.sealed.subarray(-SIGNATURE_SIZE);
  if (envelope.from !== from.id || envelope.to !== me.id || !(await verify(from, signature, h, ciphertext))) {
    throw new Refusal("forged", "an envelope was altered, or is not from the party that it names");
  }
  const plaintext = await suite.Open(me.open, ciphertext.slice(0, POINT_SIZE), ciphertext.subarray(POINT_SIZE), { info: h });
  return JSON.parse(fromUtf8(plaintext)) as Body;
}

/** Opens the banner that a push carries for the request or notice with this id. */
export function openBanner(me: Identity, host: Peer, id: ID, sealed: Base64): Promise<Banner> {
  return open(me, host, { type: Type.banner, from: host.id, to: me.id, id, sealed: fromBase64(sealed) });
}

/** Pads a request's values and seals them to the key that lives only in the host's memory. */
export async function sealValues(to: Base64, id: ID, digest: Hash, values: Record<string, string>): Promise<Base64> {
  const text = utf8(JSON.stringify(values));
  const padded = new Uint8Array(Math.ceil(text.length / VALUE_PADDING) * VALUE_PADDING).fill(" ".charCodeAt(0));
  padded.set(text);
  const info = await sum(utf8("assent/1 values"), fromHex(id + digest));
  return base64(await encrypt(await suite.DeserializePublicKey(fromBase64(to)), info, padded));
}
