import { createECDH, createPublicKey, randomBytes, randomUUID, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { ROOT } from "../../app/harness/process.js";

// Mozilla's implementation of RFC 8188 and RFC 8291, which shares nothing with the one that encrypts.
const ece = createRequire(join(ROOT, "web/"))("http_ece");

/** Stands in for the browser's push service, and for the part of the browser that decrypts. */
export class PushService {
  /** Every address ever made, oldest first. Set one's `status` to refuse its pushes. */
  addresses = [];

  static async start() {
    const service = new this();
    const server = createServer(async (request, response) => {
      response.writeHead(service.take(request, await buffer(request))).end();
    }).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => (server.closeAllConnections(), void server.close()));
    return Object.assign(service, { server, url: `http://127.0.0.1:${server.address().port}` });
  }

  /** Makes an address that takes only pushes signed with serverKey, and gives their text to deliver. */
  subscribe(serverKey, deliver) {
    const keys = createECDH("prime256v1");
    const [p256dh, auth] = [keys.generateKeys("base64url"), randomBytes(16).toString("base64url")];
    const address = { endpoint: `${this.url}/${randomUUID()}`, serverKey, p256dh, auth, keys, deliver, status: 201 };
    this.addresses.push(address);
    return address;
  }

  take(request, body) {
    const address = this.addresses.find(({ endpoint }) => endpoint === this.url + request.url);
    if (!signed(request.headers.authorization, address.serverKey, this.url)) return 403;
    if (address.status === 201) this.pass(address, body);
    return address.status;
  }

  /** Hands an accepted push on to its browser. */
  pass({ deliver, keys, auth }, body) {
    deliver(ece.decrypt(body, { version: "aes128gcm", privateKey: keys, authSecret: auth }).toString());
  }
}

function signed(authorization, serverKey, origin) {
  const [, header, claims, signature, named] = /^vapid t=(.+)\.(.+)\.(.+), k=(.+)$/.exec(authorization);
  const point = Buffer.from(serverKey, "base64url");
  const jwk = { kty: "EC", crv: "P-256", x: point.toString("base64url", 1, 33), y: point.toString("base64url", 33) };
  const key = { key: createPublicKey({ key: jwk, format: "jwk" }), dsaEncoding: "ieee-p1363" };
  const holds = verify("sha256", Buffer.from(`${header}.${claims}`), key, Buffer.from(signature, "base64url"));
  return holds && named === serverKey && JSON.parse(Buffer.from(claims, "base64url")).aud === origin;
}
