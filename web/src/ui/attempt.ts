import { useState } from "preact/hooks";
import { explain } from "../core/refusal";
import { toast } from "../state/toast";

/** Waits for something that a person asked for, shows why if it fails, and reports whether it worked. */
export async function attempt(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    toast(explain(error), { problem: true });
    return false;
  }
}

/** Returns whether work is under way, for disabling its button, and an attempt() that keeps track of that. */
export function useAttempt(): [boolean, typeof attempt] {
  const [busy, setBusy] = useState(false);
  const tracked = (work: Promise<unknown>): Promise<boolean> => {
    setBusy(true);
    return attempt(work).finally(() => setBusy(false));
  };
  return [busy, tracked];
}
