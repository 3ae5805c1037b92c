import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { partyCode } from "../../core/identity";
import { proseLine } from "../../core/text";
import type { Host } from "../../state/host";
import { attempt } from "../../ui/attempt";
import { Row, Section } from "../../ui/rows";
import { Screen } from "../../ui/screen";
import { accessName } from "../../ui/words";
import { SETTINGS } from "./page";
import { unpair } from "./unpair";

/** Says in a word or two how a host is reached. */
export function reachWord(host: Host): string {
  const outage = host.outage.value;
  if (outage) return outage.cause === "device" ? "Offline" : "Out of reach";
  return host.reach.value === "online" ? "Connected" : "Connecting";
}

/** Settings › Connection: the state of this device's pairing with one host. */
export function Connection({ host }: { host: Host }): JSX.Element {
  const { relay, identity, you, embedded } = host.record.value;
  // The settings say whether another owner is left when this one unpairs.
  useEffect(() => void host.settings.load().catch(console.warn), [host]);
  const usual = embedded ? "This device reaches Assent on that computer directly." : "The relay passes on sealed messages, and cannot read them.";
  return (
    <Screen title="Connection" parent={SETTINGS}>
      <Section title={host.name.value} note={host.outage.value?.detail ?? usual}>
        <Row label="Status" value={reachWord(host)} />
        <Row label={embedded ? "Address" : "Relay"} detail={relay} />
      </Section>
      <Section title="This device">
        {you && <Row label="Name" value={proseLine(you.name)} />}
        {you && <Row label="Role" value={accessName(you, host.settings.current.value?.bots)} />}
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
