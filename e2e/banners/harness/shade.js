import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { launch, ROOT, until } from "../../app/harness/process.js";

/** The desktop's notification area, as the browser sees it: e2e/banners/shade. */
export class Shade {
  /** Every banner that was shown or replaced, in order. */
  history = [];
  open = new Map();

  static async start() {
    const running = launch(join(ROOT, "bin/shade"), []);
    // Only the end of its input lets it stop its bus.
    onTestFinished(async () => (running.child.stdin.end(), void (await running.ended)));
    const lines = createInterface(running.child.stdout);
    const [first] = await Promise.race([once(lines, "line"), running.ended.then(({ err }) => [JSON.stringify({ err })])]);
    const { bus, err } = JSON.parse(first);
    if (!bus) throw new Error(err);
    const shade = Object.assign(new Shade(), { running, bus });
    lines.on("line", (line) => shade.take(JSON.parse(line)));
    return shade;
  }

  take({ id, closed, title, body, actions, silent }) {
    if (closed) return void this.open.delete(id);
    // Each browser adds buttons of its own. Chromium numbers the page's buttons, and Firefox gives them a suffix.
    const keys = actions.filter((action) => /^\d+$|-moz$/.test(action));
    const buttons = keys.map((key) => actions[actions.indexOf(key) + 1]);
    // Chromium puts the site's name and an empty line above the text.
    const banner = { id, title, lines: body.split("\n\n").at(-1).split("\n"), buttons, keys, silent };
    this.open.set(id, banner);
    this.history.push(banner);
  }

  /** The titles on the screen now. */
  titles() {
    return [...this.open.values()].map(({ title }) => title);
  }

  /** Waits for a banner on the screen with this title, and this first line if one is given. */
  shows(title, text) {
    return until(() => [...this.open.values()].find((banner) => banner.title === title && (!text || banner.lines[0] === text))).catch(() => {
      throw new Error(`no banner says "${title}", of ${JSON.stringify(this.history)}`);
    });
  }

  /** Presses a button, or with none the banner itself. */
  press({ id, buttons, keys }, button) {
    if (button && !buttons.includes(button)) throw new Error(`no ${button} among [${buttons}]`);
    this.running.child.stdin.write(JSON.stringify({ id, action: button ? keys[buttons.indexOf(button)] : "default" }) + "\n");
  }
}
