import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { BannersOffer, BannersWarning } from "../banners/offer";
import { Bursts } from "../cards/burst";
import { Card, Receipt } from "../cards/card";
import { MissedList } from "../cards/missed";
import { proseLine } from "../core/text";
import { bursts } from "../state/bursts";
import { RunList, whoWorks } from "../runs/list";
import { chatOf, groupOf, type Slot } from "../state/layout";
import type { Host } from "../state/host";
import { findHost, hosts, waiting } from "../state/hosts";
import { atLaunch, route } from "../state/route";
import { slots } from "../state/slots";
import { More } from "../ui/more";
import { Empty, Screen } from "../ui/screen";
import { count, dotted } from "../ui/words";
import { PairingNotices } from "./notices";
import { UnreadableKeys } from "./unreadable-keys";

/** How many cards are drawn at a time: few enough for one frame. */
const STEP = 3;
/** How many are drawn without any scrolling, once the first are on the screen. */
const PAGE = 12;

const current = (host: Host): boolean => host.current.value;
const named = (some: Host[]): string => (some.length === 1 && some[0] ? some[0].name.value : count(some.length, "host"));

/** Says whether the hosts can be reached. It always takes one line, so that a change moves no card. */
function ReachLine(): JSX.Element {
  const outages = hosts.value.flatMap((host) => host.outage.value ?? []);
  const titles = new Set(outages.map((outage) => outage.title));
  const [tone, text] = outages.length
    ? ["warn", titles.size > 1 ? `${count(outages.length, "host")} are out of reach` : outages[0]?.title]
    : hosts.value.every(current)
      ? ["good", `Connected to ${named(hosts.value)}`]
      : ["quiet", "Connecting…"];
  return (
    <p class={`reach ${tone}`} role="status">
      {text}
    </p>
  );
}

function Nothing(): JSX.Element | null {
  const lost = hosts.value.find((host) => host.unreachable.value);
  const outage = lost?.outage.value;
  if (lost && outage) {
    return (
      <Empty icon="warning" title={outage.cause === "device" ? "No network" : `No word from ${lost.name.value}`}>
        {outage.detail} The app keeps trying.
      </Empty>
    );
  }
  if (!hosts.value.every(current)) return null;
  if (hosts.value.some((host) => host.runs.all.value?.length)) {
    return (
      <p class="all-clear">
        <b>Nothing is waiting</b>
        {whoWorks() || "No bot is working."}
      </p>
    );
  }
  return (
    <Empty icon="yes" title="Nothing is waiting">
      When a bot needs you, its request appears here.
    </Empty>
  );
}

function Placed({ slot: { card, folded }, above }: { slot: Slot; above?: Slot }): JSX.Element | null {
  const host = findHost(card.host);
  if (!host) return null;
  const Shape = folded === undefined ? Card : Receipt;
  return (
    <>
      {(!above || groupOf(above.card) !== groupOf(card)) && (
        <h2 class="group">{dotted(hosts.value.length > 1 && host.name.value, proseLine(chatOf(card.request)))}</h2>
      )}
      <Shape host={host} card={card} whole={false} />
    </>
  );
}

// Keeps the page from getting shorter. If it is scrolled to its end and the last card shrinks, the cards above would otherwise move down.
function holdScroll(): () => void {
  const { style } = document.body;
  const hold = (): void => {
    style.minHeight = `${Math.min(document.body.offsetHeight, scrollY + innerHeight)}px`;
  };
  hold();
  addEventListener("scroll", hold, { passive: true });
  return () => {
    removeEventListener("scroll", hold);
    style.minHeight = "";
  };
}

/** Everything that waits, by host and chat. */
export function Waiting(): JSX.Element {
  // When a banner has started the app, its sheet is drawn before the cards that it covers.
  const [shown, setShown] = useState(atLaunch() && route.peek().startsWith("card=") ? 0 : STEP);
  const any = waiting.value > 0;
  const cut = slots.value.length > shown;
  useEffect(() => void (cut && shown < PAGE && setShown(shown + STEP)), [cut, shown]);
  useLayoutEffect(() => (any ? holdScroll() : undefined), [any]);
  return (
    <Screen title="Waiting">
      <ReachLine />
      <PairingNotices />
      <UnreadableKeys />
      {/* While cards wait the warning stands below them, so that it moves no button when it appears. */}
      {!any && <BannersWarning />}
      <Bursts first />
      {slots.value.slice(0, shown).map((slot, i, all) => (
        <Placed key={slot.firstID ?? slot.card.request.id} slot={slot} above={all[i - 1]} />
      ))}
      {cut && <More shown={shown} onMore={() => setShown(shown + STEP)} />}
      {!cut && <Bursts first={false} />}
      <MissedList />
      {bursts.value.length === 0 && slots.value.every((slot) => slot.folded !== undefined) && <Nothing />}
      <RunList />
      {any && <BannersWarning />}
      {slots.value.length === 0 && <BannersOffer />}
    </Screen>
  );
}
