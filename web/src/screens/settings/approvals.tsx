import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { line, prose, proseLine, sentence } from "../../core/text";
import type { Mode, Profile } from "../../core/wire";
import type { Host } from "../../state/host";
import { confirm } from "../../ui/confirm";
import { Options, Row, Section, Select } from "../../ui/rows";
import { Callout, Empty } from "../../ui/screen";
import { count } from "../../ui/words";
import { type Editor, HostPage } from "./page";
import { RevokeButton } from "./revoke";

const MODES: { value: Mode; label: string; detail: string }[] = [
  { value: "smart", label: "Smart", detail: "Asks unless a command is harmless." },
  { value: "manual", label: "Ask every time", detail: "Asks about every flagged command." },
  { value: "off", label: "Never ask", detail: "Runs commands without approval." },
];
const TIMEOUTS = [30, 60, 120, 300, 600, 1800, 3600];

/** Returns what a profile's bot is called. */
export const profileName = (profile: Profile): string => proseLine(profile.title || profile.name);

const keyOf = ({ agent, name }: Profile): string => `${agent}/${name}`;

function duration(seconds?: number): string {
  if (seconds === undefined) return "Hermes’s default";
  if (seconds >= 3600 && seconds % 3600 === 0) return count(seconds / 3600, "hour");
  return seconds >= 60 && seconds % 60 === 0 ? count(seconds / 60, "minute") : count(seconds, "second");
}

function ProfileSettings({ editor, profile }: { editor: Editor; profile: Profile }): JSX.Element {
  const { change } = editor;
  const { agent, name, mode, timeout, allowlist = [], warnings = [], fault } = profile;
  if (fault)
    return (
      <Callout tone="warn" icon="warning">
        {prose(sentence(fault))}
      </Callout>
    );
  const setMode = async (next: Mode): Promise<void> => {
    const text = `${profileName(profile)} will run dangerous commands, such as deleting files, without asking anyone.`;
    if (next !== "off" || (await confirm({ title: "Never ask?", text, action: "Never ask" })))
      await change({ profile: { agent, name, mode: next } });
  };
  const times = [...new Set([...TIMEOUTS, timeout])].sort((a = 0, b = 0) => a - b);
  return (
    <>
      {warnings.map((warning) => (
        <div key={warning} class="section">
          <Callout tone="warn" icon="warning">
            {prose(sentence(warning))}
          </Callout>
        </div>
      ))}
      <Section title={`When ${profileName(profile)} asks`}>
        <Options label="When to ask" value={mode} options={MODES} onChange={(next) => void setMode(next)} />
      </Section>
      <Section note="A command that nobody answers in time does not run.">
        <Select
          label="Time to answer"
          value={timeout}
          options={times.map((value) => ({ value, label: duration(value) }))}
          onChange={(seconds) => void change({ profile: { agent, name, timeout: seconds } })}
        />
      </Section>
      <Section title="Always allowed" note={allowlist.length > 0 && "Commands flagged only for these run without asking."}>
        {allowlist.length === 0 && <Row label={<span class="quiet">Nothing</span>} />}
        {allowlist.map((entry) => (
          <Row
            key={entry}
            label={line(entry)}
            value={<RevokeButton editor={editor} what={line(entry)} edit={{ profile: { agent, name, revoke: entry } }} />}
          />
        ))}
      </Section>
    </>
  );
}

function Profiles(editor: Editor): JSX.Element {
  const { profiles = [] } = editor.settings;
  const [chosen, setChosen] = useState<string>();
  const profile = profiles.find((each) => keyOf(each) === chosen) ?? profiles[0];
  if (!profile) {
    return (
      <Empty icon="terminal" title="No Hermes here">
        To connect one, run <code>assent connect hermes</code> on {editor.host.name.value}.
      </Empty>
    );
  }
  return (
    <>
      {profiles.length > 1 && (
        <Section>
          <Select
            label="Bot"
            value={keyOf(profile)}
            options={profiles.map((each) => ({ value: keyOf(each), label: profileName(each) }))}
            onChange={setChosen}
          />
        </Section>
      )}
      <ProfileSettings editor={editor} profile={profile} />
    </>
  );
}

/** How often each bot asks, and what it may do without asking. */
export function Approvals({ host }: { host: Host }): JSX.Element {
  return (
    <HostPage host={host} title="Command approvals">
      {(editor) => <Profiles {...editor} />}
    </HostPage>
  );
}
