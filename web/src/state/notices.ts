// News about this device's own pairings, which stays on the screen until the person has dismissed it.
import { storedSignal } from "./stored";
import { pauseTaps } from "./tap-pause";

/** What this device was told about its pairing with a host. */
interface PairingNotice {
  /** The host's name. Unlike the host's id, the name stays the same after a reset. */
  host: string;
  text: string;
}

/** The notices that have not been dismissed, at most one for each host. */
export const pairingNotices = storedSignal<PairingNotice[]>("localStorage", "pairing-notices", []);

/** Sets the notice about a host. Without `text` it removes the notice. */
export function setPairingNotice(host: string, text?: string): void {
  const others = pairingNotices.peek().filter((notice) => notice.host !== host);
  // Notices stand above the cards, and move them.
  if (text || others.length < pairingNotices.peek().length) pauseTaps();
  pairingNotices.value = text ? [...others, { host, text }] : others;
}
