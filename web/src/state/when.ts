import { effect } from "@preact/signals";

/** Calls `read` whenever a signal that it reads changes. It resolves with the first truthy result, or with undefined after `within` ms. */
export function when<T>(read: () => T | false | undefined, within: number): Promise<T | undefined> {
  let stop: () => void;
  let timer: ReturnType<typeof setTimeout>;
  return new Promise<T | undefined>((resolve) => {
    timer = setTimeout(resolve, within);
    stop = effect(() => {
      const value = read();
      if (value) resolve(value);
    });
  }).finally(() => {
    stop();
    clearTimeout(timer);
  });
}
