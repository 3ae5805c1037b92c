import type { JSX } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { utf8 } from "../core/bytes";
import { MAX_VALUE } from "../core/limits";
import { line, prose } from "../core/text";
import type { Field, Request } from "../core/wire";
import { answer } from "../state/answer";
import { scripted } from "../state/layout";
import { Icon } from "../ui/icon";
import { count } from "../ui/words";
import { ChoiceButton } from "./choices";
import { Dock } from "./dock";
import { lineCount } from "./pieces";
import { statusOf } from "./status";
import type { View } from "./view";

/** Returns the fields that an answer fills: Ask.Wanted. */
function wanted({ kind, fields = [] }: Request): Field[] {
  if (fields.length > 0 || kind === "mcp") return fields;
  return [{ name: "value", prompt: kind === "sudo" ? "Password" : "Secret", required: true, secret: true }];
}

/** Returns why a value could not be delivered as it is, if so. The host checks the same limits in Ask.Fill. */
function refusal({ value_limits = [] }: Request, field: Field, value: string): string | undefined {
  if (utf8(value).length > MAX_VALUE) return `This value is over the limit of ${MAX_VALUE / 1024} KiB.`;
  const limits = value_limits.filter(({ fields }) => !fields || fields.includes(field.name));
  return limits.find(({ pattern }) => finds(pattern, value))?.reason;
}

// A pattern that only Go can read is left to the host.
function finds(pattern: string, value: string): boolean {
  try {
    return new RegExp(pattern, "u").test(value);
  } catch {
    return false;
  }
}

// Returns the user name under which a password manager saves the value. The kind comes first, so that a request for
// a secret cannot name itself in a way that gets the sudo password or a bot's key filled in.
function account(request: Request): string {
  return [scripted(request) && "script", request.kind, request.kind !== "sudo" && line(request.name ?? "")]
    .filter(Boolean)
    .join(" ");
}

interface InputProps {
  field: Field;
  /** A pasted value of several lines, such as a private key, which an <input> would join into one. */
  pasted?: string;
  /** Why the value was not sent. */
  refused?: string;
  onPaste: (text?: string) => void;
}

function Input({ field, pasted, refused, onPaste }: InputProps): JSX.Element {
  const id = useId();
  const [shown, setShown] = useState(false);
  const paste = (event: ClipboardEvent): void => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (!/[\n\r]/.test(text.trim())) return;
    event.preventDefault();
    (event.currentTarget as HTMLInputElement).value = "";
    onPaste(text);
  };
  return (
    <div class="field">
      <label for={id}>
        {prose(field.prompt || field.name)}
        {!field.required && " (optional)"}
      </label>
      <div class="input">
        <input
          id={id}
          {...(field.secret && !shown ? { type: "password" } : { type: "text" })}
          autocomplete={field.secret ? "current-password" : "off"}
          autocapitalize="none"
          autocorrect="off"
          spellcheck={false}
          enterkeyhint="send"
          data-value
          aria-invalid={!!refused}
          aria-describedby={refused && `${id}-refused`}
          required={field.required && !field.default && !pasted}
          readOnly={!!pasted}
          placeholder={pasted ? `${count(lineCount(pasted), "line")} pasted` : field.secret ? undefined : field.default}
          onPaste={paste}
        />
        {pasted ? (
          <button type="button" aria-label="Clear what was pasted" onClick={() => onPaste()}>
            <Icon name="close" />
          </button>
        ) : (
          field.secret && (
            <button type="button" aria-label="Show what is typed" aria-pressed={shown} onClick={() => setShown(!shown)}>
              <Icon name="eye" />
            </button>
          )
        )}
      </div>
      {refused && (
        <p id={`${id}-refused`} class="refused" role="alert">
          Not sent. {prose(refused)}
        </p>
      )}
    </div>
  );
}

/**
 * The form for a request's values. They are read directly from the inputs, because a password manager may
 * fill those in without an event. They are never trimmed, put in a URL or stored.
 */
export function ValuesForm({ view, send, use }: { view: View; send: string; use?: string }): JSX.Element {
  const { host, card } = view;
  const fields = wanted(card.request);
  const form = useRef<HTMLFormElement>(null);
  const [pasted, setPasted] = useState<(string | undefined)[]>([]);
  const [refused, setRefused] = useState<(string | undefined)[]>([]);
  const inputs = (): HTMLInputElement[] => [...(form.current?.querySelectorAll<HTMLInputElement>("[data-value]") ?? [])];
  // A request that was lost in a restart of the host usually comes back to this form, so "gone" does not clear the inputs.
  const ended = (card.ending.value?.outcome ?? "gone") !== "gone";
  useEffect(() => {
    if (ended) {
      for (const input of inputs()) input.value = "";
      setPasted([]);
    } else if (!form.current?.contains(document.activeElement)) {
      // This runs after the form is drawn. If a field has been tapped since, moving the focus would put its value into another field.
      inputs()[0]?.focus({ preventScroll: true });
    }
  }, [ended]);

  const submit = (event: Event): void => {
    event.preventDefault();
    const typed = inputs();
    const given = fields.map((field, i) => ({ field, value: pasted[i] ?? typed[i]?.value ?? "" }));
    const reasons = given.map(({ field, value }) => refusal(card.request, field, value));
    setRefused(reasons);
    if (reasons.some(Boolean)) return typed[reasons.findIndex(Boolean)]?.focus();
    const values = Object.fromEntries(given.map(({ field, value }) => [field.name, value]));
    void answer(host, card, "answer", { values });
  };
  return (
    <form ref={form} method="post" onSubmit={submit} onInput={() => setRefused([])}>
      <fieldset disabled={!!statusOf(view)}>
        <input
          class="unseen"
          type="text"
          autocomplete="username"
          value={`${account(card.request)} on ${card.request.machine ? line(card.request.machine) : host.name.value}`}
          readOnly
          tabIndex={-1}
          aria-hidden="true"
        />
        {fields.map((field, i) => (
          <Input
            key={i}
            field={field}
            pasted={pasted[i]}
            refused={refused[i]}
            onPaste={(text) => {
              setPasted(Object.assign([...pasted], { [i]: text }));
              setRefused([]);
            }}
          />
        ))}
      </fieldset>
      {use && (
        <p class="value-use">
          <Icon name="lock" />
          {use}
        </p>
      )}
      <Dock view={view}>
        <div class="buttons">
          <ChoiceButton view={view} choice="skip" label="Skip" />
          <button class="button primary">{send}</button>
        </div>
      </Dock>
    </form>
  );
}
