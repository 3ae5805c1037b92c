import type { JSX } from "preact";
import { proseLine } from "../../core/text";
import type { Bot, Outcome } from "../../core/wire";
import { Icon } from "../../ui/icon";
import { Select } from "../../ui/rows";
import { lookOf } from "../../ui/words";
import { EVENTS } from "./ending";
import type { Filter } from "./feed";

/** The longest search text. The host reads less than this, and a call may hold far more. */
const MAX_SEARCH = 4096;

const outcome = (value: Outcome): { value: string; label: string } => ({ value, label: lookOf(value).word });
const event = (value: keyof typeof EVENTS): { value: string; label: string } => ({ value, label: EVENTS[value].word });
const OUTCOMES = [
  { value: "", label: "All outcomes" },
  outcome("approved"),
  event("automatic"),
  outcome("denied"),
  event("blocked"),
  ...(["answered", "skipped", "elsewhere", "expired", "withdrawn", "failed", "unconfirmed"] as const).map(outcome),
  event("refused"),
  event("change"),
];

function botOptions(bots: Bot[]): { value: string; label: string }[] {
  const shared = (bot: Bot): boolean => bots.some((other) => other !== bot && other.title === bot.title);
  return [{ value: "", label: "All bots" }, ...bots.map((bot) => ({ value: bot.id, label: proseLine(shared(bot) ? `${bot.title} (${bot.id})` : bot.title) }))];
}

/** The search field, and the choice of an outcome and a bot. */
export function Filters({ filter, bots, onChange }: { filter: Filter; bots: Bot[]; onChange: (patch: Partial<Filter>) => void }): JSX.Element {
  return (
    <>
      <label class="search">
        <Icon name="search" />
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          autocapitalize="none"
          autocorrect="off"
          spellcheck={false}
          maxLength={MAX_SEARCH}
          value={filter.search}
          onInput={({ currentTarget }) => onChange({ search: currentTarget.value })}
        />
      </label>
      <div class="filters">
        <Select label="Outcome" value={filter.outcome} options={OUTCOMES} onChange={(value) => onChange({ outcome: value })} />
        <Select label="Bot" value={filter.bot} options={botOptions(bots)} onChange={(value) => onChange({ bot: value })} />
      </div>
    </>
  );
}
