import { effect, type ReadonlySignal, signal } from "@preact/signals";
import type { JSX } from "preact";
import { HoldButton } from "./hold";
import { useArmed } from "./hooks";
import { Sheet } from "./sheet";

interface Query {
  title: string;
  text: string;
  /** The words on the button that says yes. */
  action: string;
  /** Set if confirming risks nothing, so that the button is not red. */
  harmless?: boolean;
  /** If set, the person has to hold a button with these words. Someone who cannot hold it is then given the ordinary button. */
  hold?: string;
  /** Once this is false, the dialog closes as if it had been cancelled. */
  stillApplies?: ReadonlySignal<boolean>;
}

const asked = signal<(Query & { at: number; reply: (yes: boolean) => void }) | undefined>(undefined);

/** Asks before going on, and resolves to the person's answer. */
export function confirm(query: Query): Promise<boolean> {
  asked.value?.reply(false);
  return new Promise((resolve) => {
    const reply = (yes: boolean): void => {
      asked.value = undefined;
      resolve(yes);
    };
    asked.value = { ...query, reply, at: performance.now() };
  });
}

effect(() => void (asked.value?.stillApplies?.value === false && asked.value.reply(false)));

/** Shows what confirm() asks. */
export function Confirmation(): JSX.Element | null {
  const query = asked.value;
  const armed = useArmed(query?.at);
  if (!query) return null;
  const [yes, no] = [() => query.reply(true), () => query.reply(false)];
  const offerPlainButton = (): void => void (asked.value = { ...query, hold: undefined, at: performance.now() });
  return (
    <Sheet title={query.title} onClose={no}>
      <p class="lead">{query.text}</p>
      <div class="stack">
        <fieldset disabled={!armed}>
          {query.hold ? (
            <HoldButton label={query.hold} onHeld={yes} onCannotHold={offerPlainButton} />
          ) : (
            <button class={query.harmless ? "button primary" : "button danger"} onClick={yes}>
              {query.action}
            </button>
          )}
        </fieldset>
        <button class="button" onClick={no}>
          Cancel
        </button>
      </div>
    </Sheet>
  );
}
