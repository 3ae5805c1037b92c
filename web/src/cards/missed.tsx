import type { JSX } from "preact";
import { runs } from "../core/text";
import type { ID, Missed } from "../core/wire";
import { askAgain } from "../state/answer";
import type { Host } from "../state/host";
import { hosts } from "../state/hosts";
import { clearMissed } from "../state/missed";
import { slots } from "../state/slots";
import { pauseTaps, tapsPaused } from "../state/tap-pause";
import { toast } from "../state/toast";
import { useAttempt } from "../ui/attempt";
import { Icon } from "../ui/icon";
import { askerName, dotted, rowText } from "../ui/words";
import { kindTitle } from "./header";
import { statusOfResult } from "./status";

interface AskAgainProps {
  host: Host;
  id: ID;
  disabled?: boolean;
  /** Called once the bot has been told. */
  onAsked?: () => void;
}

/** The button that tells the bot to ask an expired request again, if that is still possible. */
export function AskAgain({ host, id, disabled, onAsked }: AskAgainProps): JSX.Element | null {
  const [busy, attempt] = useAttempt();
  const missed = host.missed.get(id);
  if (!missed?.again) return null;
  const ask = async (): Promise<void> => {
    if (!(await attempt(askAgain(host, id)))) return;
    toast(`${askerName(missed)} was told to ask again.`);
    onAsked?.();
  };
  return (
    <button type="button" class="button small" disabled={disabled || busy} onClick={() => void ask()}>
      Ask again
    </button>
  );
}

function clear(...ids: ID[]): void {
  pauseTaps();
  clearMissed(ids);
}

function timeOf({ at }: Missed): string {
  const time = new Date(at);
  const today = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, { weekday: today ? undefined : "short", hour: "numeric", minute: "2-digit" });
}

function MissedRow({ host, missed }: { host: Host; missed: Missed }): JSX.Element {
  const { id, kind, text } = missed;
  const { word, detail, icon, tone } = statusOfResult(missed);
  return (
    <article class={`missed ${tone}`} aria-label={`${askerName(missed)}: ${word}`}>
      <div class="status">
        <Icon name={icon} />
        <p>
          <b>{word}</b>
          <small>{dotted(askerName(missed), hosts.value.length > 1 && host.name.value, timeOf(missed), detail)}</small>
        </p>
        <button type="button" class="round" aria-label="Clear" disabled={tapsPaused.value} onClick={() => clear(id)}>
          <Icon name="close" />
        </button>
      </div>
      <div class="missed-text">
        <p class={runs(kind) ? "clamped code" : "clamped"}>{rowText(text, kind) || kindTitle(kind)}</p>
        <AskAgain host={host} id={id} disabled={tapsPaused.value} onAsked={pauseTaps} />
      </div>
    </article>
  );
}

/** What the person missed on every host, newest first, until it is cleared. A card that is still on the screen is left out. */
export function MissedList(): JSX.Element | null {
  const onScreen = new Set(slots.value.map(({ card }) => card.request.id));
  const rows = hosts.value
    .flatMap((host) => host.missed.uncleared.value.map((missed) => ({ host, missed })))
    .filter(({ missed }) => !onScreen.has(missed.id))
    .sort((a, b) => Date.parse(b.missed.at) - Date.parse(a.missed.at));
  if (rows.length === 0) return null;
  return (
    <section aria-label="Missed">
      <div class="section-bar">
        <h2>Missed</h2>
        {rows.length > 1 && (
          <button type="button" disabled={tapsPaused.value} onClick={() => clear(...rows.map(({ missed }) => missed.id))}>
            Clear all
          </button>
        )}
      </div>
      {rows.map((row) => (
        <MissedRow key={row.missed.id} {...row} />
      ))}
    </section>
  );
}
