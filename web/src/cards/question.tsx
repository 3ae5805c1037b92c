import type { JSX } from "preact";
import { useId, useRef } from "preact/hooks";
import { prose } from "../core/text";
import type { Question } from "../core/wire";
import { answer, extend } from "../state/answer";
import type { ReplyDraft } from "../state/drafts";
import { TextArea } from "../ui/textarea";
import { count } from "../ui/words";
import { ChoiceButton, DetailsLink, OpenButton } from "./choices";
import { Dock } from "./dock";
import { Facts } from "./facts";
import { statusOf } from "./status";
import type { View } from "./view";

/** The largest batch of questions that can be answered in the list. A larger batch opens in its sheet. */
const IN_LIST = { rows: 12, length: 1500 };
const BLANK: ReplyDraft = { picked: [], typed: "" };

/** Returns the reply to a question: the labels picked, in the question's order, then the text typed. */
function replyOf({ choices = [], multi }: Question, { picked, typed }: ReplyDraft): string[] {
  const labels = choices.filter((choice) => picked.includes(choice));
  return typed.trim() && (multi || labels.length === 0) ? [...labels, typed.trim()] : labels;
}

function fitsList(questions: Question[]): boolean {
  const rows = questions.flatMap((question) => [question.text, ...(question.choices ?? [])]);
  return rows.length <= IN_LIST.rows && rows.reduce((length, row) => length + row.length, 0) <= IN_LIST.length;
}

interface QuestionFieldProps {
  question: Question;
  draft: ReplyDraft;
  disabled: boolean;
  onChange: (draft: ReplyDraft) => void;
}

// If a question takes only one reply, typing unpicks the choice. Picking a choice keeps the typed text, but does not send it.
function QuestionField({ question: { text, choices = [], multi, choices_only }, draft, disabled, onChange }: QuestionFieldProps): JSX.Element {
  const group = useId();
  const toggle = (choice: string): void => {
    const others = multi ? draft.picked.filter((other) => other !== choice) : [];
    onChange({ ...draft, picked: draft.picked.includes(choice) ? others : [...others, choice] });
  };
  const setAside = !multi && draft.picked.length > 0 && !!draft.typed.trim();
  const prompt = choices.length === 0 ? "Type a reply" : multi ? "Add something else" : "Or type a reply";
  return (
    <fieldset class="question">
      <legend dir="auto">{prose(text)}</legend>
      {multi && choices.length > 1 && <p class="quiet">Pick any that apply</p>}
      {choices.map((choice) => (
        <label key={choice} class="option">
          <input
            type={multi ? "checkbox" : "radio"}
            name={group}
            checked={draft.picked.includes(choice)}
            disabled={disabled}
            onClick={() => toggle(choice)}
          />
          <span dir="auto">{prose(choice)}</span>
        </label>
      ))}
      {!choices_only && (
        <TextArea
          rows={choices.length ? 1 : 3}
          aria-label={prompt}
          placeholder={prompt}
          class={setAside ? "set-aside" : undefined}
          dir="auto"
          readOnly={disabled}
          value={draft.typed}
          onInput={(event) => onChange({ picked: multi ? draft.picked : [], typed: event.currentTarget.value })}
        />
      )}
      {setAside && <p class="quiet">This text is not sent while a choice is picked.</p>}
    </fieldset>
  );
}

function Form({ view, questions }: { view: View; questions: Question[] }): JSX.Element {
  const { host, card } = view;
  const extended = useRef(view.whole);
  const drafts = questions.map((_, i) => card.draft.value.replies?.[i] ?? BLANK);
  const replies = questions.map((question, i) => replyOf(question, drafts[i] ?? BLANK));
  const given = replies.filter((reply) => reply.length > 0).length;
  const change = (i: number, draft: ReplyDraft): void => {
    card.edit({ replies: drafts.with(i, draft) });
    if (!extended.current) extend(host, card);
    extended.current = true;
  };
  return (
    <>
      {questions.map((question, i) => (
        <QuestionField
          key={i}
          question={card.request.watch_only ? { ...question, choices_only: true } : question}
          draft={drafts[i] ?? BLANK}
          disabled={!!statusOf(view)}
          onChange={(draft) => change(i, draft)}
        />
      ))}
      <Facts {...view} />
      <Dock view={view}>
        <div class="buttons">
          <ChoiceButton view={view} choice="skip" label="Skip" />
          <button class="button primary" disabled={given === 0} onClick={() => void answer(host, card, "answer", { replies })}>
            {given > 0 && given < questions.length ? `Send ${given} of ${questions.length}` : "Send"}
          </button>
        </div>
      </Dock>
    </>
  );
}

/** One question or a batch. */
export function Questions(view: View): JSX.Element {
  const { text, questions = [{ text }] } = view.card.request;
  if (view.whole || fitsList(questions)) return <Form view={view} questions={questions} />;
  return (
    <>
      <p class="words clamped">{prose(text.slice(0, IN_LIST.length))}</p>
      <DetailsLink view={view} label={`Shortened: ${count(questions.length, "question")} in all`} />
      <Dock view={view}>
        <div class="buttons">
          <ChoiceButton view={view} choice="skip" label="Skip" />
          <OpenButton view={view} label="Answer" />
        </div>
      </Dock>
    </>
  );
}
