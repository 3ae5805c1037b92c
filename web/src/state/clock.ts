import { signal } from "@preact/signals";

/** Whether the app is on the screen. */
export const visible = signal(!document.hidden);
document.addEventListener("visibilitychange", () => (visible.value = !document.hidden));

let ticking: ReturnType<typeof setInterval> | undefined;
const tick = signal(0, {
  watched: () => void (ticking = setInterval(() => tick.value++, 1000)),
  unwatched: () => clearInterval(ticking),
});

/** Returns the monotonic time. A component that calls this is drawn again every second. */
export function now(): number {
  void tick.value;
  return performance.now();
}
