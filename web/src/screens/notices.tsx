import type { JSX } from "preact";
import { pairingNotices, setPairingNotice } from "../state/notices";
import { Icon } from "../ui/icon";

/** News about this device's pairings, each with a button that dismisses it. */
export function PairingNotices(): JSX.Element {
  return (
    <>
      {pairingNotices.value.map(({ host, text }) => (
        <div key={host} class="callout warn dismissible" role="alert">
          <Icon name="warning" />
          <span>{text}</span>
          <button class="round" aria-label="Dismiss" onClick={() => setPairingNotice(host)}>
            <Icon name="close" />
          </button>
        </div>
      ))}
    </>
  );
}
