import { effect } from "@preact/signals";

/** Resolves with the first true value of something that reads signals, or with nothing once time is up. */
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
