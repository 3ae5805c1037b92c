/** Runs a step once all the steps that it was given before have finished or failed. */
export type Queue = <T>(step: () => Promise<T>) => Promise<T>;

/** Returns an empty queue. */
export function newQueue(): Queue {
  let last: Promise<unknown> = Promise.resolve();
  return (step) => {
    const result = last.then(step);
    last = result.catch(() => undefined);
    return result;
  };
}
