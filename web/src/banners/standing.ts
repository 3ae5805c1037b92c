// How banners stand, in words.
import { explain } from "../core/refusal";
import { line } from "../core/text";
import { inAppleBrowser } from "../screens/pair/platform";
import type { Host } from "../state/host";
import { hosts } from "../state/hosts";
import { channel, deviceFault, permission, preferences } from "./registration";

/** What is shown while the browser asks for the person's leave, and then for a push address. */
export const WAITING_FOR_BROWSER = "Waiting for the browser. If it asks, choose Allow.";

/** Returns what on this device keeps banners away, or "". */
export function obstacle(): string {
  if (channel.value === null) {
    return inAppleBrowser
      ? "On an iPhone or iPad, only an app on the Home Screen can show banners."
      : "This browser cannot show banners. An iPhone needs iOS 16.4 or later.";
  }
  if (permission.value === "denied") return "Banners are blocked for Assent. Allow them under Notifications in this device’s settings, or in the browser’s settings for this site.";
  return preferences.value.on && permission.value === "prompt" ? "Assent is no longer allowed to show banners. Tap Reset banners." : deviceFault.value;
}

/** Returns why a host's relay cannot push to this device, or "". */
export function relayFault(host: Host): string {
  const { fault, dropped } = host.push.value ?? {};
  if (dropped) return "The push service has dropped this device’s address. Tap Reset banners.";
  return fault ? explain(line(fault)) : "";
}

/** Returns the word for Settings' own row. */
export function standing(): "On" | "Off" | "Not working" {
  if (!preferences.value.on) return "Off";
  return obstacle() || hosts.value.some(relayFault) ? "Not working" : "On";
}
