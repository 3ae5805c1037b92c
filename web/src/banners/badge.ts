import type { Party } from "../core/wire";
import { change } from "./store";

/** Updates the number of waiting requests for each host, and shows the sum on the app's icon if the system has badges. */
export async function setBadge(edit: (waiting: Record<Party, number>) => Record<Party, number>): Promise<void> {
  const waiting = await change("waiting", (old) => edit(old ?? {}));
  const total = Object.values(waiting).reduce((sum, count) => sum + count, 0);
  // Safari takes the number during a push but never settles the promise, so nothing may wait for it.
  if ("setAppBadge" in navigator) navigator.setAppBadge(total).catch(console.warn);
}
