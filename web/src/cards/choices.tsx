import type { JSX } from "preact";
import type { Choice } from "../core/wire";
import { answer, type Extras } from "../state/answer";
import { cardLink } from "../state/route";
import type { View } from "./view";

/** Reports whether this device may give a choice. */
export function offers({ card }: View, choice: Choice): boolean {
  const { choices, grantable } = card.terms.value;
  return choice === "hour" || choice === "day" ? !!grantable : !!choices?.includes(choice);
}

interface ChoiceProps {
  view: View;
  choice: Choice;
  label: string;
  look?: "primary" | "small";
  extras?: Extras;
}

/** The button for one choice, if the card offers it. */
export function ChoiceButton({ view, choice, label, look, extras }: ChoiceProps): JSX.Element | null {
  if (!offers(view, choice)) return null;
  return (
    <button type="button" class={`button ${look ?? ""}`} onClick={() => void answer(view.host, view.card, choice, extras)}>
      {label}
    </button>
  );
}

/** The button that opens a card's own sheet. */
export function OpenButton({ view, label }: { view: View; label: string }): JSX.Element {
  return (
    <button type="button" class="button primary" onClick={() => (location.hash = cardLink(view.card))}>
      {label}
    </button>
  );
}

/** The link to a card's sheet, which shows whatever the list leaves out. */
export function DetailsLink({ view, label = "Details" }: { view: View; label?: string }): JSX.Element | null {
  return view.whole ? null : (
    <a class="details" href={cardLink(view.card)}>
      {label}
    </a>
  );
}
