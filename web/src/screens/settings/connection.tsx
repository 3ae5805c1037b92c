import type { JSX } from "preact";
import { partyCode } from "../../core/identity";
import { line } from "../../core/text";
import type { Host, Reach } from "../../state/host";
import { removeHost } from "../../state/hosts";
import { replace } from "../../state/route";
import { attempt } from "../../ui/attempt";
import { confirm } from "../../ui/confirm";
import { Row, Section } from "../../ui/rows";
import { Screen } from "../../ui/screen";
import { accessName } from "../../ui/words";
import { SETTINGS } from "./page";

/** What each reach is called. */
export const REACH_WORDS: Record<Reach, string> = {
  connecting: "Connecting",
  online: "Connected",
  away: "Out of reach",
  offline: "Out of reach",
};

// The keys go only once the host has agreed, unless it cannot be asked: it refuses to lose its last owner.
async function unpair(host: Host): Promise<void> {
  const name = host.name.value;
  const online = host.reach.value === "online";
  const text = online
    ? "This device will stop getting its requests."
    : `${name} is out of reach, so it will go on listing this device. If this is its only owner, you will need “assent reset” there to pair again.`;
  if (!(await confirm({ title: `Unpair from ${name}?`, text, action: "Unpair" }))) return;
  if (online) await host.settings.change({ leave: true });
  await removeHost(host);
  replace("");
}

/** How this device stands with one host. */
export function Connection({ host }: { host: Host }): JSX.Element {
  const { relay, identity, you } = host.record.value;
  const reach = host.reach.value;
  return (
    <Screen title="Connection" parent={SETTINGS}>
      <Section
        title={host.name.value}
        note={host.outage.value?.detail ?? "The relay passes on sealed messages, and cannot read them."}
      >
        <Row label="Status" value={REACH_WORDS[reach]} />
        <Row label="Relay" detail={relay} />
      </Section>
      <Section title="This device">
        {you && <Row label="Name" value={line(you.name)} />}
        {you && <Row label="Role" value={accessName(you)} />}
        <Row label="Code" value={partyCode(identity.id)} />
        {you?.role !== "viewer" && (
          <Row
            tone="action"
            label={you?.passkey ? "Replace the passkey" : "Add a passkey"}
            onClick={() => void attempt(host.settings.addPasskey())}
          />
        )}
      </Section>
      <Section>
        <Row tone="danger" label="Unpair this device" onClick={() => void attempt(unpair(host))} />
      </Section>
    </Screen>
  );
}
