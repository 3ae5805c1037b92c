import { until } from "../../app/harness/index.js";
import { launch } from "../../app/harness/process.js";
import { DrivenBrowser } from "./webdriver.js";

/** Starts WebKitGTK, the engine of Safari, on a virtual screen. It has neither push nor passkeys. */
export async function startWebKit() {
  // Only SIGTERM lets the X server remove its socket.
  const screen = launch("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "500x900x24"], { killSignal: "SIGTERM" });
  const display = await until(() => /^\d+(?=\n)/.exec(screen.out)?.[0]);
  const env = { DISPLAY: `:${display}`, NO_AT_BRIDGE: "1", GSETTINGS_BACKEND: "memory", DBUS_SESSION_BUS_ADDRESS: "disabled:", WEBKIT_DISABLE_COMPOSITING_MODE: "1" };
  const browser = await DrivenBrowser.start("WebKitWebDriver", [], {}, env);
  await browser.command("POST", "/window/rect", { width: 430, height: 850 });
  return browser;
}
