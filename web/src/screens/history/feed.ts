import { batch, signal } from "@preact/signals";
import { MAX_PAGE } from "../../core/limits";
import { explain } from "../../core/refusal";
import type { Bot, Entry, Page, Query } from "../../core/wire";
import type { Host } from "../../state/host";

const PAGE = 50;
/** After this long without a reply, the screen says that it is waiting. */
const SLOW_AFTER = 1000;

/** What the person has chosen to see. */
export type Filter = Required<Pick<Query, "search" | "outcome" | "bot">>;

/** The filter that lets everything through. */
export const NO_FILTER: Filter = { search: "", outcome: "", bot: "" };

/** The part of a host's record that History has fetched. It grows at both ends: with new entries, and with older pages. */
export class Feed {
  /** Newest first. It is unset until the first page is here. */
  readonly entries = signal<Entry[] | undefined>(undefined);
  /** Whether older entries may match. */
  readonly more = signal(false);
  /** Whether the entries are those of an earlier filter. */
  readonly outdated = signal(true);
  /** How many calls have waited long for their reply. */
  readonly slowCalls = signal(0);
  /** Why the last call failed, or "". */
  readonly fault = signal("");
  /** The bots that the record has, for the filter. */
  readonly bots = signal<Bot[]>([]);
  private filter: Filter = NO_FILTER;
  /** The newest entry that the host has looked at for this filter. */
  private newest = 0;
  private refreshing?: Filter;

  constructor(private readonly host: Host) {}

  /** Starts again from the newest page, unless the filter is the present one. */
  show(filter: Filter): void {
    if (JSON.stringify(filter) !== JSON.stringify(this.filter)) this.restart(filter);
  }

  private restart(filter: Filter): void {
    this.filter = { ...filter };
    this.outdated.value = true;
    void this.refresh();
  }

  /** Fetches the entries that are new, or the first page if that is still missing. */
  async refresh(): Promise<void> {
    const { filter } = this;
    if (this.refreshing === filter) return;
    this.refreshing = filter;
    const first = this.outdated.peek();
    const query = first ? { limit: PAGE, bots: this.bots.peek().length === 0 } : { limit: MAX_PAGE, after: this.newest, bots: true };
    await this.fetch(query, (page) => (first ? this.takeFirst(page) : this.takeNewer(page)));
    if (this.refreshing === filter) this.refreshing = undefined;
  }

  /** Fetches the next older page. */
  async fetchOlder(): Promise<void> {
    const oldest = this.entries.peek()?.at(-1);
    if (!oldest || this.outdated.peek()) return;
    await this.fetch({ limit: PAGE, before: oldest.seq }, ({ entries, more = false }) => {
      const shown = this.entries.value ?? [];
      if (shown.at(-1) !== oldest) return;
      this.entries.value = [...shown, ...entries];
      this.more.value = more;
    });
  }

  private takeFirst({ entries, more = false, newest = 0 }: Page): void {
    this.entries.value = entries;
    this.more.value = more;
    this.newest = newest;
    this.outdated.value = false;
  }

  private takeNewer({ entries, more, newest = 0 }: Page): void {
    const shown = this.entries.value ?? [];
    const fresh = entries.filter(({ seq }) => seq > (shown[0]?.seq ?? 0));
    // More than a page of new entries would leave a gap, and a shorter record means a restored backup. Both need a fresh start.
    if ((more && fresh.length === entries.length) || newest < this.newest) return this.restart(this.filter);
    this.newest = newest;
    if (fresh.length > 0) this.entries.value = [...fresh, ...shown];
  }

  private noteBots(bots: Bot[] = []): void {
    const added = bots.filter(({ id }) => !this.bots.value.some((known) => known.id === id));
    if (added.length > 0) this.bots.value = [...this.bots.value, ...added].sort((a, b) => a.title.localeCompare(b.title));
  }

  // A reply counts only while its filter is still the one that is shown.
  private async fetch(query: Query, take: (page: Page) => void): Promise<void> {
    const { filter } = this;
    let slow = 0;
    const timer = setTimeout(() => (this.slowCalls.value += slow = 1), SLOW_AFTER);
    try {
      const { page = { entries: [] } } = await this.host.call({ history: { ...filter, ...query } });
      batch(() => {
        this.noteBots(page.bots);
        if (filter !== this.filter) return;
        this.fault.value = "";
        take(page);
      });
    } catch (error) {
      if (filter === this.filter) this.fault.value = explain(error);
    } finally {
      clearTimeout(timer);
      this.slowCalls.value -= slow;
    }
  }
}
