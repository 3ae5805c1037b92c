import type { JSX } from "preact";
import { Command } from "../../cards/command";
import { FactList } from "../../cards/facts";
import { kindTitle } from "../../cards/header";
import { capital, excerpt, line, prose } from "../../core/text";
import type { Choice, Entry } from "../../core/wire";
import { Icon } from "../../ui/icon";
import { Callout } from "../../ui/screen";
import { Sheet } from "../../ui/sheet";
import { askerName, dotted, listOf, type Look, lookOf, REACH } from "../../ui/words";

const EVENTS: Partial<Record<Entry["event"], Look>> = {
  automatic: { word: "Approved automatically", icon: "bolt", tone: "good" },
  blocked: { word: "Blocked", icon: "no", tone: "bad" },
  refused: { word: "Answer refused", icon: "warning", tone: "warn" },
  change: { word: "Change", icon: "sliders", tone: "quiet" },
};
const CHOSEN: Partial<Record<Choice, string>> = { deny: "denied", answer: "answered", skip: "skipped" };
/** How much of an entry its row holds. */
const ROW_TEXT = 200;

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const look = (entry: Entry): Look => EVENTS[entry.event] ?? lookOf(entry.outcome ?? "withdrawn");
const isCommand = (entry: Entry): boolean => entry.kind === "approval" || entry.kind === "sudo";

// An approval short of its quorum decided nothing, so it is not named beside another outcome.
function deciders({ event, outcome, decisions = [] }: Entry): string {
  const decided = event !== "request" || ["approved", "denied", "answered", "skipped"].includes(outcome ?? "");
  const voters = (outcome === "denied" ? decisions.slice(-1) : decisions).filter((voter) => voter.name);
  return decided && event !== "automatic" && voters.length ? ` on ${listOf(voters.map((voter) => line(voter.name)))}` : "";
}

// An approval that went on allowing must not look like one that was for once.
function reach({ event, outcome, decisions }: Entry): string {
  const choice = event === "request" && outcome === "approved" && decisions?.at(-1)?.choice;
  return choice && REACH[choice] ? ` ${REACH[choice]}` : "";
}

/** One entry in the list. */
export function EntryRow({ entry, onOpen }: { entry: Entry; onOpen: (entry: Entry) => void }): JSX.Element {
  const { word, icon, tone } = look(entry);
  const text = excerpt(entry.text, ROW_TEXT);
  return (
    <button class={`row entry ${tone}`} onClick={() => onOpen(entry)}>
      <Icon name={icon} />
      <span class="label">
        <span class={isCommand(entry) && text ? "clamped code" : "clamped"}>{text || kindTitle(entry.kind ?? "")}</span>
        <small>{dotted(entry.event !== "change" && askerName(entry), word + reach(entry) + deciders(entry))}</small>
      </span>
      <time class="value" dateTime={entry.at}>
        {clock.format(new Date(entry.at))}
      </time>
    </button>
  );
}

function decisions(entry: Entry): string {
  const each = entry.decisions?.filter((decision) => decision.name);
  const words = each?.map(({ name, choice, passkey }) =>
    dotted(line(name), choice && (CHOSEN[choice] ?? `allowed ${REACH[choice] ?? choice}`), passkey && "with a passkey"),
  );
  return words?.join("\n") ?? "";
}

/** All that the record holds about one entry. */
export function EntrySheet({ entry, onClose }: { entry: Entry; onClose: () => void }): JSX.Element {
  const change = entry.event === "change";
  return (
    <Sheet title={look(entry).word} onClose={onClose}>
      <div class="card">
        {entry.text && (isCommand(entry) ? <Command text={entry.text} whole /> : <p class="words">{prose(entry.text)}</p>)}
        {entry.shortened && <Callout>Shortened: the record keeps only the start of this text.</Callout>}
        <FactList
          whole
          facts={[
            ["When", new Date(entry.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })],
            ["Asked by", !change && askerName(entry)],
            ["Request", entry.kind && kindTitle(entry.kind).replace(/ needed$/, "")],
            ["Chat", line(dotted(entry.chat, entry.room))],
            ["Runs on", entry.machine && line(entry.machine)],
            ["Directory", entry.cwd && <span class="path">{line(entry.cwd)}</span>],
            ["Risk", entry.risk && capital(entry.risk)],
            ["Device", decisions(entry)],
            [entry.event === "request" ? "Detail" : "Why", entry.detail && capital(prose(entry.detail))],
            ["Entry", `No. ${entry.seq}`],
          ]}
        />
      </div>
    </Sheet>
  );
}
