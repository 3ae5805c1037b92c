import type { JSX } from "preact";
import { proseLine } from "../core/text";
import type { Kind, Request } from "../core/wire";
import { chatOf, scripted } from "../state/layout";
import type { LiveCard } from "../state/card";
import { now } from "../state/clock";
import { Icon } from "../ui/icon";
import { askerName, dotted, timeLeft } from "../ui/words";
import type { View } from "./view";

const TITLES: Record<Kind, string> = {
  approval: "Approval needed",
  sudo: "Password needed",
  secret: "Secret needed",
  question: "Question",
  mcp: "Tool setup",
  device: "New device",
};

/** Reports whether this app can answer a kind of request. */
export const knownKind = (kind: Kind): boolean => Object.hasOwn(TITLES, kind);

/** Returns what a kind of request is called. */
export const kindTitle = (kind: Kind): string => (knownKind(kind) && TITLES[kind]) || "Request";

const AVATAR_HUES = 6;
const URGENT = 15_000;
const HOUR = 3_600_000;

function Avatar({ request }: { request: Request }): JSX.Element {
  if (scripted(request) || request.source === "host") {
    return (
      <span class="avatar machine">
        <Icon name={scripted(request) ? "terminal" : "phone"} />
      </span>
    );
  }
  const letters = [...askerName(request)];
  const hue = letters.reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % AVATAR_HUES;
  return (
    <span class={`avatar hue-${hue}`} aria-hidden="true">
      {letters[0]?.toUpperCase()}
    </span>
  );
}

function Countdown({ card }: { card: LiveCard }): JSX.Element {
  // Its width is set by the longest time that it will show, so that the card's text does not move as it counts.
  const look = card.terms.value.total > HOUR ? "countdown long" : "countdown";
  // Once the source has the answer, the deadline only limits its confirmation, so no countdown is shown.
  if (!card.waiting.value || card.terms.value.handed) return <span class={look} />;
  const left = card.deadline.value - now();
  return (
    <span class={left < URGENT ? `${look} urgent` : look} role="timer" aria-label="Time left">
      {timeLeft(left)}
    </span>
  );
}

function origin({ host, card: { request }, whole }: View): string {
  if (scripted(request) || request.source === "host") return host.name.value;
  const { profile = "", source } = request;
  const plain = (name: string): string => name.toLowerCase().replaceAll("-", " ");
  // A name is left out if it is the usual one, or repeats the bot's name.
  const unlessObvious = (name: string, usual: string): string | false =>
    name !== usual && plain(proseLine(name)) !== plain(askerName(request)) && name;
  const chat = whole && (request.room || request.chat) && chatOf(request);
  return dotted(host.name.value, proseLine(dotted(unlessObvious(source, "hermes"), unlessObvious(profile, "default"), chat)));
}

/** Who asks, for what, on which host, and how long there is to answer. */
export function Header(view: View): JSX.Element {
  const { request } = view.card;
  return (
    <div class="card-header">
      <Avatar request={request} />
      <div class="who">
        <h3>{askerName(request)}</h3>
        <p>{dotted(!view.whole && kindTitle(request.kind), origin(view))}</p>
      </div>
      <Countdown card={view.card} />
    </div>
  );
}
