import { type ComponentChildren, createPortal, type JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { closeOnBack } from "../state/route";
import { pauseTaps } from "../state/tap-pause";
import { Icon } from "./icon";

// Only the topmost sheet can be reached. A modal <dialog> would do the same, but it also shuts
// out the menus that password managers add to the page.
function coverTheRest(): void {
  const layers = [...document.querySelectorAll<HTMLElement>("#app, .veil")];
  layers.forEach((layer, i) => (layer.inert = i < layers.length - 1));
}

interface SheetProps {
  title: string;
  onClose: () => void;
  /** Says that the sheet has a route of its own, which Back already leaves. */
  routed?: boolean;
  children: ComponentChildren;
}

/** A panel that slides over the screen. Back closes it. */
export function Sheet({ title, onClose, routed, children }: SheetProps): JSX.Element {
  const panel = useRef<HTMLDivElement>(null);
  const close = useRef(onClose);
  close.current = onClose;
  useLayoutEffect(() => (routed ? undefined : closeOnBack(() => close.current())), []);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    coverTheRest();
    if (!panel.current?.contains(document.activeElement)) panel.current?.focus();
    return () => {
      pauseTaps();
      queueMicrotask(() => {
        coverTheRest();
        opener?.focus({ preventScroll: true });
      });
    };
  }, []);
  return createPortal(
    <div class="veil" onClick={(event) => event.target === event.currentTarget && onClose()}>
      <div
        ref={panel}
        class="sheet"
        role="dialog"
        aria-modal="true"
        aria-label={title}
        tabIndex={-1}
        onKeyDown={(event) => event.key === "Escape" && onClose()}
      >
        <div class="sheet-bar">
          <h2>{title}</h2>
          <button class="round" aria-label="Close" onClick={onClose}>
            <Icon name="close" />
          </button>
        </div>
        <div class="sheet-body" tabIndex={0}>
          {children}
        </div>
      </div>
    </div>,
    document.body,
  );
}
