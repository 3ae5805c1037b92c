// The cards that take a password, a secret or a tool's settings. In the list they only lead to their form.
import type { JSX } from "preact";
import { line, prose } from "../core/text";
import type { Request } from "../core/wire";
import { scripted } from "../state/layout";
import { Callout, Warning } from "../ui/screen";
import { askerName } from "../ui/words";
import { ChoiceButton, DetailsLink, OpenButton } from "./choices";
import { Command } from "./command";
import { Dock } from "./dock";
import { Facts, RiskLine } from "./facts";
import { watchOnlyStatus } from "./status";
import { ValuesForm } from "./values-form";
import { Touches } from "./subject";
import type { View } from "./view";

/** How much of a description a card in the list holds. */
const IN_LIST = 600;
const ACTIONS = new Map([
  ["install", "Install"],
  ["enable", "Enable"],
  ["authorize", "Authorise"],
]);

function Description({ card, whole }: View): JSX.Element | null {
  const { text, name } = card.request;
  return text && text !== name ? <p class={whole ? "words" : "words clamped"}>{prose(whole ? text : text.slice(0, IN_LIST))}</p> : null;
}

function valueUse(request: Request): string {
  const given = request.fate ? prose(request.fate) : scripted(request) ? "" : `It goes to ${askerName(request)}.`;
  return `${given} Assent never stores it.`.trim();
}

function FactsAndForm({ view, open, send }: { view: View; open: string; send: string }): JSX.Element {
  const { request, terms } = view.card;
  const secret = request.kind !== "mcp" || request.fields?.some((field) => field.secret);
  return (
    <>
      {request.problem && <Warning>{prose(request.problem)}</Warning>}
      <Facts {...view} />
      {scripted(request) && secret && <Warning icon="terminal">A script, not an agent, will read this value.</Warning>}
      {request.on_computer && <Callout icon="computer">{prose(request.on_computer)}</Callout>}
      {terms.value.progress && !terms.value.handed && <Callout>{prose(terms.value.progress)}</Callout>}
      {watchOnlyStatus(view) && <DetailsLink view={view} />}
      {view.whole && !watchOnlyStatus(view) ? (
        <ValuesForm view={view} send={send} use={secret ? valueUse(request) : undefined} />
      ) : (
        <Dock view={view}>
          <div class="buttons">
            <ChoiceButton view={view} choice="skip" label="Skip" />
            <OpenButton view={view} label={open} />
          </div>
        </Dock>
      )}
    </>
  );
}

/** Asks for the sudo password. */
export function Sudo(view: View): JSX.Element {
  const { text, review, machine } = view.card.request;
  return (
    <>
      <p class="words">
        The sudo password of {machine ? line(machine) : view.host.name.value}
        {text ? ", to run:" : "."}
      </p>
      {text ? (
        <Command text={text} marks={review?.marks} whole={view.whole} />
      ) : (
        <Warning>The command is unknown: {askerName(view.card.request)} did not say what it will run.</Warning>
      )}
      <RiskLine review={review} whole={view.whole} />
      <Touches {...view} />
      <FactsAndForm view={view} open="Enter password" send="Send" />
    </>
  );
}

/** Asks for a named secret. */
export function Secret(view: View): JSX.Element {
  return (
    <>
      <p class="subject code">{line(view.card.request.name ?? "")}</p>
      <Description {...view} />
      <FactsAndForm view={view} open="Enter secret" send="Send" />
    </>
  );
}

/** Asks to install, enable or authorise an MCP server. */
export function Mcp(view: View): JSX.Element {
  const { action = "", name = "" } = view.card.request;
  const verb = ACTIONS.get(action) ?? "Set up";
  return (
    <>
      <p class="subject">
        {verb} the MCP server “{line(name)}”
      </p>
      <Description {...view} />
      <FactsAndForm view={view} open="Set up" send={verb} />
    </>
  );
}
