// main.tsx imports this first, so that the sockets connect while every other module starts.
import { openEarly } from "./core/sockets";
import { storedSignal } from "./state/stored";

/** The addresses of the paired hosts' sockets, kept where they can be read without waiting. */
export const socketAddresses = storedSignal<string[]>("localStorage", "sockets", []);

try {
  openEarly(socketAddresses.value);
} catch (error) {
  console.warn(error); // The app connects in any case, only later.
}
