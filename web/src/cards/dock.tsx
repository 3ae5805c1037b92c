import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { takeBack } from "../state/answer";
import { atLaunch, replace } from "../state/route";
import { dismiss } from "../state/slots";
import { tapsPaused } from "../state/tap-pause";
import { useArmed } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Warning } from "../ui/screen";
import { AskAgain } from "./missed";
import { type Status, statusOf, watchOnlyStatus } from "./status";
import type { View } from "./view";

/** Take back appears this long after an answer was sent, plus the pause for taps. Most answers are confirmed well before that. */
const SLOW_ANSWER = 1000;

function TakeBack({ host, card }: View): JSX.Element | null {
  const sent = card.sent.value;
  const slow = useArmed(sent && sent.at + SLOW_ANSWER);
  if (!slow || !sent || sent.choice !== card.sending.value || card.terms.value.handed) return null;
  return (
    <button type="button" class="button small" onClick={() => takeBack(host, card)}>
      Take back
    </button>
  );
}

/** A card's status, with what can still be done about an ended one. */
export function StatusPanel({ view, status, about }: { view: View; status: Status; about?: string }): JSX.Element {
  const { host, card, whole } = view;
  // A sleeping host sends no outcome. Its overdue cards can be cleared, or they would stay above the cards of every other host.
  const stranded = card.overdue.value && host.unreachable.value && !card.sending.value;
  // These buttons appear where a thumb was just aiming at others.
  const armed = useArmed(card.endedAt);
  const asked = (): void => {
    dismiss(card);
    replace("");
  };
  return (
    <div class={`status ${status.tone}`}>
      <Icon name={status.icon} />
      <p role="status">
        <b>{status.word}</b>
        {status.detail && <small>{status.detail}</small>}
        {about && <small class="about">{about}</small>}
      </p>
      <TakeBack {...view} />
      <AskAgain host={host} id={card.request.id} disabled={!armed} onAsked={asked} />
      {(card.ending.value || stranded) && !whole && (
        <button type="button" class="round" aria-label="Clear" disabled={!armed} onClick={() => dismiss(card)}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

function Ended({ view, status }: { view: View; status: Status }): JSX.Element {
  const armed = useArmed(view.card.endedAt);
  return (
    <>
      <div class="dock">
        <StatusPanel view={view} status={status} />
      </div>
      <button type="button" class="button" disabled={!armed} onClick={() => replace("")}>
        Done
      </button>
    </>
  );
}

/** The foot of a card. Its status lies over its buttons, so that the card keeps its height to the end. */
export function Dock({ view, children }: { view: View; children?: ComponentChildren }): JSX.Element {
  const status = statusOf(view);
  // A sheet that opens at launch covers no other button, so its buttons need no pause.
  const appeared = useMemo(() => (view.whole && !atLaunch() ? performance.now() : view.card.appeared), [view.card]);
  const armed = useArmed(appeared) && !tapsPaused.value;
  // No card stands below a sheet, so in a sheet the outcome need not keep the height of the buttons.
  if (view.whole && view.card.ending.value && status) return <Ended view={view} status={status} />;
  return (
    <div class="dock">
      {!watchOnlyStatus(view) && (
        <fieldset class={status && "covered"} disabled={!!status || !armed}>
          {view.card.warning.value && (
            <div role="alert">
              <Warning>{view.card.warning.value}</Warning>
            </div>
          )}
          {children}
        </fieldset>
      )}
      {status && <StatusPanel view={view} status={status} />}
    </div>
  );
}
