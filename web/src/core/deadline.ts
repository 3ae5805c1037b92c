import { Refusal } from "./refusal";

/** Waits for work that a browser may never finish. Past `within` milliseconds it throws a Refusal with this message. */
export function withDeadline<T>(work: Promise<T>, within: number, message: string): Promise<T> {
  let timer: ReturnType<typeof setTimeout>;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Refusal("timeout", message)), within);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}
