import { effect, type Signal, signal } from "@preact/signals";

/**
 * Returns a signal whose value outlives a reload: in "sessionStorage" until the tab is closed, and in
 * "localStorage" for good. Where the browser refuses to store it, the signal works from memory alone.
 */
export function storedSignal<T>(area: "sessionStorage" | "localStorage", name: string, initial: T): Signal<T> {
  const key = `assent/1/${name}`;
  const stored = signal(initial);
  try {
    stored.value = (JSON.parse(globalThis[area].getItem(key) ?? "null") as T | null) ?? initial;
  } catch {
    return stored;
  }
  effect(() => {
    const text = JSON.stringify(stored.value);
    try {
      if (text === JSON.stringify(initial)) globalThis[area].removeItem(key);
      else globalThis[area].setItem(key, text);
    } catch (error) {
      console.warn(error);
    }
  });
  return stored;
}
