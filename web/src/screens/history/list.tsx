import type { JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Entry } from "../../core/wire";
import { Section } from "../../ui/rows";
import { EntryRow } from "./entry";

const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });

const dayOf = (entry?: Entry): string => new Date(entry?.at ?? "").toDateString();

/** Groups consecutive entries by their day. */
function byDay(entries: Entry[]): Entry[][] {
  const days: Entry[][] = [];
  let last = "";
  for (const entry of entries) {
    const day = dayOf(entry);
    if (day !== last) days.push([]);
    days.at(-1)?.push(entry);
    last = day;
  }
  return days;
}

const dayName = (entry?: Entry): string => (dayOf(entry) === new Date().toDateString() ? "Today" : calendar.format(new Date(entry?.at ?? "")));

/** Keeps the rows on the screen in their place when new ones are added above them. Safari does not do that by itself. */
function useSteadyScroll(list: RefObject<HTMLElement | null>, newest?: Entry): void {
  const before = useMemo(() => {
    const row = list.current?.querySelector(".entry");
    return row && { row, top: row.getBoundingClientRect().top };
  }, [newest]);
  useLayoutEffect(() => {
    if (before?.row.isConnected && before.top < 0) scrollBy(0, before.row.getBoundingClientRect().top - before.top);
  }, [before]);
}

/** Entries under the names of their days. `onOpen` must be the same function at each drawing. */
export function EntryList({ entries, outdated, onOpen }: { entries: Entry[]; outdated: boolean; onOpen: (entry: Entry) => void }): JSX.Element {
  const list = useRef<HTMLDivElement>(null);
  useSteadyScroll(list, entries[0]);
  // A row that is already drawn is reused as it is, so that a further page costs only its own rows.
  const rows = useMemo(() => new WeakMap<Entry, JSX.Element>(), []);
  const row = (entry: Entry): JSX.Element | undefined => {
    if (!rows.has(entry)) rows.set(entry, <EntryRow key={entry.seq} entry={entry} onOpen={onOpen} />);
    return rows.get(entry);
  };
  // A day comes twice if the host's clock was set back, and each of its groups needs its own key.
  const timesSeen = new Map<string, number>();
  const keyOf = (day: string): string => `${day} ${timesSeen.set(day, (timesSeen.get(day) ?? 0) + 1).get(day)}`;
  return (
    <div ref={list} aria-busy={outdated}>
      {byDay(entries).map((day) => (
        <Section key={keyOf(dayOf(day[0]))} title={dayName(day[0])}>
          {day.map(row)}
        </Section>
      ))}
    </div>
  );
}
