// Says whether banners work, and if not, why.
import { explain } from "../core/refusal";
import { line } from "../core/text";
import { inAppleBrowser } from "../screens/pair/platform";
import type { Host } from "../state/host";
import { hosts } from "../state/hosts";
import { channel, deviceFault, permission, preferences } from "./registration";

/** Shown while the browser asks for permission, and then fetches a push address. */
export const WAITING_FOR_BROWSER = "Waiting for the browser. If it asks, choose Allow.";

/** Returns the problem on this device that stops banners, or "". */
export function deviceProblem(): string {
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

/** Returns the status that the Banners row in Settings shows. */
export function bannerStatus(): "On" | "Off" | "Not working" {
  if (!preferences.value.on) return "Off";
  return deviceProblem() || hosts.value.some(relayFault) ? "Not working" : "On";
}
