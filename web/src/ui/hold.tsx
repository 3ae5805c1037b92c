import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/** How long a hold takes. The fill in controls.css takes as long. */
const HOLD_FOR = 800;
const HINT_FOR = 1500;
/** A second short press this soon is from someone who cannot hold, as with a screen reader. */
const AGAIN_WITHIN = 6000;

type Phase = "idle" | "holding" | "held" | "short";

interface HoldProps {
  /** The button's words while it is not pressed. */
  label: string;
  onHeld: () => void;
  /** Called if the person cannot hold the button, as with a keyboard or a screen reader. */
  onCannotHold: () => void;
}

/**
 * A button that has to be held, so that a stray tap cannot press it. It acts when the finger lifts,
 * because a browser shows a passkey prompt only then. Sliding off the button cancels.
 */
export function HoldButton({ label, onHeld, onCannotHold }: HoldProps): JSX.Element {
  const [phase, setPhase] = useState<Phase>("idle");
  const lastClick = useRef(-Infinity);
  useEffect(() => {
    if (phase === "held") navigator.vibrate?.(15);
    if (phase !== "holding" && phase !== "short") return;
    const timer =
      phase === "holding" ? setTimeout(() => setPhase("held"), HOLD_FOR) : setTimeout(() => setPhase("idle"), HINT_FOR);
    return () => clearTimeout(timer);
  }, [phase]);

  // A browser sends pointer events to a disabled button too.
  const disabled = (event: Event): boolean => (event.currentTarget as Element).matches(":disabled");
  const press = (event: PointerEvent): void => {
    // The browser captures a touch by default, and would then never report that the finger has left the button.
    (event.target as Element).releasePointerCapture(event.pointerId);
    if (event.button === 0 && !disabled(event)) setPhase("holding");
  };
  const lift = (event: PointerEvent): void => {
    setPhase(phase === "holding" ? "short" : "idle");
    if (phase === "held" && !disabled(event)) onHeld();
  };
  const click = (event: MouseEvent): void => {
    const again = event.timeStamp - lastClick.current < AGAIN_WITHIN;
    lastClick.current = event.timeStamp;
    if (event.detail !== 0 && !(again && phase === "short")) return;
    setPhase("idle");
    onCannotHold();
  };
  const cancel = (): void => setPhase((now) => (now === "short" ? now : "idle"));
  return (
    <button
      type="button"
      class={`button danger hold ${phase}`}
      onPointerDown={press}
      onPointerUp={lift}
      onPointerLeave={cancel}
      onPointerCancel={cancel}
      onContextMenu={(event) => event.preventDefault()}
      onClick={click}
    >
      {{ idle: label, holding: label, held: "Now let go", short: "Keep holding" }[phase]}
    </button>
  );
}
