import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { line, proseLine } from "../core/text";
import { visible } from "../state/clock";
import type { Host } from "../state/host";
import { hosts } from "../state/hosts";
import { active, type LiveRun, runRoute, runsInView } from "../state/runs";
import { toast } from "../state/toast";
import { attempt } from "../ui/attempt";
import { confirm } from "../ui/confirm";
import { Icon } from "../ui/icon";
import { askerName, count, dotted, listOf } from "../ui/words";
import { ageOf, lookOfRun } from "./words";

/** How many runs that have ended are listed before "Show earlier runs". */
const ENDED_SHOWN = 3;

function Age({ run }: { run: LiveRun }): JSX.Element {
  return <small>{ageOf(run)}</small>;
}

/** A run's bot, state and age. */
export function RunHead({ host, run }: { host: Host; run: LiveRun }): JSX.Element {
  const { word, icon, tone } = lookOfRun(run, host.current.value);
  const chat = proseLine(run.room || run.chat || "");
  const folder = line(run.cwd?.split("/").at(-1) ?? "");
  // A coding agent's chat is named after its folder.
  const place = dotted(hosts.value.length > 1 && host.name.value, chat, folder !== chat && folder);
  return (
    <div class={`status ${tone}`}>
      <Icon name={icon} />
      <p>
        <b>
          {askerName(run)} · {word}
        </b>
        <small>{place}</small>
      </p>
      <Age run={run} />
    </div>
  );
}

const asOneLine = (text: string): string => proseLine(text.replace(/\s+/g, " "));

function RunRow({ host, run }: { host: Host; run: LiveRun }): JSX.Element {
  return (
    <a class="run" href={`#${runRoute(host.id, run.id)}`}>
      <RunHead host={host} run={run} />
      <p class="run-task">{asOneLine(run.task ?? "")}</p>
      {active(run) ? <p class="run-now code">{line(run.step ?? "Thinking")}</p> : <p class="run-now">{asOneLine(run.cause || run.last || "")}</p>}
    </a>
  );
}

async function stopAll(some: Host[], runs: number): Promise<void> {
  const text = `This ends the present turn of ${count(runs, "run")} on ${listOf(some.map((host) => host.name.value))}.`;
  if (!(await confirm({ title: "Stop everything?", text, action: "Stop all" }))) return;
  const confirmed = await Promise.all(some.map((host) => attempt(host.runs.stop())));
  if (confirmed.every(Boolean)) toast("Everything has stopped.");
}

/** The runs of every host: those that are working, then those that ended last. */
export function RunList(): JSX.Element | null {
  const [earlier, setEarlier] = useState(false);
  useEffect(() => {
    runsInView.value = visible.value;
    // A host that has not listed its cards yet starts following its runs once it has.
    for (const host of hosts.peek()) if (host.current.peek()) void host.runs.follow();
    return () => void (runsInView.value = false);
  }, [visible.value]);
  const rows = hosts.value
    .flatMap((host) => (host.runs.all.value ?? []).map((run) => ({ host, run })))
    .sort((a, b) => Number(active(b.run)) - Number(active(a.run)));
  const stoppable = rows.filter(({ run }) => run.stop);
  const shown = earlier ? rows : rows.slice(0, rows.filter(({ run }) => active(run)).length + ENDED_SHOWN);
  if (rows.length === 0) return null;
  return (
    <section aria-label="Runs">
      <div class="section-bar">
        <h2>Runs</h2>
        {stoppable.length > 0 && (
          <button type="button" onClick={() => void stopAll([...new Set(stoppable.map(({ host }) => host))], stoppable.length)}>
            Stop all
          </button>
        )}
      </div>
      {shown.map((row) => (
        <RunRow key={row.run.id} {...row} />
      ))}
      {shown.length < rows.length && (
        <button type="button" class="button plain" onClick={() => setEarlier(true)}>
          Show earlier runs
        </button>
      )}
    </section>
  );
}

/** Says who is working, or nothing if nobody is. */
export function whoWorks(): string {
  const names = [...new Set(hosts.value.flatMap((host) => host.runs.working.value.map(askerName)))];
  return names.length ? `${listOf(names)} ${names.length > 1 ? "are" : "is"} working.` : "";
}
