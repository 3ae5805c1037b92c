import type { JSX } from "preact";
import { keysUnreadable } from "../state/hosts";
import { Warning } from "../ui/screen";

/** Warns while a pairing is stored but the browser cannot read its keys. The app tries again whenever it comes into view. */
export function UnreadableKeys(): JSX.Element | null {
  if (!keysUnreadable.value) return null;
  return (
    <Warning>
      This device is paired, but the browser cannot read its keys. Unlock the device and open Assent again. If that does not help, pair again.
    </Warning>
  );
}
