import type { ComponentChild, JSX } from "preact";
import { capital, line, prose } from "../core/text";
import type { Request, Review } from "../core/wire";
import { scripted } from "../state/layout";
import { Icon } from "../ui/icon";
import type { View } from "./view";

const RISK_ICONS = { low: "shield", medium: "info", high: "warning" } as const;
/** How many reasons a card in the list gives. */
const FIRST_REASONS = 2;
/** How many characters of a directory a card in the list shows. */
const PATH_END = 44;

/** How risky a command is, and why. */
export function RiskLine({ review, whole }: { review?: Review; whole: boolean }): JSX.Element | null {
  if (!review) return null;
  const reasons = review.reasons ?? [];
  const shown = whole ? reasons : reasons.slice(0, FIRST_REASONS);
  return (
    <div class={`risk ${review.risk}`}>
      <b>
        <Icon name={RISK_ICONS[review.risk] ?? "warning"} />
        {capital(review.risk)} risk
      </b>
      {shown.map((reason, i) => (
        <p key={i}>{prose(reason)}</p>
      ))}
      {shown.length < reasons.length && <p class="quiet">And {reasons.length - shown.length} more under Details.</p>}
    </div>
  );
}

/** A list of names and values. A name without a value is left out. */
export function FactList({ facts, whole }: { facts: [string, ComponentChild][]; whole: boolean }): JSX.Element | null {
  const given = facts.filter(([, value]) => value);
  if (given.length === 0) return null;
  return (
    <dl class={whole ? "facts" : "facts brief"}>
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

// The end of a path says the most, so the list drops its start.
function shownDirectory({ cwd = "" }: Request, whole: boolean): string {
  const letters = [...line(cwd)];
  return whole || letters.length <= PATH_END ? letters.join("") : `…${letters.slice(-PATH_END).join("")}`;
}

/** Where a request comes from, and what led to it. */
export function Facts({ card: { request, terms }, whole }: View): JSX.Element {
  const { backend, machine, why, bot } = request;
  const said = terms.value.context?.said;
  return (
    <FactList
      whole={whole}
      facts={[
        ["Reason", terms.value.rule && line(terms.value.rule)],
        ["Calls itself", scripted(request) && bot && `“${line(bot)}” (not checked)`],
        ["Runs on", machine && line(machine)],
        ["Directory", request.cwd && <span class="path">{shownDirectory(request, whole)}</span>],
        ["Note", request.uncertain && "The directory or its files may change first"],
        ["Runs in", !machine && backend !== "local" && backend && line(backend)],
        [request.kind === "approval" || request.kind === "sudo" ? "Flagged for" : "Why", why && prose(why)],
        ["You said", said && `“${prose(said)}”`],
      ]}
    />
  );
}
