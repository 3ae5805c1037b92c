import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { partyCode } from "../../core/identity";
import { type Invitation, parseInvitation } from "../../core/invitation";
import { MAX_NAME } from "../../core/limits";
import { explain } from "../../core/refusal";
import { prose } from "../../core/text";
import type { Access } from "../../core/wire";
import type { Host } from "../../state/host";
import { hosts, joining, pairingFault } from "../../state/hosts";
import { deviceOffline } from "../../state/network";
import { setPairingNotice } from "../../state/notices";
import { OFFLINE } from "../../state/outage";
import { forgetReplaced, pair } from "../../state/pairing";
import { invitationLink, replace } from "../../state/route";
import { attempt } from "../../ui/attempt";
import { confirm } from "../../ui/confirm";
import { Icon } from "../../ui/icon";
import { Section, TextRow } from "../../ui/rows";
import { Screen, Warning } from "../../ui/screen";
import { UnreadableKeys } from "../unreadable-keys";
import { accessName } from "../../ui/words";
import { PairingNotices } from "../notices";
import { Install } from "./install";
import { inAppleBrowser, suggestedName } from "./platform";
import { Start } from "./start";

function noteKeptAccess(host: Host, offered: Access): void {
  const { you } = host.record.value;
  const kept = `This device was already paired with ${host.name.value}, and keeps its role${you ? `: ${accessName(you)}` : ""}.`;
  setPairingNotice(host.name.value, `${kept} The invitation was for another: ${accessName(offered)}. An owner can change roles in Settings › Devices.`);
}

function Join({ invitation }: { invitation: Invitation }): JSX.Element {
  const known = hosts.value.find((host) => host.id === invitation.host);
  const [name, setName] = useState(known?.record.value.you?.name ?? suggestedName());
  const [busy, setBusy] = useState(false);
  const submit = async (event: Event): Promise<void> => {
    event.preventDefault();
    pairingFault.value = "";
    setBusy(true);
    try {
      const offered = await pair(invitation, name.trim());
      if (known && offered) noteKeptAccess(known, offered);
      invitationLink.value = "";
      if (!joining.value) replace("");
    } catch (error) {
      pairingFault.value = deviceOffline.value ? OFFLINE.detail : explain(error);
      setBusy(false);
    }
  };
  return (
    <form onSubmit={(event) => void submit(event)}>
      <p class="lead">
        {known
          ? `This device is paired with ${known.name.value}, and keeps its role. From now on it will reach it`
          : "This device will answer for the host that made this invitation,"}{" "}
        through <b>{new URL(invitation.relay).host}</b>.
      </p>
      {!known && (
        <Section note="Other devices and the history show this name.">
          <TextRow label="Device name" value={name} maxLength={MAX_NAME} onInput={setName} />
        </Section>
      )}
      <div class="stack">
        <button class="button primary" disabled={busy}>
          {known ? "Use this address" : "Pair"}
        </button>
        <button type="button" class="button plain" onClick={() => (invitationLink.value = pairingFault.value = "")}>
          Cancel
        </button>
      </div>
    </form>
  );
}

async function finishPairing(host: Host): Promise<void> {
  replace("");
  setPairingNotice(host.name.value);
  forgetReplaced(host).catch(console.warn);
  const { you } = host.record.value;
  if (!you?.vouched || you.role === "viewer") return;
  const text = `${host.name.value} requires one for high-risk approvals. This device has an hour to add it, now or in Settings › Connection.`;
  if (await confirm({ title: "Add a passkey", text, action: "Add a passkey", harmless: true })) await host.settings.addPasskey();
}

function Pending({ host }: { host: Host }): JSX.Element {
  // This component is removed when the host admits or refuses this device, or the person cancels. Only an admitted host is in `hosts`.
  useEffect(() => () => void (hosts.value.includes(host) && attempt(finishPairing(host))), []);
  const status = host.outage.value?.detail ?? "Waiting…";
  return (
    <>
      {host.pending.value && (
        <>
          <p class="lead">An owner’s device now asks whether this one may join. Check that it shows the same code.</p>
          <p class="pairing-code">{partyCode(host.record.value.identity.id)}</p>
        </>
      )}
      <p class="pending" role="status">
        <Icon name="spinner" />
        {status}
      </p>
      <button class="button plain" onClick={() => void attempt(host.cancelJoin())}>
        Cancel
      </button>
    </>
  );
}

function read(link: string): { invitation?: Invitation; fault?: string } {
  try {
    return link ? { invitation: parseInvitation(link) } : {};
  } catch (error) {
    return { fault: explain(error) };
  }
}

/** The screens of pairing, from the invitation to the host's welcome. The invitation is not used until the person taps Pair. */
export function Pair(): JSX.Element {
  const [staying, setStaying] = useState(false);
  const { invitation, fault = pairingFault.value } = read(invitationLink.value);
  const first = hosts.value.length === 0;
  const install = inAppleBrowser && first && !staying;
  const [title, body] = joining.value
    ? ["Almost there", <Pending key={joining.value.id} host={joining.value} />]
    : install
      ? ["Install Assent", <Install link={invitation && invitationLink.value} onStay={() => setStaying(true)} />]
      : invitation
        ? ["Pair this device", <Join key={invitation.secret} invitation={invitation} />]
        : [first ? "Assent" : "Add a host", <Start first={first} />];
  return (
    <Screen title={title} parent={first ? undefined : { route: "settings", name: "Settings" }}>
      <UnreadableKeys />
      {first && <PairingNotices />}
      {fault && (
        <div role="alert">
          <Warning>{prose(fault)}</Warning>
        </div>
      )}
      {body}
    </Screen>
  );
}
