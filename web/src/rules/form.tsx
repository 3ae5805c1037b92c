import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { MAX_PATTERN } from "../core/limits";
import { line, proseLine } from "../core/text";
import type { Action, Entry, Request, Rule, Settings, Target } from "../core/wire";
import type { Host } from "../state/host";
import { useAttempt } from "../ui/attempt";
import { Options, Row, Section, Select, TextRow, Toggle } from "../ui/rows";
import { Warnings } from "../ui/screen";
import { Sheet } from "../ui/sheet";
import { count } from "../ui/words";
import { Matches, useTrial } from "./preview";
import { ACTIONS, ruleGaps, TARGETS } from "./words";

/** A call that a rule starts from: a request, or an entry of the record. */
export type Example = Pick<Request, "text" | "cwd" | "subject" | "tool" | "edits"> & Pick<Entry, "kind" | "paths">;

type Suggestion = Pick<Rule, "target" | "pattern">;

/** How much of a command is sent for suggestions, and how many of a call's files are offered. */
const SUGGEST_FROM = { text: 16_000, paths: 3 };

const EFFECTS: Record<Action, string> = {
  deny: "The call is refused in every mode, and the bot is told why.",
  ask: "You are asked every time, in every mode. The computer’s own prompt can still answer alone.",
  allow: "It runs unasked if the rest of the call is allowed or harmless. A wildcard never allows a danger that Assent finds.",
};
const PATTERNS: Record<Target, { example: string; help: string }> = {
  command: { example: "git push *", help: "One program with its arguments. * stands for any text." },
  tool: { example: "github:*", help: "A tool’s name, or server:name. * stands for any text." },
  path: { example: "~/backups", help: "A file, or a directory with all that is in it. A name such as .env or *.pem matches anywhere." },
};
/** A phone's keyboard must leave patterns and paths as they are typed. */
const VERBATIM = { autocapitalize: "none", autocorrect: "off", spellcheck: false, maxLength: MAX_PATTERN } as const;

async function suggest(host: Host, { subject, text, cwd, tool, edits, paths }: Example): Promise<Suggestion[]> {
  if (!subject) {
    const { patterns = [] } = await host.call({ suggest: { text: text.slice(0, SUGGEST_FROM.text), cwd } });
    return patterns.map((pattern) => ({ target: "command", pattern }));
  }
  const files = (paths ?? edits?.map((edit) => edit.path) ?? []).slice(0, SUGGEST_FROM.paths);
  const byPath = files.map((path): Suggestion => ({ target: "path", pattern: /^[/~]/.test(path) || !cwd ? path : `${cwd}/${path}` }));
  const names = !tool ? [] : tool.server ? [`${tool.server}:${tool.name}`, `${tool.server}:*`] : [tool.name];
  const byTool = names.map((pattern): Suggestion => ({ target: "tool", pattern }));
  return subject === "edit" ? [...byPath, ...byTool] : [...byTool, ...byPath];
}

interface PartProps {
  rule: Rule;
  edit: (change: Partial<Rule>) => void;
  settings?: Settings;
}

function Pattern({ rule, edit, suggestions, refusal }: PartProps & { suggestions: Suggestion[]; refusal?: string }): JSX.Element {
  const targets = (Object.keys(TARGETS) as Target[]).map((value) => ({ value, label: TARGETS[value] }));
  const others = suggestions.filter(({ target, pattern }) => target !== rule.target || pattern !== rule.pattern);
  return (
    <>
      <Section note={refusal ? <span role="alert">{refusal}</span> : PATTERNS[rule.target].help}>
        <Select label="Applies to" value={rule.target} options={targets} onChange={(target) => edit({ target })} />
        <TextRow label="Pattern" class="code" {...VERBATIM} placeholder={PATTERNS[rule.target].example} value={rule.pattern} onInput={(pattern) => edit({ pattern })} />
      </Section>
      {others.length > 0 && (
        <Section title="Or use">
          {others.map((other) => (
            <Row
              key={other.target + other.pattern}
              tone="action"
              label={<span class="clamped code">{line(other.pattern)}</span>}
              detail={other.target !== "command" && TARGETS[other.target]}
              onClick={() => edit(other)}
            />
          ))}
        </Section>
      )}
    </>
  );
}

function Scope({ rule, edit, settings, dir }: PartProps & { dir?: string }): JSX.Element {
  const bots = (settings?.bots ?? []).map((bot) => ({ value: bot.id, label: proseLine(bot.title) }));
  return (
    <Section title="Only for">
      <Select label="Bot" value={rule.bot ?? ""} options={[{ value: "", label: "Every bot" }, ...bots]} onChange={(bot) => edit({ bot })} />
      <TextRow label="Directory" {...VERBATIM} placeholder="Anywhere" value={rule.cwd ?? ""} onInput={(cwd) => edit({ cwd })} />
      {dir && !rule.cwd && <Row tone="action" label="Use this call’s directory" detail={line(dir)} onClick={() => edit({ cwd: dir })} />}
    </Section>
  );
}

function Terms({ rule, edit, settings }: PartProps): JSX.Element {
  const deciders = settings?.devices.filter((device) => device.role !== "viewer").length ?? 1;
  const options = Array.from({ length: deciders }, (_, i) => ({ value: i + 1, label: count(i + 1, "device") }));
  return (
    <Section title="An approval needs" note={rule.passkey && "Settings and new devices then need a passkey too, or they would be a way around this rule."}>
      {deciders > 1 && <Select label="Approvals" value={rule.quorum ?? 1} options={options} onChange={(quorum) => edit({ quorum })} />}
      <Toggle label="A passkey" checked={!!rule.passkey} onChange={(passkey) => edit({ passkey })} />
    </Section>
  );
}

/** The form for a new rule. It shows what the rule would have matched before it can be saved. */
export function RuleSheet({ host, example, onClose }: { host: Host; example?: Example; onClose: () => void }): JSX.Element {
  const [draft, setDraft] = useState<Rule>({ action: "ask", target: "command", pattern: "" });
  const [suggestions, setSuggestions] = useState<Suggestion[]>([]);
  const [saving, attempt] = useAttempt();
  useEffect(() => {
    host.settings.load().catch(console.warn);
    if (!example) return;
    suggest(host, example).then((found) => {
      setSuggestions(found);
      setDraft((typed) => (typed.pattern ? typed : { ...typed, ...found[0] }));
    }, console.warn);
  }, [host]);
  const rule = draft.action === "ask" ? draft : { ...draft, quorum: undefined, passkey: undefined };
  const { trial, current } = useTrial(host, rule);
  const parts = { rule, settings: host.settings.current.value, edit: (change: Partial<Rule>) => setDraft((old) => ({ ...old, ...change })) };
  const save = async (): Promise<void> => {
    if (await attempt(host.settings.change({ add_rule: rule }))) onClose();
  };
  const actions = (["ask", "allow", "deny"] as const).map((value) => ({ value, label: ACTIONS[value] }));
  const warnings = [...(trial?.fault ? [trial.fault] : []), ...ruleGaps(parts.settings?.bots, rule.bot)];
  return (
    <Sheet title="New rule" onClose={onClose}>
      <Section note={EFFECTS[rule.action]}>
        <Options label="What the rule does" value={rule.action} options={actions} onChange={(action) => parts.edit({ action })} />
      </Section>
      <Pattern {...parts} suggestions={suggestions} refusal={trial?.refusal} />
      <Scope {...parts} dir={example?.cwd} />
      {rule.action === "ask" && <Terms {...parts} />}
      {trial?.preview && <Matches preview={trial.preview} />}
      <Warnings sentences={warnings} />
      <div class="stack">
        <button class="button primary" disabled={saving || !current || !trial?.preview} onClick={() => void save()}>
          Save the rule
        </button>
      </div>
    </Sheet>
  );
}
