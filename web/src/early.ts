// main.tsx imports this first, so that the sockets connect while every other module starts.
import { type EarlySocket, openEarly } from "./core/sockets";
import { storedSignal } from "./state/stored";

/** The sockets of the paired hosts, kept where they can be read without waiting. */
export const earlySockets = storedSignal<EarlySocket[]>("localStorage", "sockets", []);

try {
  openEarly(earlySockets.value);
} catch (error) {
  console.warn(error); // The app connects in any case, only later.
}
