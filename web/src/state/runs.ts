// The runs of one host, kept fresh while the app is on the screen.
import { computed, signal } from "@preact/signals";
import { Refusal } from "../core/refusal";
import type { Call, Edit, ID, Party, Reply, Run } from "../core/wire";

/** How long to wait before repeating a call that a busy relay refused. */
const RETRY_AFTER = 1000;

/** A run, and when its turn began or ended by the monotonic clock. */
export interface LiveRun extends Run {
  since: number;
}

/** What the runs need of their host. */
interface RunsHost {
  call(call: Call): Promise<Reply>;
  settings: { change(edit: Edit): Promise<Reply> };
}

/** Whether the list of runs is on the screen. */
export const runsInView = signal(false);

/** Reports whether a turn is under way. */
export const active = ({ state }: Run): boolean => state === "working" || state === "waiting";

/** Returns the route of a run's sheet. */
export const runRoute = (host: Party, id: ID): string => `run=${host}.${id}`;

/** A host's runs, and the orders that can be given to them. */
export class HostRuns {
  /** The runs in the host's order. It is unset until the host's first reply. */
  readonly all = signal<LiveRun[] | undefined>(undefined);
  readonly working = computed(() => this.all.value?.filter(active) ?? []);
  private rev = 0;
  /** The run whose sheet is open, which is sent with its steps. */
  private whole?: ID;
  /** Counts the calls of follow(), so that an earlier loop ends when a later one starts. */
  private started = 0;

  constructor(private readonly host: RunsHost) {}

  /** Fetches every run, and then each change, for as long as the list is on the screen and the connection lasts. */
  async follow(): Promise<void> {
    const mine = ++this.started;
    for (let after = 0; mine === this.started && runsInView.peek(); ) {
      try {
        const { runs } = await this.host.call({ runs: { after, whole: this.whole } });
        if (!runs || mine !== this.started) return;
        const changed = (runs.changed ?? []).map((run) => ({ ...run, since: performance.now() - run.age }));
        const known = new Map([...(this.all.peek() ?? []), ...changed].map((run) => [run.id, run]));
        this.all.value = (runs.ids ?? []).flatMap((id) => known.get(id) ?? []);
        this.rev = after = runs.rev;
      } catch (error) {
        // After a lost connection or host, the next list of cards starts this again.
        if (!(error instanceof Refusal && error.code === "too_many")) return;
        await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER));
      }
    }
  }

  /** Asks the host to send this run with its steps and its complete last words. Without `id`, no run is sent that way. */
  showWhole(id?: ID): void {
    this.whole = id;
    if (id) void this.follow();
  }

  /** Stops a run's turn, or every run's. It resolves once each agent has confirmed. */
  async stop(run?: ID): Promise<void> {
    await this.host.call({ stop: { run, rev: this.rev } });
  }

  /** Gives a run a message. It resolves once the agent has taken it. */
  async say(run: ID, text: string): Promise<void> {
    await this.host.settings.change({ say: { run, text, rev: this.rev } });
  }
}
