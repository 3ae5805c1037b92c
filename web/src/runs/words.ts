// How a run's state is put into words.
import type { RunState } from "../core/wire";
import { now } from "../state/clock";
import { active, type LiveRun } from "../state/runs";
import type { Look } from "../ui/words";

const STATES: Record<RunState, Look> = {
  working: { word: "Working", icon: "bolt", tone: "quiet" },
  waiting: { word: "Waiting for you", icon: "clock", tone: "warn" },
  finished: { word: "Finished", icon: "yes", tone: "good" },
  failed: { word: "Failed", icon: "no", tone: "bad" },
  stopped: { word: "Stopped", icon: "dash", tone: "quiet" },
  gone: { word: "Gone", icon: "warning", tone: "warn" },
};

/** Returns the word, icon and colour for a run's state. While the host is out of reach, a working run may have ended unseen. */
export function lookOfRun(run: LiveRun, current: boolean): Look {
  if (active(run) && !current) return { word: "Was working", icon: "warning", tone: "quiet" };
  if (run.stopping) return { word: "Stopping", icon: "spinner", tone: "quiet" };
  if (run.stalled && run.state === "finished") return { word: "Stalled", icon: "warning", tone: "warn" };
  return STATES[run.state] ?? { word: run.state, icon: "info", tone: "quiet" };
}

/** Returns how long a turn has been under way, or how long ago it ended. */
export function ageOf(run: LiveRun): string {
  const seconds = Math.max(Math.floor((now() - run.since) / 1000), 0);
  const span = seconds < 60 ? `${seconds} s` : seconds < 3600 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
  return active(run) ? span : seconds < 60 ? "just now" : `${span} ago`;
}
