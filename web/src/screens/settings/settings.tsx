import type { FunctionComponent, JSX } from "preact";
import { BannersRow, BannersScreen } from "../../banners/screen";
import type { Host } from "../../state/host";
import { findHost, hosts } from "../../state/hosts";
import { Row, Section } from "../../ui/rows";
import { Screen } from "../../ui/screen";
import { Approvals } from "./approvals";
import { Connection, reachWord } from "./connection";
import { Devices } from "./devices";
import { Rules } from "./rules";

const PAGES = new Map<string, FunctionComponent<{ host: Host }>>(
  Object.entries({ approvals: Approvals, devices: Devices, rules: Rules, connection: Connection }),
);

function HostRows({ host }: { host: Host }): JSX.Element {
  const owner = host.record.value.you?.role === "owner";
  const link = (page: string): string => `#settings/${page}/${host.id}`;
  return (
    <Section title={host.name.value}>
      {owner && <Row icon="terminal" label="Command approvals" href={link("approvals")} />}
      {owner && <Row icon="phone" label="Devices" href={link("devices")} />}
      {owner && <Row icon="shield" label="Rules" href={link("rules")} />}
      <Row icon="computer" label="Connection" value={reachWord(host)} href={link("connection")} />
    </Section>
  );
}

/** Settings. `path` is empty, or a page and a host's id. */
export function Settings({ path: [page = "", id] }: { path: string[] }): JSX.Element {
  const [Page, host] = [PAGES.get(page), findHost(id)];
  if (page === "banners") return <BannersScreen />;
  if (Page && host) return <Page key={host.id} host={host} />;
  return (
    <Screen title="Settings">
      <BannersRow />
      {hosts.value.map((each) => (
        <HostRows key={each.id} host={each} />
      ))}
      <Section>
        <Row icon="plus" label="Add a host" href="#pair" />
      </Section>
    </Screen>
  );
}
