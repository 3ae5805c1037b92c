// Whether this device has a network at all.
import { computed, signal } from "@preact/signals";
import { storedSignal } from "./stored";

const saidOffline = signal(globalThis.navigator?.onLine === false);
/** A browser can report that it is offline and still reach a relay, such as one on the same computer or behind some VPNs. */
const reachedAnyway = storedSignal("sessionStorage", "reached-offline", false);

/** Whether this device is offline, so that no host or relay is to blame for being out of reach. */
export const deviceOffline = computed(() => saidOffline.value && !reachedAnyway.value);

/** Notes that a relay has just answered. */
export function noteReached(): void {
  reachedAnyway.value = saidOffline.peek();
}

/** Follows the browser's online and offline events, and calls `changed` after each. */
export function watchNetwork(changed: () => void): void {
  for (const event of ["online", "offline"]) {
    addEventListener(event, () => {
      saidOffline.value = event === "offline";
      reachedAnyway.value = false;
      changed();
    });
  }
}
