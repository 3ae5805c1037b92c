// What an agent said and did, shown on a card and on a run. It is always drawn as plain text.
import type { JSX } from "preact";
import { line, prose } from "../core/text";
import { askerName } from "../ui/words";
import type { View } from "./view";

/** How many characters of an agent's last words a card in the list shows. A question shows more, as it may refer to them. */
const LAST_WORDS = { question: 600, other: 160 };

/** What an agent said last. A shortened text keeps its end, which is what led to the request. */
export function Words({ name, words, whole, most = 0 }: { name: string; words?: string; whole: boolean; most?: number }): JSX.Element | null {
  if (!words) return null;
  const cut = !whole && words.length > most;
  return (
    <figure class="agent-words">
      <figcaption>{name} said</figcaption>
      <blockquote dir="auto">{cut ? `…${prose([...words.slice(-most)].slice(1).join(""))}` : prose(words)}</blockquote>
    </figure>
  );
}

/** What an agent did. */
export function Steps({ title, steps }: { title: string; steps?: string[] }): JSX.Element | null {
  if (!steps?.length) return null;
  return (
    <figure class="agent-steps">
      <figcaption>{title}</figcaption>
      <ol class="code" translate={false}>
        {steps.map((step, i) => (
          <li key={i}>{line(step)}</li>
        ))}
      </ol>
    </figure>
  );
}

/** What led to a request: the agent's last words and, in the card's own sheet, its last steps. */
export function Context({ card: { request, terms }, whole }: View): JSX.Element {
  const { words, steps } = terms.value.context ?? {};
  const most = request.kind === "question" ? LAST_WORDS.question : LAST_WORDS.other;
  return (
    <>
      <Words name={askerName(request)} words={words} whole={whole} most={most} />
      {whole && <Steps title="Steps before this" steps={steps} />}
    </>
  );
}
