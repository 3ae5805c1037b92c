import type { FunctionComponent, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { visible } from "../state/clock";
import { pauseTaps } from "../state/tap-pause";
import { route } from "../state/route";
import { useInView } from "../ui/hooks";
import { askerName, gist, rowText } from "../ui/words";
import { Approval } from "./approval";
import { DetailsLink } from "./choices";
import { Command } from "./command";
import { Context } from "./context";
import { NewDevice } from "./device";
import { Dock, StatusPanel } from "./dock";
import { Facts } from "./facts";
import { Header, kindTitle } from "./header";
import { Questions } from "./question";
import { statusOf } from "./status";
import { Mcp, Secret, Sudo } from "./values";
import type { View } from "./view";

function Unknown(view: View): JSX.Element {
  return (
    <>
      <Command text={view.card.request.text} whole={view.whole} />
      <Facts {...view} />
      <DetailsLink view={view} />
      <Dock view={view} />
    </>
  );
}

const BODIES = new Map<string, FunctionComponent<View>>(
  Object.entries({ approval: Approval, sudo: Sudo, secret: Secret, question: Questions, mcp: Mcp, device: NewDevice }),
);

/** The part of the viewport in which a card counts as seen. It leaves out the tab bar, and the edges where only a sliver shows. */
const READABLE = "-48px 0px -140px 0px";
/** How much of an ended request its receipt repeats. */
const RECEIPT_TEXT = 80;

/** A request of any kind. While a person can really see it, the relay is told, and sends no push. */
export function Card(view: View): JSX.Element {
  const { host, card, whole } = view;
  const article = useRef<HTMLElement>(null);
  const seen = useInView(article, READABLE) && visible.value && (whole || route.value === "") && card.waiting.value;
  useEffect(() => void (seen && host.link.seen(card.request.id)), [seen, card, card.terms.value.rev]);
  // A card changes its height only if its terms change or the phone is turned. That moves buttons, so taps are paused.
  useLayoutEffect(() => {
    let height = article.current?.offsetHeight;
    const observer = new ResizeObserver(() => {
      if (article.current && height !== article.current.offsetHeight) pauseTaps();
      height = article.current?.offsetHeight;
    });
    if (article.current && !whole) observer.observe(article.current);
    return () => observer.disconnect();
  }, []);
  const Body = BODIES.get(card.request.kind) ?? Unknown;
  return (
    <article ref={article} class="card" aria-label={`${askerName(card.request)}: ${kindTitle(card.request.kind)}`}>
      <Header {...view} />
      {/* A question may refer to the agent's last words, so they come first. An approval shows them below its subject. */}
      {card.request.kind !== "approval" && <Context {...view} />}
      <Body {...view} />
    </article>
  );
}

/** An ended card, shrunk to its outcome. */
export function Receipt(view: View): JSX.Element | null {
  const { request } = view.card;
  const status = statusOf(view);
  const about = request.device?.name ?? (gist(request) || kindTitle(request.kind));
  if (!status) return null;
  return (
    <article class="receipt" aria-label={`${askerName(request)}: ${status.word}`}>
      <StatusPanel view={view} status={status} about={rowText(about, request.kind, RECEIPT_TEXT)} />
    </article>
  );
}
