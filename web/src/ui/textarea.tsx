import type { JSX, TextareaHTMLAttributes } from "preact";

/** A field that grows with its text. An invisible copy of the text gives it its height, since older Safari lacks `field-sizing`. */
export function TextArea(props: TextareaHTMLAttributes<HTMLTextAreaElement> & { value: string }): JSX.Element {
  return (
    <span class="growing" data-text={props.value}>
      <textarea {...props} />
    </span>
  );
}
