import { createPortal, type JSX } from "preact";
import { useEffect } from "preact/hooks";
import { prose } from "../core/text";
import { visible } from "../state/clock";
import { pauseTaps } from "../state/tap-pause";
import { type Toast, toasts } from "../state/toast";
import { Icon } from "./icon";

const NEWS_LIFE = 4000;
const PROBLEM_LIFE = 8000;

function ToastView({ toast }: { toast: Toast }): JSX.Element {
  const remove = (): void => void (toasts.value = toasts.value.filter((other) => other !== toast));
  // A toast's timer runs only while the app is on the screen.
  useEffect(() => {
    if (!visible.value) return;
    toast.seen?.();
    const timer = setTimeout(remove, toast.problem ? PROBLEM_LIFE : NEWS_LIFE);
    return () => clearTimeout(timer);
  }, [toast, visible.value]);
  const dismiss = (): void => {
    pauseTaps();
    remove();
  };
  return (
    <div class={toast.problem ? "toast problem" : "toast"} onClick={dismiss}>
      <Icon name={toast.problem ? "warning" : "info"} />
      <p>
        {toast.place && <b>{toast.place}: </b>}
        {prose(toast.text)}
      </p>
    </div>
  );
}

/** Shows toasts over everything. They move nothing, and a tap on one never reaches a button below it. */
export function Toasts(): JSX.Element {
  return createPortal(
    <div class="toasts" role="log" aria-live="polite">
      {toasts.value.map((toast) => (
        <ToastView key={toast.text} toast={toast} />
      ))}
    </div>,
    document.body,
  );
}
