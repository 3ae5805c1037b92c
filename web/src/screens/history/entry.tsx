import type { JSX } from "preact";
import { Command } from "../../cards/command";
import { FactList } from "../../cards/facts";
import { kindTitle } from "../../cards/header";
import { AskAgain } from "../../cards/missed";
import { capital, line, prose, proseLine, runs } from "../../core/text";
import type { Choice, Entry } from "../../core/wire";
import { MakeRule } from "../../rules/make";
import type { Host } from "../../state/host";
import { Icon } from "../../ui/icon";
import { Callout } from "../../ui/screen";
import { Sheet } from "../../ui/sheet";
import { askerName, dotted, SCOPES, rowText } from "../../ui/words";
import { decidedElsewhere, endingOf, lookOfEntry } from "./ending";

const CHOSEN: Partial<Record<Choice, string>> = { deny: "denied", answer: "answered", skip: "skipped" };

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/** Returns an entry's detail, unless the ending already says the same. */
const detailOf = (entry: Entry): string => (decidedElsewhere(entry) ? "" : capital(entry.detail ?? ""));

/** One entry in the list. The host's search covers everything in this row except the time: store/hostdb/matcher.go. */
export function EntryRow({ entry, onOpen }: { entry: Entry; onOpen: (entry: Entry) => void }): JSX.Element {
  const { icon, tone } = lookOfEntry(entry);
  const text = rowText(entry.text, entry.kind);
  const context = dotted(proseLine(entry.room ?? ""), line(dotted(entry.machine, entry.cwd)), rowText(detailOf(entry)));
  return (
    <button class={`row entry ${tone}`} onClick={() => onOpen(entry)}>
      <Icon name={icon} />
      <span class="label">
        <span class={runs(entry.kind) && text ? "clamped code" : "clamped"}>{text || kindTitle(entry.kind ?? "")}</span>
        <small>{dotted(entry.event !== "change" && askerName(entry), endingOf(entry))}</small>
        {context && <small class="context">{context}</small>}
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
    dotted(proseLine(name), choice && (CHOSEN[choice] ?? `allowed ${SCOPES[choice] ?? choice}`), passkey && "with a passkey"),
  );
  return words?.join("\n") ?? "";
}

/** All that the record holds about one entry. */
export function EntrySheet({ host, entry, onClose }: { host: Host; entry: Entry; onClose: () => void }): JSX.Element {
  const change = entry.event === "change";
  return (
    <Sheet title={lookOfEntry(entry).word} onClose={onClose}>
      <div class="card">
        {entry.text && (runs(entry.kind) ? <Command text={entry.text} whole /> : <p class="words">{prose(entry.text)}</p>)}
        {entry.shortened && <Callout>Shortened: the record keeps only the start of this text.</Callout>}
        <FactList
          whole
          facts={[
            ["When", new Date(entry.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })],
            ["Asked by", !change && askerName(entry)],
            ["Request", entry.kind && kindTitle(entry.kind).replace(/ needed$/, "")],
            ["Chat", proseLine(dotted(entry.chat, entry.room))],
            ["Runs on", entry.machine && line(entry.machine)],
            ["Directory", entry.cwd && <span class="path">{line(entry.cwd)}</span>],
            ["Risk", entry.risk && capital(entry.risk)],
            ["Device", decisions(entry)],
            [entry.event === "request" ? "Detail" : "Why", prose(detailOf(entry))],
            ["Rule", entry.rule && !entry.detail?.includes(entry.rule) && line(entry.rule)],
            ["Entry", `No. ${entry.seq}`],
          ]}
        />
        {entry.id && entry.event === "request" && <AskAgain host={host} id={entry.id} />}
        <MakeRule host={host} example={entry} />
      </div>
    </Sheet>
  );
}
