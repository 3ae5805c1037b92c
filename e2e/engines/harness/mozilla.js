import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ROOT } from "../../app/harness/process.js";
import { PushService } from "../../banners/harness/service.js";

const { WebSocketServer } = createRequire(join(ROOT, "web/"))("ws");

/** Stands in for Mozilla's push service. It has no key to a push, and passes it on to Firefox as it came. */
export class MozillaPushService extends PushService {
  static async start() {
    const service = await super.start();
    new WebSocketServer({ server: service.server }).on("connection", (socket) => {
      service.send = (message) => socket.send(JSON.stringify(message));
      socket.on("message", (text) => service.answer(JSON.parse(text))).on("error", () => {}); // Firefox is killed at the end.
    });
    return service;
  }

  answer({ messageType, uaid, channelID, key }) {
    const reply = (more) => this.send({ messageType, status: 200, channelID, ...more });
    if (messageType === "hello") reply({ uaid: uaid || randomUUID().replaceAll("-", ""), use_webpush: true });
    if (messageType === "register") {
      const address = { endpoint: `${this.url}/${channelID}`, channelID, serverKey: key.replace(/=+$/, ""), status: 201 };
      this.addresses.push(address);
      reply({ pushEndpoint: address.endpoint });
    }
    if (messageType === "unregister") {
      this.addresses.find((address) => address.channelID === channelID).status = 410;
      reply();
    }
  }

  pass({ channelID }, body) {
    this.send({ messageType: "notification", channelID, version: randomUUID(), data: body.toString("base64url"), headers: { encoding: "aes128gcm" } });
  }
}
