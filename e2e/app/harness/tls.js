import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { onTestFinished } from "vitest";
import { tempDir } from "./process.js";

/** Ends TLS 1.3 in front of a port, with a certificate that signs itself, and returns its own port. */
export async function tlsInFrontOf(port) {
  const file = join(tempDir(), "localhost.pem");
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...request, "-keyout", `${file}.key`, "-out", file], { stdio: "ignore" });
  const options = { key: readFileSync(`${file}.key`), cert: readFileSync(file), minVersion: "TLSv1.3", noDelay: true };
  const server = createServer(options, (client) => pipeline(client, connect({ host: "localhost", port, noDelay: true }), client, () => {}));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}
