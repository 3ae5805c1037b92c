import type { JSX, TextareaHTMLAttributes } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** A field that grows with its text, up to the limit in controls.css. Safari has only lately learned to do that by itself. */
export function TextArea(props: TextareaHTMLAttributes<HTMLTextAreaElement>): JSX.Element {
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const element = field.current;
    if (!element) return;
    element.style.height = "";
    if (props.value) element.style.height = `${element.scrollHeight}px`;
  }, [props.value]);
  return <textarea ref={field} {...props} />;
}
