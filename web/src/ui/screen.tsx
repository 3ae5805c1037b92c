import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { replace } from "../state/route";
import { Icon, type IconName } from "./icon";

interface ScreenProps {
  title: string;
  /** The route and name of the screen above this one. */
  parent?: { route: string; name: string };
  children: ComponentChildren;
}

/** A page with a large title. It opens scrolled to the top, with the focus on the title for screen readers. */
export function Screen({ title, parent, children }: ScreenProps): JSX.Element {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (document.activeElement === document.body) heading.current?.focus({ preventScroll: true });
  }, [title]);
  return (
    <main class={parent ? "screen nested" : "screen"}>
      {parent && (
        <button class="back" onClick={() => replace(parent.route)}>
          <Icon name="back" />
          {parent.name}
        </button>
      )}
      <h1 ref={heading} tabIndex={-1}>
        {title}
      </h1>
      {children}
    </main>
  );
}

/** Fills a screen that has nothing else to show. */
export function Empty({ icon, title, children }: { icon: IconName; title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
    </div>
  );
}

interface CalloutProps {
  tone?: "warn";
  icon?: IconName;
  children: ComponentChildren;
}

/** A sentence that stands out from what is around it. */
export function Callout({ tone, icon = "info", children }: CalloutProps): JSX.Element {
  return (
    <p class={`callout ${tone ?? ""}`}>
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}

/** A callout that warns. */
export const Warning = (props: CalloutProps): JSX.Element => <Callout tone="warn" icon="warning" {...props} />;

/** A warning for each sentence, or nothing if there are none. */
export function Warnings({ sentences }: { sentences: string[] }): JSX.Element | null {
  if (sentences.length === 0) return null;
  return (
    <div class="section stack">
      {sentences.map((sentence) => (
        <Warning key={sentence}>{sentence}</Warning>
      ))}
    </div>
  );
}
