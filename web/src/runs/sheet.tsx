import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Steps, Words } from "../cards/context";
import { FactList } from "../cards/facts";
import { AskAgain } from "../cards/missed";
import { line, prose } from "../core/text";
import type { Host } from "../state/host";
import { findHost } from "../state/hosts";
import { replace } from "../state/route";
import type { LiveRun } from "../state/runs";
import { useAttempt } from "../ui/attempt";
import { Callout, Empty, Warning } from "../ui/screen";
import { Sheet } from "../ui/sheet";
import { askerName } from "../ui/words";
import { RunHead } from "./list";
import { Reply } from "./reply";

interface Props {
  host: Host;
  run: LiveRun;
}

function Stop({ host, run }: Props): JSX.Element | null {
  const [busy, attempt] = useAttempt();
  if (!run.stop) return null;
  return (
    <>
      <button type="button" class="button danger" disabled={busy} onClick={() => void attempt(host.runs.stop(run.id))}>
        {busy ? "Stopping…" : "Stop"}
      </button>
      {run.stop === "refuse" && (
        <p class="run-note">{askerName(run)} cannot be interrupted. Its present step will finish, and its further tool calls will be refused.</p>
      )}
    </>
  );
}

function Notes({ host, run }: Props): JSX.Element {
  const name = askerName(run);
  return (
    <>
      {run.cause && <Warning>{prose(run.cause)}</Warning>}
      {run.state === "gone" && <Callout icon="warning">{name} ended on the computer in the middle of its turn.</Callout>}
      {run.state === "waiting" && (
        <button type="button" class="button primary" onClick={() => replace("")}>
          See what it asks
        </button>
      )}
      {run.stalled && (
        <>
          <Warning icon="clock">A request of {name} expired with no answer, so that step did not run.</Warning>
          <AskAgain host={host} id={run.stalled} />
        </>
      )}
    </>
  );
}

function RunBody({ host, run }: Props): JSX.Element {
  return (
    <div class="card run-body">
      <RunHead host={host} run={run} />
      <Notes host={host} run={run} />
      <FactList
        whole
        facts={[
          ["You said", run.task && `“${prose(run.task)}”`],
          ["Directory", run.cwd && <span class="path">{line(run.cwd)}</span>],
        ]}
      />
      <Words name={askerName(run)} words={run.last} whole />
      <Stop host={host} run={run} />
      {run.reply ? <Reply host={host} run={run} /> : run.no_reply && <p class="run-note">{prose(run.no_reply)}</p>}
      <Steps title="Latest steps, newest first" steps={run.steps?.toReversed()} />
    </div>
  );
}

/** One run, with its steps and last words. `name` is "<host>.<id>". */
export function RunSheet({ name }: { name: string }): JSX.Element {
  const [hostID = "", id] = name.toLowerCase().split(".");
  const host = findHost(hostID);
  const all = host?.runs.all.value;
  const run = all?.find((each) => each.id === id);
  useEffect(() => {
    if (run) host?.runs.showWhole(id);
    return () => host?.runs.showWhole();
  }, [!!run]);
  const outage = host?.outage.value;
  return (
    <Sheet title="Run" routed onClose={() => replace("")}>
      {outage && <Warning>{outage.detail}</Warning>}
      {host && run && <RunBody host={host} run={run} />}
      {!run && (!host || all) && (
        <Empty icon="dash" title="This run is no longer listed">
          Its agent has been closed, or its last turn was over a day ago.
        </Empty>
      )}
      {host && !all && !outage && <Empty icon="spinner" title={`Asking ${host.name.value}`} />}
    </Sheet>
  );
}
