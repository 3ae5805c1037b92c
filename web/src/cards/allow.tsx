// The buttons that approve a request. The more a button allows, the harder it is to press by mistake.
import type { JSX } from "preact";
import { capital, line } from "../core/text";
import type { Choice, Request, Subject } from "../core/wire";
import { answer } from "../state/answer";
import { confirm } from "../ui/confirm";
import { HoldButton } from "../ui/hold";
import { askerName, listOf } from "../ui/words";
import { ChoiceButton, offers } from "./choices";
import type { View } from "./view";

const WIDER = {
  session: { label: "This session", verb: "allow for this session", span: "until this session ends" },
  always: { label: "Always", verb: "always allow", span: "until you revoke that" },
};

const NOUNS: Partial<Record<Subject, string>> = { command: "command", edit: "edit", tool: "tool call" };

const highRisk = ({ card }: View): boolean => card.request.review?.risk === "high";

// Describes what This session or Always would allow. Hermes lists the reasons for which it flagged the command, and other agents use their own words.
function covered({ covers = [], source }: Request): string {
  if (covers.length > 0 && source !== "hermes" && source !== "demo") return listOf(covers.map((cover) => line(cover)));
  const flags = listOf(covers.map((cover) => `“${line(cover)}”`));
  return flags ? `any command flagged as ${flags}` : "any command like this one";
}

async function confirmThen({ host, card }: View, choice: Choice, query: Parameters<typeof confirm>[0]): Promise<void> {
  if (await confirm({ ...query, stillApplies: card.waiting })) await answer(host, card, choice);
}

/** The Allow once button. For a high-risk request it has to be held, or else confirmed. */
export function AllowOnce(view: View): JSX.Element | null {
  if (!highRisk(view) || !offers(view, "once")) return <ChoiceButton view={view} choice="once" label="Allow once" look="primary" />;
  const { id, subject = "command" } = view.card.request;
  const query = { title: `Allow a high-risk ${NOUNS[subject] ?? "request"}?`, text: "What it does may be impossible to undo.", action: "Allow once" };
  return (
    <HoldButton
      // A hold that began on one card must not approve the card that replaces it.
      key={id}
      label="Hold to allow"
      onHeld={() => void answer(view.host, view.card, "once")}
      onCannotHold={() => void confirmThen(view, "once", query)}
    />
  );
}

// Always is confirmed at any risk: it also covers commands far worse than the one on the card.
function WiderButton({ view, choice }: { view: View; choice: keyof typeof WIDER }): JSX.Element | null {
  const { request } = view.card;
  const { label, verb, span } = WIDER[choice];
  const hold = highRisk(view);
  if (choice === "session" && !hold) return <ChoiceButton view={view} choice={choice} label={label} look="small" />;
  const query = {
    title: `${capital(verb)}?`,
    text: `${askerName(request)} will run ${covered(request)} without asking, even a far riskier one, ${span}.`,
    action: capital(verb),
    hold: hold ? `Hold to ${verb}` : undefined,
  };
  return (
    <button type="button" class="button small" onClick={() => void confirmThen(view, choice, query)}>
      {label}
    </button>
  );
}

/** The This session and Always buttons, if the card offers them, and a line on what they would allow. */
export function WiderChoices(view: View): JSX.Element | null {
  const choices = (["session", "always"] as const).filter((choice) => offers(view, choice));
  if (choices.length === 0) return null;
  return (
    <>
      <div class="buttons">
        {choices.map((choice) => (
          <WiderButton key={choice} view={view} choice={choice} />
        ))}
      </div>
      <p class="fine">
        {choices.length > 1 ? "Both allow" : "This allows"} {covered(view.card.request)}.
      </p>
    </>
  );
}

/** The For an hour and For a day buttons, which appear only in a card's sheet. The host offers neither at high risk. */
export function Grants(view: View): JSX.Element | null {
  if (!view.whole || !offers(view, "hour")) return null;
  return (
    <>
      <div class="buttons">
        <ChoiceButton view={view} choice="hour" label="For an hour" look="small" />
        <ChoiceButton view={view} choice="day" label="For a day" look="small" />
      </div>
      <p class="fine">Both allow only this exact command, in this directory, for {askerName(view.card.request)}.</p>
    </>
  );
}
