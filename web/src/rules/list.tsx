import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { line, proseLine } from "../core/text";
import type { Grant, Rule } from "../core/wire";
import type { Editor } from "../screens/settings/page";
import { RevokeButton } from "../screens/settings/revoke";
import { now } from "../state/clock";
import { confirm } from "../ui/confirm";
import { Row, Section } from "../ui/rows";
import { Warnings } from "../ui/screen";
import { dotted, timeLeft } from "../ui/words";
import { RuleSheet } from "./form";
import { ACTIONS, ruleDetail, ruleGaps } from "./words";

const ORDER = Object.keys(ACTIONS);

function RuleRow({ editor, rule }: { editor: Editor; rule: Rule }): JSX.Element {
  const [pattern, detail] = [line(rule.pattern), ruleDetail(rule, editor.settings.bots)];
  const remove = async (): Promise<void> => {
    if (await confirm({ title: "Remove this rule?", text: dotted(pattern, detail), action: "Remove" })) await editor.change({ remove_rule: rule.id });
  };
  const button = (
    <button class="revoke" aria-label={`Remove the rule ${pattern}`} onClick={() => void remove()}>
      Remove
    </button>
  );
  return <Row label={<span class="code">{pattern}</span>} detail={detail} value={button} />;
}

function GrantRow({ editor, grant }: { editor: Editor; grant: Grant }): JSX.Element | null {
  const left = editor.host.settings.received + (grant.left ?? 0) - now();
  if (left <= 0) return null;
  return (
    <Row
      label={<span class="code">{line(grant.text)}</span>}
      detail={dotted("Allow exactly this", proseLine(grant.bot), line(grant.cwd), `${timeLeft(left)} left`)}
      value={<RevokeButton editor={editor} what={line(grant.text)} edit={{ revoke_grant: grant.id }} />}
    />
  );
}

/** The rules that ask, allow and deny, and after them the grants. */
export function RuleList(editor: Editor): JSX.Element {
  const { rules, grants = [], bots } = editor.settings;
  const [adding, setAdding] = useState(false);
  const list = (rules.list ?? []).toSorted((a, b) => ORDER.indexOf(a.action) - ORDER.indexOf(b.action));
  const gaps = list.some((rule) => rule.action !== "allow") ? ruleGaps(bots) : [];
  return (
    <>
      <Section title="Ask, allow or deny" note="Deny beats ask, and ask beats allow. While Assent is stopped, ask and deny still hold, and allow does not.">
        {list.map((rule) => (
          <RuleRow key={rule.id} editor={editor} rule={rule} />
        ))}
        {grants.map((grant) => (
          <GrantRow key={grant.id} editor={editor} grant={grant} />
        ))}
        <Row tone="action" label="Add a rule" onClick={() => setAdding(true)} />
      </Section>
      <Warnings sentences={gaps} />
      {adding && <RuleSheet host={editor.host} onClose={() => setAdding(false)} />}
    </>
  );
}
