// The grouped rows that settings are made of.
import type { ComponentChildren, InputHTMLAttributes, JSX } from "preact";
import { Icon, type IconName } from "./icon";

/** A group of rows, with a heading above and an explanation below. */
export function Section({ title, note, children }: { title?: string; note?: ComponentChildren; children: ComponentChildren }): JSX.Element {
  return (
    <section class="section">
      {title && <h2>{title}</h2>}
      <div class="rows">{children}</div>
      {note && <p class="note">{note}</p>}
    </section>
  );
}

interface Labelled {
  label: ComponentChildren;
  detail?: ComponentChildren;
  icon?: IconName;
  disabled?: boolean;
}

function Label({ label, detail, icon }: Labelled): JSX.Element {
  return (
    <>
      {icon && (
        <span class="tile">
          <Icon name={icon} />
        </span>
      )}
      <span class="label">
        {label}
        {detail && <small>{detail}</small>}
      </span>
    </>
  );
}

interface RowProps extends Labelled {
  /** Shown at the end of the row. */
  value?: ComponentChildren;
  href?: string;
  onClick?: () => void;
  tone?: "action" | "danger";
}

/** A row that is a link (`href`), a button (`onClick`), or plain information. */
export function Row({ value, href, onClick, tone, ...label }: RowProps): JSX.Element {
  const classes = `row ${tone ?? ""}`;
  const inside = (
    <>
      <Label {...label} />
      {value && <span class="value">{value}</span>}
      {(href || onClick) && !tone && <Icon name="next" />}
    </>
  );
  if (href)
    return (
      <a class={classes} href={href}>
        {inside}
      </a>
    );
  if (onClick)
    return (
      <button type="button" class={classes} disabled={label.disabled} onClick={onClick}>
        {inside}
      </button>
    );
  return <div class={classes}>{inside}</div>;
}

interface CheckProps extends Labelled {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

// The control has no state of its own, so a change that the host refuses never looks as if it was made.
function Check({ checked, onChange, kind, ...label }: CheckProps & { kind: "switch" | "radio" | "checkbox" }): JSX.Element {
  return (
    <button
      type="button"
      class="row"
      role={kind}
      aria-checked={checked}
      disabled={label.disabled}
      onClick={() => onChange(!checked)}
    >
      <Label {...label} />
      {kind === "switch" ? <span class="switch" /> : <Icon name="check" />}
    </button>
  );
}

/** A row with a switch. */
export const Toggle = (props: CheckProps): JSX.Element => <Check kind="switch" {...props} />;

/** A row with a checkbox. */
export const Tick = (props: CheckProps): JSX.Element => <Check kind="checkbox" {...props} />;

interface PickerProps<T> {
  label: string;
  value: T;
  options: { value: T; label: string; detail?: string }[];
  onChange: (value: T) => void;
}

/** Rows of which one is ticked. */
export function Options<T>({ label, value, options, onChange }: PickerProps<T>): JSX.Element {
  return (
    <div role="radiogroup" aria-label={label}>
      {options.map(({ value: own, ...words }) => (
        <Check
          key={words.label}
          kind="radio"
          {...words}
          checked={own === value}
          onChange={() => own !== value && onChange(own)}
        />
      ))}
    </div>
  );
}

/** A row that opens the system's own list of options. */
export function Select<T>({ label, value, options, onChange }: PickerProps<T>): JSX.Element {
  const chosen = options.findIndex((option) => option.value === value);
  const choose = (select: HTMLSelectElement): void => {
    const option = options[select.selectedIndex];
    select.selectedIndex = chosen;
    if (option) onChange(option.value);
  };
  return (
    <label class="row">
      <Label label={label} />
      <select value={chosen} onChange={(event) => choose(event.currentTarget)}>
        {options.map((option, i) => (
          <option key={i} value={i}>
            {option.label}
          </option>
        ))}
      </select>
      <Icon name="pick" />
    </label>
  );
}

interface TextRowProps extends Pick<InputHTMLAttributes, "placeholder" | "maxLength" | "class" | "autocapitalize" | "autocorrect" | "spellcheck"> {
  label: string;
  value: string;
  onInput: (value: string) => void;
}

/** A row with a line of text to edit. */
export function TextRow({ label, onInput, ...input }: TextRowProps): JSX.Element {
  return (
    <label class="row">
      {label}
      <input type="text" autocomplete="off" {...input} onInput={(event) => onInput(event.currentTarget.value)} />
    </label>
  );
}
