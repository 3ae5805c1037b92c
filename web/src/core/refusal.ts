import { sentence } from "./text";
import type { Fault } from "./wire";

/** An error with a code from wire/errors.go, whose message is fit to show as it is. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  /** Makes one from what a host or relay sent. */
  static from(fault: Fault): Refusal {
    return new Refusal(fault.code, fault.message);
  }
}

/** Returns what to tell a person about anything thrown, as a sentence. */
export function explain(error: unknown): string {
  return sentence(error instanceof Error ? error.message : String(error));
}
