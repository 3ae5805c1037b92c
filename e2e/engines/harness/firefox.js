import { join } from "node:path";
import { TOOLS } from "../../app/harness/process.js";
import { Shade } from "../../banners/harness/shade.js";
import { DrivenBrowser } from "./webdriver.js";

/** A real Firefox, which subscribes and decrypts by itself, and whose banners are in `shade`. */
export class Firefox extends DrivenBrowser {
  /** Starts one that uses this MozillaPushService, and lets every site show banners. */
  static async open(service) {
    const prefs = {
      "dom.push.serverURL": service.url.replace("http", "ws"),
      "dom.push.testing.allowInsecureServerURL": true,
      "dom.push.connection.enabled": true,
      "permissions.default.desktop-notification": 1,
      "network.dns.disablePrefetch": true,
      "network.trr.mode": 5,
      "ui.prefersReducedMotion": 1,
    };
    const options = { args: ["-headless", "-width", "500", "-height", "900"], prefs };
    const shade = await Shade.start();
    const browser = await this.start(join(TOOLS, "geckodriver/bin/geckodriver"), [], { "moz:firefoxOptions": options }, { DBUS_SESSION_BUS_ADDRESS: shade.bus });
    return Object.assign(browser, { shade });
  }
}
