import type { JSX } from "preact";
import { line, prose } from "../core/text";
import type { Fact, Request, Tool } from "../core/wire";
import { count } from "../ui/words";
import { Command } from "./command";
import { Diff } from "./diff";
import { fitsWhole, preview } from "./pieces";
import type { View } from "./view";

/** How much of a diff, a tool call or a text the list shows whole. It is more than for a command, whose lines are denser. */
const LARGER_LIMIT = { lines: 16, length: 700 };

/** Reports whether a card in the list shows all of an approval's subject. */
export const showsWhole = ({ subject, text }: Request): boolean => fitsWhole(text, subject && LARGER_LIMIT);

function ToolCall({ tool, whole }: { tool: Tool; whole: boolean }): JSX.Element {
  const given = tool.arguments ?? [];
  const shown = whole ? given : given.slice(0, 3);
  return (
    <div class="panel tool">
      <h3>
        {tool.server && <span class="quiet">{line(tool.server)} · </span>}
        {line(tool.name)}
      </h3>
      {shown.map(({ name, value, json }, i) => (
        <section key={i}>
          <h4>
            {line(name)}
            {json && <span class="quiet"> JSON</span>}
            {!value && <span class="quiet"> empty</span>}
          </h4>
          {value && <Command text={value} whole={whole} noun="argument" />}
        </section>
      ))}
      {given.length === 0 && <p class="caption">No arguments</p>}
      {shown.length < given.length && <p class="caption shortened">Shortened: {count(given.length, "argument")} in all</p>}
    </div>
  );
}

/** A plan or a memory. It is only ever text: Markdown's links, images and HTML stay as they are written. */
function Text({ name = "", text, whole }: { name?: string; text: string; whole: boolean }): JSX.Element {
  const shown = prose(whole ? text : text.slice(0, preview(text).end));
  return (
    <div class="panel text">
      <h3>{line(name)}</h3>
      <div dir="auto">{shown.split(/^(#{1,6} .*)$/m).map((part, i) => (i % 2 ? <b key={i}>{part}</b> : part))}</div>
      {!whole && <p class="caption shortened">Shortened: {count(text.length, "character")} in all</p>}
    </div>
  );
}

/** What an approval is about. A subject that this app does not know is shown as its plain text. */
export function Subject({ card: { request }, whole: inSheet }: View): JSX.Element {
  const { subject, tool, edits, text, name, cwd, review } = request;
  const whole = inSheet || showsWhole(request);
  if (subject === "edit" && edits) return <Diff edits={edits} text={text} cwd={cwd} whole={whole} />;
  if (subject === "tool" && tool) return <ToolCall tool={tool} whole={whole} />;
  if (subject === "text") return <Text name={name} text={text} whole={whole} />;
  return <Command text={text} marks={review?.marks} whole={whole} />;
}

function Touched({ fact: { title, text, lines = [], more = 0 }, open }: { fact: Fact; open: boolean }): JSX.Element {
  return (
    <details class="touched" open={open}>
      <summary>
        {line(title)}
        {!text && ` (${lines.length + more})`}
      </summary>
      <Command text={text ?? [...lines, ...(more ? [`and ${more} more`] : [])].join("\n")} whole noun={text ? "script" : "list"} />
    </details>
  );
}

/** The scripts that a command runs, and the files or commits that it touches. A card's own sheet starts with them open. */
export function Touches({ card, whole }: View): JSX.Element {
  const facts = card.request.review?.facts ?? [];
  return <>{facts.map((fact, i) => <Touched key={i} fact={fact} open={whole} />)}</>;
}
