// How an entry ended, in the words of its row. The host searches the same words: wire/ending.go.
import { capital, proseLine } from "../../core/text";
import type { Decision, Entry } from "../../core/wire";
import { listOf, type Look, lookOf, SCOPES } from "../../ui/words";

/** The look of each event other than a request. */
export const EVENTS: Record<Exclude<Entry["event"], "request">, Look> = {
  run: { word: "Run", icon: "terminal", tone: "quiet" },
  automatic: { word: "Approved automatically", icon: "bolt", tone: "good" },
  blocked: { word: "Blocked", icon: "no", tone: "bad" },
  refused: { word: "Answer refused", icon: "warning", tone: "warn" },
  change: { word: "Change", icon: "sliders", tone: "quiet" },
};

/** Returns what was decided at the agent's own prompt, if the entry's detail says so. */
export function decidedElsewhere({ outcome, detail = "" }: Entry): "approved" | "denied" | undefined {
  const [word] = detail.split(" ");
  return outcome === "elsewhere" && (word === "approved" || word === "denied") ? word : undefined;
}

/** Returns an entry's picture and colour, and its ending without the devices. */
export function lookOfEntry(entry: Entry): Look {
  const decided = decidedElsewhere(entry);
  if (decided) return { ...lookOf(decided), word: capital(proseLine(entry.detail ?? "")) };
  return (entry.event !== "request" && EVENTS[entry.event]) || lookOf(entry.outcome ?? "withdrawn");
}

// Returns the decisions that led to the outcome. An approval that did not reach its quorum decided nothing, so it is left out.
function deciders({ event, outcome = "withdrawn", decisions = [] }: Entry): Decision[] {
  const answered = ["approved", "denied", "answered", "skipped"].includes(outcome);
  if (event === "automatic" || (event === "request" && !answered)) return [];
  return outcome === "denied" ? decisions.slice(-1) : decisions;
}

/** Returns an entry's ending, such as "Approved always on Pixel". A lasting approval must not look like Allow once. */
export function endingOf(entry: Entry): string {
  const decided = deciders(entry);
  const choice = entry.event === "request" && decided.at(-1)?.choice;
  const devices = listOf(decided.map(({ name }) => proseLine(name)));
  // The only entries of a run that name a device are an order to stop and a message.
  if (entry.event === "run" && devices) return `Sent from ${devices}`;
  return [lookOfEntry(entry).word, choice && SCOPES[choice], devices && `on ${devices}`].filter(Boolean).join(" ");
}
