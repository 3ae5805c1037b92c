// A tap that was aimed before something moved or appeared must not land on it.
import { signal } from "@preact/signals";

/** How long buttons ignore taps after that: more than it takes to stop a thumb. */
export const TAP_PAUSE = 500;

/** Whether the cards' buttons ignore taps just now. */
export const tapsPaused = signal(false);

let timer: ReturnType<typeof setTimeout> | undefined;

/** Says that cards have moved, or have been uncovered. */
export function pauseTaps(): void {
  tapsPaused.value = true;
  clearTimeout(timer);
  timer = setTimeout(() => (tapsPaused.value = false), TAP_PAUSE);
}
