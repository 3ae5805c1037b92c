// Holds the app to the same vectors as the Go package pairing.
import { describe, expect, test } from "vitest";
import pasted from "../../../pairing/testdata/pasted.json";
import vectors from "../../../pairing/testdata/vectors.json";
import { readCard } from "../state/card";
import { passkeyChallenge } from "../state/passkey";
import { signAnswer } from "./answer";
import { base64, fromBase64, fromHex, fromUtf8, hex } from "./bytes";
import { helloText } from "./connection";
import { encodeEnvelope, header, parseEnvelope, Type } from "./envelope";
import { newIdentity, newPeer, partyCode, suite, verify } from "./identity";
import { parseInvitation } from "./invitation";
import { open, openBanner, seal, sealValues } from "./seal";
import { visible } from "./text";

async function identityOf({ secret, keys, id }) {
  const [scalars, points] = [fromBase64(secret), fromBase64(keys)];
  const jwk = {
    kty: "EC",
    crv: "P-256",
    d: base64(scalars.slice(32)),
    x: base64(points.slice(66, 98)),
    y: base64(points.slice(98)),
  };
  const sign = await crypto.subtle.importKey("jwk", jwk, { name: "ECDSA", namedCurve: "P-256" }, false, ["sign"]);
  const pair = { privateKey: await suite.DeserializePrivateKey(scalars.slice(0, 32)), publicKey: (await newPeer(keys)).seal };
  return { id, keys, sign, open: pair };
}

const [host, device] = await Promise.all([vectors.Host, vectors.Device].map(identityOf));
const [hostPeer, devicePeer] = await Promise.all([host.keys, device.keys].map(newPeer));
const envelopeOf = ({ frame }) => parseEnvelope(fromBase64(frame));

async function openValues(sealed) {
  const bytes = fromBase64(sealed);
  const key = await suite.DeserializePrivateKey(fromBase64(vectors.ValueSecret), true);
  return suite.Open(key, bytes.slice(0, 65), bytes.slice(65), { info: fromHex(vectors.ValuesInfo) });
}

describe("what Go sealed", () => {
  test("has the same ids and codes", () => {
    expect([hostPeer.id, partyCode(hostPeer.id), devicePeer.id]).toEqual([vectors.Host.id, vectors.Host.code, vectors.Device.id]);
  });

  test.each(vectors.ToDevice)("opens: $name", async (vector) => {
    const envelope = envelopeOf(vector);
    expect(hex(await header(envelope))).toBe(vector.header);
    expect(await open(device, hostPeer, envelope)).toEqual(vector.body);
    expect((await readCard(vector.body)).digest).toBe(vectors.Digest);
    const frame = fromBase64(vector.frame);
    const extra = frame.slice(88, 88 + new DataView(frame.buffer).getUint16(85));
    expect(await openBanner(device, hostPeer, envelope.id, base64(extra))).toEqual(vector.banner);
  });

  test.each(vectors.Forged)("does not open with an $name", async (vector) => {
    await expect(open(device, hostPeer, envelopeOf(vector))).rejects.toMatchObject({ code: "forged" });
  });

  test("does not open as another party's, or for another device", async () => {
    const stranger = await newIdentity();
    const envelope = envelopeOf(vectors.ToDevice[0]);
    await expect(open(device, await newPeer(stranger.keys), envelope)).rejects.toMatchObject({ code: "forged" });
    await expect(open(stranger, hostPeer, envelope)).rejects.toMatchObject({ code: "forged" });
  });
});

describe("what the app seals", () => {
  test.each(vectors.ToHost)("is laid out as Go's: $name", async (vector) => {
    expect(base64(encodeEnvelope(envelopeOf(vector)))).toBe(vector.frame);
    const mine = await seal(device, hostPeer, Type.answer, vectors.ID, vector.body);
    expect(hex(await header(mine))).toBe(vector.header);
    expect(await open(host, devicePeer, parseEnvelope(encodeEnvelope(mine)))).toEqual(vector.body);
  });

  test("signs the same hello", () => {
    const challenge = { versions: [], nonce: vectors.ID, relay: vectors.ID };
    expect(base64(helloText(challenge, host.id, "https://relay.example/"))).toBe(vectors.HelloText);
  });

  test("signs the same proof and passkey challenge", async () => {
    const { proof } = await signAnswer(device, vectors.ID, vectors.Digest, "once");
    expect(await verify(devicePeer, fromBase64(proof), fromBase64(vectors.ProofText))).toBe(true);
    expect(hex(await passkeyChallenge(vectors.ID, vectors.Digest, "once"))).toBe(vectors.PasskeyChallenge);
  });

  test("pads and seals values as Go does", async () => {
    const mine = await openValues(
      await sealValues(JSON.parse(vectors.Request).seal_to, vectors.ID, vectors.Digest, vectors.Values),
    );
    expect(mine).toEqual(await openValues(vectors.Sealed));
    expect([mine.length, JSON.parse(fromUtf8(mine))]).toEqual([1024, vectors.Values]);
  });

  test("comes from keys that no script can read", async () => {
    const { open: pair, sign } = await newIdentity();
    expect([pair.privateKey.extractable, sign.extractable]).toEqual([false, false]);
  });
});

test.each(Object.entries(vectors.Visible))("hidden characters are spelt as Go spells them (%#)", (text, spelt) => {
  expect(visible(text)).toBe(spelt);
});

describe("an invitation", () => {
  const [link] = Object.keys(vectors.Invitations);

  test.each(Object.entries(vectors.Invitations))("is read as Go reads it (%#)", (text, { App, Relay, Host, Secret }) => {
    expect(parseInvitation(text)).toEqual({ app: App, relay: Relay, host: Host, secret: Secret });
  });

  test.each(Object.entries(pasted).flatMap(([clean, forms]) => forms.map((form) => [form, clean])))("is found in %j", (form, clean) =>
    expect(parseInvitation(form)).toEqual(parseInvitation(clean)),
  );

  test.each([
    ["https://example.org/", /no invitation/],
    [link.slice(0, -5), /cut short/],
    [`${link}A`, /damaged/],
    [link.replace("https", "http"), /plain HTTP/],
    [link.replace("https://example.org:8443", "javascript:"), /web address/],
    [link.replace("8443", "port"), /web address/],
  ])("is refused with its cause (%#)", (text, cause) => expect(() => parseInvitation(text)).toThrow(cause));
});
