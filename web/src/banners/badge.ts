import type { Party } from "../core/wire";
import { change } from "./store";

/** Edits how many requests wait on each host, and shows their sum on the app's icon where the system has a badge. */
export async function setBadge(edit: (waiting: Record<Party, number>) => Record<Party, number>): Promise<void> {
  const waiting = await change("waiting", (old) => edit(old ?? {}));
  const total = Object.values(waiting).reduce((sum, count) => sum + count, 0);
  // Safari takes the number during a push but never settles the promise, so nothing may wait for it.
  if ("setAppBadge" in navigator) navigator.setAppBadge(total).catch(console.warn);
}
