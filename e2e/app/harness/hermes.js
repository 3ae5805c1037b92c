import { on } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { launch, ROOT, tempDir, TOOLS } from "./process.js";

/** A real Hermes in a terminal, with a scripted model. e2e/hermes/drive describes the orders. */
export class Hermes {
  static async start(version, host, ...flags) {
    const args = [...flags, join(TOOLS, `hermes-${version}/bin/hermes`), host.dir];
    // Hermes leaves a snapshot of its shell in the temporary folder.
    const env = { ...process.env, TMPDIR: tempDir() };
    const running = launch(join(ROOT, "bin/drive"), args, { env, killSignal: "SIGTERM" });
    const hermes = Object.assign(new Hermes(), {
      running,
      lines: on(createInterface(running.child.stdout), "line", { close: ["close"] }),
    });
    return Object.assign(hermes, await hermes.next());
  }

  async next() {
    const { value } = await this.lines.next();
    const line = value ? JSON.parse(value[0]) : { error: this.running.err };
    if ("error" in line) throw new Error(`Hermes: ${line.error}`);
    return line;
  }

  order(order) {
    this.running.child.stdin.write(JSON.stringify(order) + "\n");
  }

  /** Waits for the turn to end, and returns what the tool gave the model. */
  async result() {
    return (await this.next()).result;
  }
}
