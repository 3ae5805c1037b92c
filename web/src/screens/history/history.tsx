import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Entry } from "../../core/wire";
import { visible } from "../../state/clock";
import type { Host } from "../../state/host";
import { findHost, hosts } from "../../state/hosts";
import { More } from "../../ui/more";
import { Section, Select } from "../../ui/rows";
import { Empty, Screen, Warning } from "../../ui/screen";
import { EntrySheet } from "./entry";
import { Feed, NO_FILTER } from "./feed";
import { Filters } from "./filters";
import { EntryList } from "./list";

/** How long typing must pause before it is searched for. */
const TYPING_PAUSE = 150;
/** How often History asks for new entries. It has to poll, because the host does not announce automatic approvals and the like. */
const REFRESH_EVERY = 1500;

function useRefresh(host: Host, feed: Feed): void {
  const live = visible.value && !host.unreachable.value;
  useEffect(() => {
    if (!live) return;
    void feed.refresh();
    const timer = setInterval(() => void feed.refresh(), REFRESH_EVERY);
    return () => clearInterval(timer);
  }, [live, host.news.value]);
}

/** What stands below the entries, or in their place. */
function ListEnd({ host, feed, filtered }: { host: Host; feed: Feed; filtered: boolean }): JSX.Element | null {
  const [entries, fault] = [feed.entries.value, host.outage.value?.detail ?? feed.fault.value];
  if (fault) {
    return <Warning>{fault} The history is kept on {host.name.value}, not on this device.</Warning>;
  }
  if (!entries) return <Empty icon="spinner" title={`Asking ${host.name.value}`} />;
  if (feed.outdated.value) return null;
  if (feed.more.value) return <More shown={entries.length} onMore={() => void feed.fetchOlder()} />;
  return entries.length > 0 ? null : <Empty icon={filtered ? "search" : "clock"} title={filtered ? "Nothing matches" : "Nothing yet"} />;
}

function HostHistory({ host }: { host: Host }): JSX.Element {
  const feed = useMemo(() => new Feed(host), []);
  const [filter, setFilter] = useState(NO_FILTER);
  const [open, setOpen] = useState<Entry>();
  const search = filter.search.trim();
  useEffect(() => {
    const timer = setTimeout(() => feed.show({ ...filter, search }), search ? TYPING_PAUSE : 0);
    return () => clearTimeout(timer);
  }, [search, filter.outcome, filter.bot]);
  useRefresh(host, feed);
  const slow = feed.slowCalls.value > 0 && `${host.name.value} is slow to answer. Still trying.`;
  // Entries of an earlier filter stay only while those of this one are on their way.
  const withheld = feed.outdated.value && !!(slow || feed.fault.value);
  return (
    <>
      <Filters filter={filter} bots={feed.bots.value} onChange={(patch) => setFilter({ ...filter, ...patch })} />
      <p class="history-status" role="status">
        {host.outage.value?.title ?? slow}
      </p>
      <EntryList entries={(!withheld && feed.entries.value) || []} outdated={feed.outdated.value} onOpen={setOpen} />
      <ListEnd host={host} feed={feed} filtered={!!(search || filter.outcome || filter.bot)} />
      {open && <EntrySheet host={host} entry={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}

/** A host's record, newest first. */
export function History(): JSX.Element {
  const [chosen, setChosen] = useState<string>();
  const host = findHost(chosen) ?? hosts.value[0];
  return (
    <Screen title="History">
      {hosts.value.length > 1 && (
        <Section>
          <Select
            label="Host"
            value={host?.id}
            options={hosts.value.map(({ id, name }) => ({ value: id, label: name.value }))}
            onChange={setChosen}
          />
        </Section>
      )}
      {host && <HostHistory key={host.id} host={host} />}
    </Screen>
  );
}
