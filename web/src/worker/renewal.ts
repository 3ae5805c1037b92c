// The browser may replace its push address while the app is closed. Each relay must then be given the new address.
import { noteTold, webAddress } from "../banners/address";
import { loadPreferences } from "../banners/store";
import type { Subscription } from "../core/wire";
import { loadHosts, type PairedHost } from "../core/hosts";
import { Link } from "../core/link";

/** How long a relay has to confirm the address. A relay that is too slow gets the address when the app next opens. */
const TELL_WITHIN = 15_000;

/** Subscribes again, and tells every host's relay. */
export async function renewAddress(registration: ServiceWorkerRegistration): Promise<void> {
  const { on, remind } = await loadPreferences();
  if (!on) return;
  const address = { ...(await webAddress(registration, false)), remind };
  await Promise.all((await loadHosts()).hosts.map(async (host) => (await tell(host, address)) && noteTold(host.id, address)));
}

function tell(host: PairedHost, subscribe: Subscription): Promise<boolean> {
  return new Promise((resolve) => {
    // The relay reports the push state twice: with its welcome, and in reply to the subscription.
    let heard = 0;
    const link = new Link(host, {
      dialling: () => void (heard = 0),
      push: () => (++heard === 1 ? link.control({ subscribe }) : finish(true)),
    });
    const timer = setTimeout(() => finish(false), TELL_WITHIN);
    const finish = (told: boolean): void => {
      clearTimeout(timer);
      link.close();
      resolve(told);
    };
    link.connect();
  });
}
