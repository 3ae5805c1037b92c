import type { RefObject } from "preact";
import { useEffect, useLayoutEffect, useMemo, useReducer, useState } from "preact/hooks";
import { TAP_PAUSE } from "../state/tap-pause";

/** Reports whether something that appeared at this monotonic time has been there long enough to be tapped on purpose. */
export function useArmed(appeared?: number): boolean {
  const [, redraw] = useReducer<number, undefined>((n) => n + 1, 0);
  const wait = appeared === undefined ? 0 : appeared + TAP_PAUSE - performance.now();
  useLayoutEffect(() => {
    const timer = wait > 0 ? setTimeout(() => redraw(undefined), wait) : undefined;
    return () => clearTimeout(timer);
  });
  return wait <= 0;
}

/** Reports whether rows have stood still for long enough to be tapped on purpose. `layout` changes whenever they move. */
export const useSteady = (layout: string): boolean => useArmed(useMemo(() => performance.now(), [layout]));

/** Reports whether an element is within the viewport, grown or shrunk by a CSS margin. */
export function useInView(element: RefObject<Element | null>, rootMargin: string, renew?: unknown): boolean {
  const [inView, setInView] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInView(!!entries.at(-1)?.isIntersecting), { rootMargin });
    if (element.current) observer.observe(element.current);
    return () => {
      observer.disconnect();
      setInView(false);
    };
  }, [renew]);
  return inView;
}
