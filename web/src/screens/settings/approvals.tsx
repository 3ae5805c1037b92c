import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { line, prose, proseLine, sentence } from "../../core/text";
import type { Bot, Mode, Profile } from "../../core/wire";
import type { Host } from "../../state/host";
import { confirm } from "../../ui/confirm";
import { Options, Row, Section, Select, Toggle } from "../../ui/rows";
import { Empty, Warning, Warnings } from "../../ui/screen";
import { count } from "../../ui/words";
import { HARMLESS_NOTE, HarmlessToggle } from "./harmless";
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

const botIdOf = ({ agent, name }: Profile): string => `${agent}/${name}`.toLowerCase();

function duration(seconds?: number): string {
  if (seconds === undefined) return "Hermes’s default";
  if (seconds >= 3600 && seconds % 3600 === 0) return count(seconds / 3600, "hour");
  return seconds >= 60 && seconds % 60 === 0 ? count(seconds / 60, "minute") : count(seconds, "second");
}

function SafetyNet({ editor, bot, note }: { editor: Editor; bot: Bot; note?: string | false }): JSX.Element {
  const [id, title] = [bot.id, proseLine(bot.title)];
  const toggle = async (on: boolean): Promise<void> => {
    const text = `${title} will run commands such as “terraform destroy” without asking, unless its own settings or one of your rules make it ask.`;
    if (on || (await confirm({ title: "Turn off the safety net?", text, action: "Turn off" })))
      await editor.change({ rules: { safety_net: { [id]: on } } });
  };
  return (
    <Section note={note}>
      <Toggle
        label="Safety net"
        detail={`Asks before a loss, a leak or a release that ${title} would not ask about.`}
        checked={!editor.settings.rules.no_safety_net?.includes(id)}
        onChange={(on) => void toggle(on)}
      />
    </Section>
  );
}

function Unattended({ settings, change }: Editor): JSX.Element {
  const note = settings.rules.ask_unattended
    ? "Their risky calls wait for a device, and do not run if nobody answers."
    : "The safety net does not hold them up. History lists what it would have stopped.";
  return (
    <Section title="All Hermes bots" note={note}>
      <Toggle
        label="Ask me about unattended runs"
        detail="Scheduled jobs, kanban tasks, single queries and API calls"
        checked={!!settings.rules.ask_unattended}
        onChange={(on) => void change({ rules: { ask_unattended: on } })}
      />
    </Section>
  );
}

/** The settings of a bot whose agent keeps its approval mode to itself. Hermes has its own smart mode for harmless commands. */
function BotSettings({ editor, bot }: { editor: Editor; bot: Bot }): JSX.Element {
  return (
    <>
      <SafetyNet editor={editor} bot={bot} note={`Your rules and ${proseLine(bot.title)}’s own settings decide what else it asks about.`} />
      {bot.agent !== "hermes" && (
        <Section note={HARMLESS_NOTE}>
          <HarmlessToggle editor={editor} bot={bot} label="Approve harmless commands" />
        </Section>
      )}
    </>
  );
}

function ProfileSettings({ editor, bot, profile }: { editor: Editor; bot: Bot; profile: Profile }): JSX.Element {
  const { change } = editor;
  const { agent, name, mode, timeout, allowlist = [], warnings = [], fault } = profile;
  if (fault) return <Warning>{prose(sentence(fault))}</Warning>;
  const setMode = async (next: Mode): Promise<void> => {
    const text = `${profileName(profile)} will run dangerous commands, such as deleting files, without asking anyone.`;
    if (next !== "off" || (await confirm({ title: "Never ask?", text, action: "Never ask" })))
      await change({ profile: { agent, name, mode: next } });
  };
  const times = [...new Set([...TIMEOUTS, timeout])].sort((a = 0, b = 0) => a - b);
  return (
    <>
      <Warnings sentences={warnings.map((warning) => prose(sentence(warning)))} />
      <Section title={`When ${profileName(profile)} asks`}>
        <Options label="When to ask" value={mode} options={MODES} onChange={(next) => void setMode(next)} />
      </Section>
      <SafetyNet editor={editor} bot={bot} note={profile.mode === "off" && "The safety net does nothing while the bot is set to Never ask."} />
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

function Bots(editor: Editor): JSX.Element {
  const { bots = [], profiles = [] } = editor.settings;
  const [chosen, setChosen] = useState<string>();
  const bot = bots.find(({ id }) => id === chosen) ?? bots[0];
  if (!bot) {
    return (
      <Empty icon="terminal" title="No agent is connected">
        To see which agents can be connected, run <code>assent connect</code> on {editor.host.name.value}.
      </Empty>
    );
  }
  const profile = profiles.find((each) => botIdOf(each) === bot.id);
  return (
    <>
      {bots.length > 1 && (
        <Section>
          <Select label="Bot" value={bot.id} options={bots.map(({ id, title }) => ({ value: id, label: proseLine(title) }))} onChange={setChosen} />
        </Section>
      )}
      {profile ? <ProfileSettings editor={editor} bot={bot} profile={profile} /> : <BotSettings editor={editor} bot={bot} />}
      {bot.agent === "hermes" && <Unattended {...editor} />}
    </>
  );
}

/** How often each bot asks, and what it may do without asking. */
export function Approvals({ host }: { host: Host }): JSX.Element {
  return (
    <HostPage host={host} title="Command approvals">
      {(editor) => <Bots {...editor} />}
    </HostPage>
  );
}
