import { base64, type Bytes, fromBase64, fromHex, newID, sum, utf8 } from "../core/bytes";
import { Refusal } from "../core/refusal";
import type { Base64, Choice, Hash, ID, Party } from "../core/wire";

const ES256 = -7;
const RS256 = -257;

/** Returns what a passkey signs to allow one choice for one request: wire.PasskeyChallenge. */
export function passkeyChallenge(id: ID, digest: Hash, choice: Choice | "change" | "create"): Promise<Bytes> {
  return sum(utf8("assent/1 passkey"), fromHex(id + digest), utf8(choice));
}

// Safari before 18 has no PublicKeyCredential.toJSON.
async function ceremony(pending: Promise<Credential | null>, parts: string[]): Promise<object> {
  const credential = (await pending.catch((error: Error) => {
    const why =
      error.name === "SecurityError" ? "passkeys need an address with a name, not a number" : "the passkey was not confirmed";
    throw new Refusal("passkey", `${why}, so nothing was sent`);
  })) as PublicKeyCredential;
  const response = credential.response as unknown as Record<string, ArrayBuffer>;
  const encoded = ["clientDataJSON", ...parts].map((part) => [part, base64(new Uint8Array(response[part] as ArrayBuffer))]);
  return { id: credential.id, rawId: credential.id, type: credential.type, response: Object.fromEntries(encoded) as object };
}

/** Asks for Face ID, a fingerprint or the screen lock, and returns the assertion. */
export async function assertPasskey(credential: Base64, id: ID, digest: Hash, choice: Choice | "change"): Promise<object> {
  const publicKey: PublicKeyCredentialRequestOptions = {
    challenge: await passkeyChallenge(id, digest, choice),
    allowCredentials: [{ type: "public-key", id: fromBase64(credential) }],
    userVerification: "required",
  };
  return ceremony(navigator.credentials.get({ publicKey }), ["authenticatorData", "signature"]);
}

/** Makes a passkey for a device, and returns its attestation. */
export async function createPasskey(token: ID, device: Party, name: string): Promise<object> {
  const publicKey: PublicKeyCredentialCreationOptions = {
    challenge: await passkeyChallenge(token, device, "create"),
    rp: { name: "Assent" },
    // An authenticator overwrites a passkey that has the same user id, and the old one is needed until the host has the new.
    user: { id: fromHex(device + newID()), name, displayName: name },
    pubKeyCredParams: [ES256, RS256].map((alg) => ({ type: "public-key", alg })),
    authenticatorSelection: { userVerification: "required", residentKey: "preferred" },
  };
  return ceremony(navigator.credentials.create({ publicKey }), ["attestationObject"]);
}
