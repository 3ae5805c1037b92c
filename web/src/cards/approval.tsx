import type { JSX } from "preact";
import { MAX_CONTEXT } from "../core/limits";
import { proseLine } from "../core/text";
import { MakeRule } from "../rules/make";
import { TextArea } from "../ui/textarea";
import { askerName, listOf } from "../ui/words";
import { Grants, AllowOnce, WiderChoices } from "./allow";
import { ChoiceButton, DetailsLink, offers, OpenButton } from "./choices";
import { Context } from "./context";
import { Dock } from "./dock";
import { Facts, RiskLine } from "./facts";
import { statusOf, watchOnlyStatus } from "./status";
import { showsWhole, Subject, Touches } from "./subject";
import type { View } from "./view";

/** The host limits a note in bytes, and a character takes at most four. */
const MAX_NOTE = MAX_CONTEXT / 4;

function Quorum({ card }: View): JSX.Element | null {
  const { quorum = 0, approvals = [] } = card.terms.value;
  const ending = card.ending.value;
  if (quorum < 2) return null;
  const voters = ending?.outcome === "approved" ? (ending.by ?? approvals) : approvals;
  return (
    <p class="quorum">
      <progress max={quorum} value={voters.length} aria-label="Approvals" />
      <span>
        {voters.length} of {quorum} approvals{voters.length > 0 && `: ${listOf(voters.map((voter) => proseLine(voter.name)))}`}
      </span>
    </p>
  );
}

function AllowButton(view: View): JSX.Element | null {
  const { host, card, whole } = view;
  const me = host.record.value.identity.id;
  const { quorum = 0, approvals = [] } = card.terms.value;
  // If a quorum was lowered, a request can have enough approvals and still wait. One device must then approve again, so the button stays.
  if (approvals.length < quorum && approvals.some((voter) => voter.id === me)) {
    return (
      <button class="button" disabled>
        You approved
      </button>
    );
  }
  if (!whole && !showsWhole(card.request)) return <OpenButton view={view} label="Read it all" />;
  return <AllowOnce {...view} />;
}

/** A command, an edit, a tool call or a text that needs approval. A shortened card can be denied, but not approved. */
export function Approval(view: View): JSX.Element {
  const { card, whole } = view;
  const { review, takes_note } = card.request;
  const { note = "" } = card.draft.value;
  const readable = whole || showsWhole(card.request);
  const moreChoices = !statusOf(view) && readable && (takes_note || offers(view, "hour"));
  return (
    <>
      <Subject {...view} />
      {!card.request.reviewing && <RiskLine review={review} whole={whole} />}
      <Touches {...view} />
      <Facts {...view} />
      <Context {...view} />
      <DetailsLink view={view} label={moreChoices ? "Details and more choices" : "Details"} />
      <Quorum {...view} />
      {whole && <MakeRule host={view.host} example={card.request} />}
      {whole && takes_note && !watchOnlyStatus(view) && (
        <label class="field">
          Note for {askerName(card.request)}
          <TextArea
            rows={1}
            placeholder="Optional, sent with Deny"
            maxLength={MAX_NOTE}
            value={note}
            readOnly={!!statusOf(view)}
            onInput={(event) => card.edit({ note: event.currentTarget.value })}
          />
        </label>
      )}
      <Dock view={view}>
        <div class="buttons">
          <ChoiceButton
            view={view}
            choice="deny"
            label={note.trim() ? "Deny with note" : "Deny"}
            extras={{ note: note.trim() || undefined }}
          />
          <AllowButton {...view} />
        </div>
        {card.terms.value.stoppable && (
          <ChoiceButton view={view} choice="deny" label="Deny and stop" look="small" extras={{ note: note.trim() || undefined, stop: true }} />
        )}
        <Grants {...view} />
        {readable && <WiderChoices {...view} />}
      </Dock>
    </>
  );
}
