import { signal } from "@preact/signals";

/** A few words shown over the screen for a moment. */
export interface Toast {
  text: string;
  /** The name of the host that it is about. */
  place?: string;
  problem?: boolean;
  /** Called once it is really on the screen. */
  seen?: () => void;
}

const MAX_TOASTS = 3;

/** What is shown now, oldest first. */
export const toasts = signal<Toast[]>([]);

/** Shows a toast. If there are too many, the oldest is removed. */
export function toast(text: string, options: Omit<Toast, "text"> = {}): void {
  toasts.value = [...toasts.peek().filter((other) => other.text !== text), { text, ...options }].slice(-MAX_TOASTS);
}
