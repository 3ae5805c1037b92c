import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { explain, Refusal } from "../core/refusal";
import type { Preview, Rule } from "../core/wire";
import type { Host } from "../state/host";
import { Row, Section } from "../ui/rows";
import { askerName, count, dotted, rowText } from "../ui/words";

/** How long typing must pause before the host is asked. */
const PAUSE = 250;

/** The host's reply to a trial of one rule. */
interface Trial {
  /** The rule, in JSON. */
  of: string;
  preview?: Preview;
  /** Why the rule cannot be read. */
  refusal?: string;
  /** Why the host could not be asked. */
  fault?: string;
}

/** Asks the host which recent calls a rule would match. The last result stays until the next arrives, and `current` says whether it is for this rule. */
export function useTrial(host: Host, rule: Rule): { trial?: Trial; current: boolean } {
  const [trial, setTrial] = useState<Trial>();
  const [of, blank] = [JSON.stringify(rule), !rule.pattern.trim()];
  useEffect(() => {
    if (blank) return;
    let wanted = true;
    const ask = async (): Promise<Trial> => {
      try {
        return { of, preview: (await host.call({ preview: rule })).preview };
      } catch (error) {
        const unreadable = error instanceof Refusal && ["malformed", "too_large"].includes(error.code);
        return { of, [unreadable ? "refusal" : "fault"]: explain(error) };
      }
    };
    const timer = setTimeout(() => void ask().then((result) => wanted && setTrial(result)), PAUSE);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [host, of, host.reach.value]);
  return { trial: blank ? undefined : trial, current: trial?.of === of };
}

/** The recent calls that a rule would have decided. */
export function Matches({ preview: { tried, matched, matches = [] } }: { preview: Preview }): JSX.Element {
  const summary = tried === 0 ? "History has no calls yet" : `It would have matched ${matched} of the last ${count(tried, "call")}`;
  return (
    <Section title="Recent calls" note="History has only the calls that were asked about, approved automatically or blocked.">
      <Row label={<span role="status">{summary}</span>} />
      {matches.map((entry) => (
        <Row
          key={entry.seq}
          label={<span class="clamped code">{rowText(entry.text, "approval")}</span>}
          detail={dotted(askerName(entry), entry.rule?.includes("may match the rule") && "May match, so you would be asked")}
        />
      ))}
    </Section>
  );
}
