// Settings › Banners.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { RunBanners } from "../core/wire";
import { inAppleBrowser } from "../screens/pair/platform";
import { SETTINGS } from "../screens/settings/page";
import type { Host } from "../state/host";
import { hosts } from "../state/hosts";
import { toast } from "../state/toast";
import { attempt, useAttempt } from "../ui/attempt";
import { Options, Row, Section, Select, Toggle } from "../ui/rows";
import { Screen, Warning } from "../ui/screen";
import { channel, setPreferences, preferences, turnOff, turnOn } from "./registration";
import { deviceProblem, relayFault, bannerStatus, WAITING_FOR_BROWSER } from "./standing";
import { sendTest, type Verdict } from "./trial";

const RUN_BANNERS: { value: RunBanners; label: string }[] = [
  { value: "always", label: "Always" },
  { value: "away", label: "When I am away" },
  { value: "never", label: "Never" },
];
const PREVIEWS = [
  { value: false, label: "Show the command", detail: "Passwords and tokens in it are masked." },
  { value: true, label: "Hide the command", detail: "Banners say only who asks, and have no Approve." },
];

/** The row in Settings that leads here. */
export function BannersRow(): JSX.Element {
  return (
    <Section>
      <Row icon="bell" label="Banners" value={bannerStatus()} href="#settings/banners" />
    </Section>
  );
}

function InstallSteps(): JSX.Element {
  return (
    <ol class="steps">
      <li>
        Tap <b>Share</b> in the browser’s bar or menu, then <b>Add to Home Screen</b>.
      </li>
      <li>
        Open <b>Assent</b> from there. It cannot see this browser’s keys, so pair it with a new code from <b>assent pair</b>.
      </li>
      <li>Let it join from here, then turn on banners in it.</li>
    </ol>
  );
}

function Test({ host }: { host: Host }): JSX.Element {
  const [verdict, setVerdict] = useState<Verdict | "sending">();
  const test = async (): Promise<void> => {
    setVerdict("sending");
    setVerdict(await sendTest(host));
  };
  const words = verdict === "sending" ? "Sending…" : verdict?.where ? `The fault lies with ${verdict.where}. ${verdict.text}` : verdict?.text;
  const fault = relayFault(host);
  const state = host.reach.value === "offline" ? "Unknown" : fault ? "Failing" : host.push.value?.service ? "Registered" : "Not registered";
  const { you } = host.record.value;
  const clear = !!you?.clear_titles;
  return (
    <Section title={host.name.value} note={<span role="status">{words ?? fault}</span>}>
      <Row label="Status" value={state} />
      {!channel.value?.opens && (
        <Toggle
          label="Name the bot on banners"
          detail="Apple or Google can then read each banner’s title."
          checked={clear}
          onChange={(on) => void attempt(host.settings.change({ self: { clear_titles: on } }))}
        />
      )}
      {(you?.role === "owner" || you?.runs) && (
        <Select
          label="When a run ends"
          value={you.run_banners ?? "away"}
          options={RUN_BANNERS}
          onChange={(run_banners) => void attempt(host.settings.change({ self: { run_banners } }))}
        />
      )}
      <Row tone="action" label="Send a test" disabled={verdict === "sending"} onClick={() => void test()} />
    </Section>
  );
}

function Controls(): JSX.Element {
  const [busy, attemptWhileBusy] = useAttempt();
  // A test's result holds only for the address that it was sent to, so the results are cleared whenever the address changes.
  const [addressChanges, setAddressChanges] = useState(0);
  const { on = false, remind = false, hideText = false } = preferences.value;
  const run = async (work: Promise<void>, done?: string): Promise<void> => {
    setAddressChanges(addressChanges + 1);
    if ((await attemptWhileBusy(work)) && done && bannerStatus() === "On") toast(done);
  };
  return (
    <>
      <Section note={busy ? WAITING_FOR_BROWSER : on ? undefined : "Without banners, you see requests only while Assent is open."}>
        <Toggle label="Banners" checked={on} disabled={busy} onChange={(wanted) => void run(wanted ? turnOn() : turnOff())} />
        {on && <Toggle label="Remind me" detail="A second banner shortly before time is up." checked={remind} onChange={(wanted) => void attempt(setPreferences({ remind: wanted }))} />}
      </Section>
      {on && channel.value?.opens && (
        <Section title="Previews" note="Anyone who can see a banner can press its buttons. To prevent that, hide banners on the lock screen.">
          <Options label="Previews" value={hideText} options={PREVIEWS} onChange={(hide) => void attempt(setPreferences({ hideText: hide }))} />
        </Section>
      )}
      {on && hosts.value.map((host) => <Test key={`${host.id} ${addressChanges}`} host={host} />)}
      {on && (
        <Section note="Gets a new push address, and gives it to every host.">
          <Row tone="action" label="Reset banners" disabled={busy} onClick={() => void run(turnOn(true), "Banners are on.")} />
        </Section>
      )}
    </>
  );
}

/** The screen. */
export function BannersScreen(): JSX.Element {
  return (
    <Screen title="Banners" parent={SETTINGS}>
      {deviceProblem() && <Warning>{deviceProblem()}</Warning>}
      {channel.value ? <Controls /> : inAppleBrowser && <InstallSteps />}
    </Screen>
  );
}
