import type { JSX } from "preact";
import { CopyButton } from "../../ui/copy";
import { Icon } from "../../ui/icon";

/** Explains how to install on an iPhone. The invitation is not used yet, because the installed app cannot read the browser's keys. */
export function Install({ link, onStay }: { link?: string; onStay: () => void }): JSX.Element {
  return (
    <>
      <p class="lead">
        On an iPhone or iPad, only an app on the Home Screen can show banners. Add Assent there first, then pair in it.
      </p>
      <ol class="steps">
        <li>
          Tap <b>Share</b> <Icon name="share" /> in the browser’s bar or menu.
        </li>
        <li>
          Choose <b>Add to Home Screen</b>.
        </li>
        <li>
          Open <b>Assent</b> from there, and{" "}
          {link ? "scan the same code again, or paste the link" : "scan the code from the computer"}.
        </li>
      </ol>
      <div class="stack">
        {link && <CopyButton text={link} />}
        <button class="button plain" onClick={onStay}>
          Pair in this browser, without banners
        </button>
      </div>
    </>
  );
}
