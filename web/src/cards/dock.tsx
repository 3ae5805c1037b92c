import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { repeatable } from "../state/layout";
import { tapsPaused } from "../state/tap-pause";
import { replace } from "../state/route";
import { dismiss } from "../state/slots";
import { toast } from "../state/toast";
import { attempt } from "../ui/attempt";
import { useArmed } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { askerName } from "../ui/words";
import { type Status, statusOf, watching } from "./status";
import type { View } from "./view";

async function askAgain({ host, card, whole }: View): Promise<void> {
  if (!(await attempt(host.call({ again: card.request.id })))) return;
  toast(`${askerName(card.request)} was told to ask again.`);
  dismiss(card);
  if (whole) replace("");
}

/** A card's status, with what can still be done about an ended one. */
export function StatusPanel({ view, status, about }: { view: View; status: Status; about?: string }): JSX.Element {
  const { host, card, whole } = view;
  // A host that sleeps all night gives no outcome, and its cards would stand above every other host's.
  const stranded = card.overdue.value && host.unreachable.value && !card.sending.value;
  // These buttons appear where a thumb was just aiming at others.
  const armed = useArmed(card.endedAt);
  return (
    <div class={`status ${status.tone}`}>
      <Icon name={status.icon} />
      <p role="status">
        <b>{status.word}</b>
        {status.detail && <small>{status.detail}</small>}
        {about && <small class="about">{about}</small>}
      </p>
      {repeatable(card) && (
        <button type="button" class="button small" disabled={!armed} onClick={() => void askAgain(view)}>
          Ask again
        </button>
      )}
      {(card.ending.value || stranded) && !whole && (
        <button type="button" class="round" aria-label="Clear" disabled={!armed} onClick={() => dismiss(card)}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

/** The foot of a card. Its status lies over its buttons, so that the card keeps its height to the end. */
export function Dock({ view, children }: { view: View; children?: ComponentChildren }): JSX.Element {
  const status = statusOf(view);
  const [appeared] = useState(view.whole ? performance.now() : view.card.appeared);
  const armed = useArmed(appeared) && !tapsPaused.value;
  return (
    <div class="dock">
      {!watching(view) && (
        <fieldset class={status && "covered"} disabled={!!status || !armed}>
          {children}
        </fieldset>
      )}
      {status && <StatusPanel view={view} status={status} />}
    </div>
  );
}
