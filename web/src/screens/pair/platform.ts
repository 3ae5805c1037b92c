// Safari on an iPad calls itself a Mac, so only its touch screen gives it away.
const iPad = /iPad/.test(navigator.userAgent) || (/Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1);
const iPhone = /iPhone/.test(navigator.userAgent);

const installed = !!(navigator as { standalone?: boolean }).standalone || "Capacitor" in window;

/** Whether this is a browser tab on an iPhone or iPad, whose storage the installed app cannot see. */
export const inAppleBrowser = (iPhone || iPad) && !installed;

/** A first suggestion for this device's name. */
export function suggestedName(): string {
  if (iPhone || iPad) return iPhone ? "iPhone" : "iPad";
  return /Android|Windows|Mac|Linux/.exec(navigator.userAgent.replace("Linux; Android", "Android"))?.[0] ?? "Phone";
}
