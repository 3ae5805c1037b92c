import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ID, Result } from "../core/wire";
import { extend } from "../state/answer";
import type { LiveCard } from "../state/card";
import type { Host } from "../state/host";
import { findHost } from "../state/hosts";
import { cardRoute, replace } from "../state/route";
import { slots } from "../state/slots";
import { Empty } from "../ui/screen";
import { Sheet } from "../ui/sheet";
import { Card } from "./card";
import { kindTitle } from "./header";
import { AskAgain } from "./missed";
import { GONE, statusOfResult } from "./status";

/** How long a form stays to show that its answer was confirmed. */
const LINGER = 900;

const close = (): void => replace("");

/** Asks the host how a request ended. It is unset until the host has said, and null if it does not know. */
function useResult(host: Host, id: ID): Result | null | undefined {
  const [result, setResult] = useState<Result | null>();
  const complete = host.complete.value;
  useEffect(() => {
    if (!complete || result) return;
    // The host does not reply to a call with a malformed id.
    if (!/^[0-9a-f]{32}$/.test(id)) return setResult(null);
    // A call that fails says nothing about the request. The next list brings another try.
    host.call({ list: { known: [id] } }).then(({ list }) => setResult(list?.results?.[0] ?? null), console.warn);
  }, [complete, host.news.value]);
  return result;
}

function Missing({ host, id }: { host: Host; id: ID }): JSX.Element {
  const result = useResult(host, id);
  const name = host.name.value;
  if (result) {
    const { icon, word, detail } = statusOfResult(result);
    return (
      <>
        <Empty icon={icon} title={word}>
          {detail}
        </Empty>
        <AskAgain host={host} id={id} onAsked={close} />
      </>
    );
  }
  if (host.outage.value)
    return (
      <Empty icon="warning" title={host.outage.value.title}>
        If the request still waits, it will open here.
      </Empty>
    );
  if (result === undefined) return <Empty icon="spinner" title={`Asking ${name}`} />;
  return (
    <Empty icon="dash" title={GONE}>
      {name} no longer has it.
    </Empty>
  );
}

/** Closes a form once the answer that was given in it is confirmed. An approval's details stay open, to be read. */
function useCloseWhenSent(host?: Host, card?: LiveCard): void {
  const [opened] = useState(performance.now());
  const done =
    !!host &&
    !!card?.confirmed(host.record.value.identity.id) &&
    card.request.kind !== "approval" &&
    card.ending.value?.outcome !== "failed" &&
    (card.sent.value?.at ?? 0) > opened;
  useEffect(() => {
    const timer = done ? setTimeout(close, LINGER) : undefined;
    return () => clearTimeout(timer);
  }, [done]);
}

/** One card, whole. `name` is "<host>.<key>.<id>", or "<host>.<key or id>". Opening it never answers. */
export function CardSheet({ name }: { name: string }): JSX.Element {
  const [hostID, key = "", id = key] = name.toLowerCase().split(".");
  const host = findHost(hostID);
  const isNamed = (card: LiveCard): boolean => card.host === hostID && [card.request.key, card.request.id].includes(key);
  // Most cards of a burst have no slot.
  const named = host?.deck.cards.value.findLast(isNamed) ?? slots.value.findLast(({ card }) => isNamed(card))?.card;
  // The list may drop an ended card while its sheet is open, so the sheet keeps its own reference.
  const held = useRef<LiveCard | undefined>(undefined);
  const card = (held.current = named ?? held.current);

  useEffect(() => void (host && card && extend(host, card)), [card]);
  // After a restart of the host the request has a new id. The route must hold that id, so that a reload finds the outcome.
  useEffect(() => void (card && card.request.id !== id && replace(cardRoute(card))), [card, id]);
  useCloseWhenSent(host, card);
  return (
    <Sheet title={card ? kindTitle(card.request.kind) : "Request"} onClose={close} routed>
      {!host && (
        <Empty icon="dash" title={GONE}>
          This device is not paired with its host.
        </Empty>
      )}
      {host && (card ? <Card host={host} card={card} whole /> : <Missing key={id} host={host} id={id} />)}
    </Sheet>
  );
}
