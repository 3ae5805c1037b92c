import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { MAX_MESSAGE } from "../core/limits";
import { explain } from "../core/refusal";
import type { ID } from "../core/wire";
import type { Host } from "../state/host";
import { active, type LiveRun } from "../state/runs";
import { storedSignal } from "../state/stored";
import { TextArea } from "../ui/textarea";
import { askerName } from "../ui/words";

/** The status of the last message to a run. */
interface Delivery {
  sending?: boolean;
  word: string;
  problem?: boolean;
}

// Drafts and statuses outlive the sheet. Drafts also outlive a reload.
const drafts = storedSignal<Record<ID, string | undefined>>("sessionStorage", "run-drafts", {});
const deliveries = signal<Record<ID, Delivery | undefined>>({});

const setDraft = (id: ID, text?: string): void => void (drafts.value = { ...drafts.value, [id]: text || undefined });
const setDelivery = (id: ID, delivery?: Delivery): void => void (deliveries.value = { ...deliveries.value, [id]: delivery });

async function send(host: Host, run: LiveRun): Promise<void> {
  if (deliveries.value[run.id]?.sending) return;
  setDelivery(run.id, { sending: true, word: "Sending…" });
  try {
    await host.runs.say(run.id, drafts.value[run.id] ?? "");
    setDraft(run.id);
    setDelivery(run.id, { word: active(run) ? `Delivered. ${askerName(run)} reads it after its present step.` : "Delivered." });
  } catch (error) {
    setDelivery(run.id, { word: explain(error), problem: true });
  }
}

/** The field for a message to a run. What was typed stays until the agent has taken it. */
export function Reply({ host, run }: { host: Host; run: LiveRun }): JSX.Element {
  const [text = "", delivery] = [drafts.value[run.id], deliveries.value[run.id]];
  return (
    <>
      <label class="field">
        Message to {askerName(run)}
        <TextArea
          rows={2}
          maxLength={MAX_MESSAGE / 4}
          value={text}
          readOnly={delivery?.sending}
          onInput={(event) => {
            setDraft(run.id, event.currentTarget.value);
            setDelivery(run.id);
          }}
        />
      </label>
      <button type="button" class="button primary" disabled={!text.trim() || delivery?.sending} onClick={() => void send(host, run)}>
        Send
      </button>
      <p class={delivery?.problem ? "run-note bad" : "run-note"} role="status">
        {delivery?.word}
      </p>
    </>
  );
}
