import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { pairingFault } from "../../state/hosts";
import { invitationLink } from "../../state/route";
import { Icon } from "../../ui/icon";
import { lazy } from "../../ui/lazy";
import { Sheet } from "../../ui/sheet";

const Scanner = lazy(async () => (await import("./scanner")).Scanner);

function take(link: string): void {
  pairingFault.value = "";
  invitationLink.value = link;
}

/** The two ways to bring in an invitation: the camera and the clipboard. */
export function Start({ first }: { first: boolean }): JSX.Element {
  const [scanning, setScanning] = useState(false);
  const [text, setText] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    take(text);
  };
  return (
    <>
      {first && (
        <div class="welcome">
          <img src="icon.svg" alt="" width={88} height={88} />
          <p>Your agent’s questions, on your phone.</p>
        </div>
      )}
      <p class={first ? "lead centred" : "lead"}>
        To get an invitation, run <code>assent pair</code> on the computer.
      </p>
      <button class="button primary" onClick={() => setScanning(true)}>
        <Icon name="scan" />
        Scan the QR code
      </button>
      <form class="paste" onSubmit={submit}>
        <label class="field">
          Or paste the link
          <input
            type="text"
            inputmode="url"
            autocomplete="off"
            autocapitalize="none"
            spellcheck={false}
            placeholder="https://…#pair=…"
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
        <button class="button" disabled={!text.trim()}>
          Continue
        </button>
      </form>
      {scanning && (
        <Sheet title="Scan the QR code" onClose={() => setScanning(false)}>
          <Scanner
            onLink={(link) => {
              setScanning(false);
              take(link);
            }}
          />
        </Sheet>
      )}
    </>
  );
}
