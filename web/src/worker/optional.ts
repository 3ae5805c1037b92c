import { withDeadline } from "../core/deadline";

/** The usual time limit of an optional step. Such a step normally takes a few milliseconds. */
const STEP_WITHIN = 2000;

/** Returns the result of a step that a banner can do without, or the fallback if the step fails or hangs. */
export function optional<T, F>(step: Promise<T>, fallback: F, within = STEP_WITHIN): Promise<T | F> {
  return withDeadline(step, within, "a step of a banner did not finish in time").catch((error) => {
    console.warn(error);
    return fallback;
  });
}
