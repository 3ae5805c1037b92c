// A tap that was aimed before something moved or appeared must not land on it.
import { signal } from "@preact/signals";

/** How long buttons ignore taps after such a change. It is longer than a person needs to stop a moving thumb. */
export const TAP_PAUSE = 500;

/** Whether the cards' buttons ignore taps just now. */
export const tapsPaused = signal(false);

let timer: ReturnType<typeof setTimeout> | undefined;

/** Makes the cards' buttons ignore taps for a moment. Call it when cards have moved, or have been uncovered. */
export function pauseTaps(): void {
  tapsPaused.value = true;
  clearTimeout(timer);
  timer = setTimeout(() => (tapsPaused.value = false), TAP_PAUSE);
}
