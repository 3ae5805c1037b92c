import type { JSX } from "preact";
import { line, proseLine } from "../../core/text";
import type { RulesEdit } from "../../core/wire";
import { RuleList } from "../../rules/list";
import type { Host } from "../../state/host";
import { confirm } from "../../ui/confirm";
import { Section, Select, Toggle } from "../../ui/rows";
import { Warnings } from "../../ui/screen";
import { count, listOf, namesBot } from "../../ui/words";
import { profileName } from "./approvals";
import { HARMLESS_NOTE, HarmlessToggle } from "./harmless";
import { type Editor, HostPage } from "./page";

function setRules({ change }: Editor, rules: RulesEdit): void {
  void change({ rules });
}

const HostWarnings = ({ settings }: Editor): JSX.Element => <Warnings sentences={settings.warnings?.map(proseLine) ?? []} />;

function Passkeys(editor: Editor): JSX.Element {
  const { host, settings } = editor;
  const without = settings.devices.filter(
    (device) => !device.passkey && device.role !== "viewer" && device.id !== host.record.value.identity.id,
  );
  const toggle = async (passkey: boolean): Promise<void> => {
    const names = listOf(without.map((device) => line(device.name)));
    const text = `Without a passkey, ${names} cannot approve high-risk commands, and cannot add one later without pairing again. To avoid that, add one there first, in Settings › Connection.`;
    if (
      !passkey ||
      without.length === 0 ||
      (await confirm({ title: "Some devices have no passkey", text, action: "Require it anyway" }))
    ) {
      setRules(editor, { passkey });
    }
  };
  return (
    <Section note="Face ID, a fingerprint or the screen lock, for high-risk approvals, anything wider than Allow once, new devices and settings. If every owner’s phone is lost, “assent reset” on the computer is the way back.">
      <Toggle label="Require a passkey" checked={!!settings.rules.passkey} onChange={(on) => void toggle(on)} />
    </Section>
  );
}

/** Returns the title of each bot that has or could have a quorum, keyed by the name under which the quorum is stored. */
function bots({ settings: { bots: known = [], rules } }: Editor): Map<string, string> {
  const ruled = Object.keys(rules.bot_quorum ?? {});
  const named = new Map(known.map((bot) => [ruled.find((name) => namesBot(name, bot)) ?? bot.id, proseLine(bot.title)]));
  for (const name of ruled) if (!named.has(name)) named.set(name, line(name));
  return named;
}

function Quorums(editor: Editor): JSX.Element | null {
  const { devices, rules } = editor.settings;
  const quorums = new Map(Object.entries(rules.bot_quorum ?? {}));
  const most = Math.max(
    devices.filter((device) => device.role !== "viewer").length,
    rules.high_risk_quorum ?? 0,
    ...quorums.values(),
  );
  if (most < 2) return null;
  const options = Array.from({ length: most }, (_, i) => ({ value: i + 1, label: count(i + 1, "device") }));
  return (
    <Section
      title="Approvals needed"
      note="One Deny ends a request. What needs several devices is asked about every time, and allowed only once. A rule for high-risk commands also takes This session off every card."
    >
      <Select
        label="High-risk commands"
        value={rules.high_risk_quorum || 1}
        options={options}
        onChange={(n) => setRules(editor, { high_risk_quorum: n })}
      />
      {[...bots(editor)].map(([name, title]) => (
        <Select
          key={name}
          label={`Any command of ${title}`}
          value={quorums.get(name) ?? 1}
          options={options}
          onChange={(n) => setRules(editor, { bot_quorum: { [name]: n } })}
        />
      ))}
    </Section>
  );
}

/** Warns of the ways in which a command can still run without the quorum or the passkey. */
function Bypasses({ settings: { rules, profiles = [] } }: Editor): JSX.Element | null {
  if (!rules.passkey && (rules.high_risk_quorum ?? 0) < 2 && Object.keys(rules.bot_quorum ?? {}).length === 0) return null;
  const gaps = profiles.flatMap((profile) => {
    if (profile.mode === "off") return `${profileName(profile)} is set to Never ask, so a quorum or a passkey holds only where one of your rules asks.`;
    const entries = profile.allowlist?.map((entry) => `“${line(entry)}”`) ?? [];
    return entries.length
      ? `${profileName(profile)} is always allowed ${listOf(entries)}, which needs no quorum or passkey. Revoke that in Command approvals.`
      : [];
  });
  return <Warnings sentences={["An agent’s own prompt, in a terminal, a desktop app or a chat, can still answer alone.", ...gaps]} />;
}

/** The switches that approve harmless commands. Hermes is left out, because it has its own smart mode in Command approvals. */
function Harmless(editor: Editor): JSX.Element | null {
  const { bots: known = [] } = editor.settings;
  const others = known.filter((bot) => bot.agent !== "hermes");
  if (others.length === 0) return null;
  return (
    <Section title="Approve harmless commands" note={HARMLESS_NOTE}>
      {others.map((bot) => (
        <HarmlessToggle key={bot.id} editor={editor} bot={bot} label={proseLine(bot.title)} />
      ))}
    </Section>
  );
}

function Scripts(editor: Editor): JSX.Element {
  const { rules } = editor.settings;
  return (
    <Section title="Scripts" note="Any program on the computer can then ask, and it reads what you send.">
      <Toggle
        label="May ask for the sudo password"
        detail="With “assent ask sudo”"
        checked={!!rules.ask_sudo}
        onChange={(on) => setRules(editor, { ask_sudo: on })}
      />
      <Toggle
        label="ssh and sudo may ask"
        detail="With SSH_ASKPASS and SUDO_ASKPASS"
        checked={!!rules.askpass}
        onChange={(on) => setRules(editor, { askpass: on })}
      />
    </Section>
  );
}

/** The owners' rules. Approval by several devices shows only once there are several. */
export function Rules({ host }: { host: Host }): JSX.Element {
  return (
    <HostPage host={host} title="Rules">
      {(editor) => [HostWarnings, RuleList, Harmless, Passkeys, Quorums, Bypasses, Scripts].map((Part, i) => <Part key={i} {...editor} />)}
    </HostPage>
  );
}
