// The service worker, from the page's side: installing it, and moving to a new version of the app.
import { computed, effect, signal } from "@preact/signals";
import { visible } from "../state/clock";
import { hosts, joining } from "../state/hosts";
import { route } from "../state/route";
import { slots } from "../state/slots";
import { toasts } from "../state/toast";

const outdated = signal(false);

// A reload could interrupt typing or sending, so the app reloads only while the Waiting screen is empty.
const idle = computed(() => route.value === "" && hosts.value.length > 0 && !joining.value && slots.value.length + toasts.value.length === 0);

/** Installs the service worker if there is none, and returns its registration once it is active. */
export async function activeWorker(): Promise<ServiceWorkerRegistration> {
  const known = await navigator.serviceWorker.getRegistration();
  if (known?.active && known.scope === new URL(".", location.href).href) return known;
  const registration = await navigator.serviceWorker.register("./sw.js");
  const coming = registration.installing ?? registration.waiting;
  while (!registration.active) {
    if (!coming || coming.state === "redundant") throw new Error("the app’s files could not be stored on this device");
    await new Promise((resolve) => coming.addEventListener("statechange", resolve, { once: true }));
  }
  return registration;
}

/** Looks for a new version whenever the app comes into view or a relay comes back, as after an upgrade. */
export function keepCurrent(): void {
  let controlled = !!navigator.serviceWorker.controller;
  navigator.serviceWorker.addEventListener("controllerchange", () => {
    outdated.value = controlled;
    controlled = true;
  });
  const reached = computed(() => hosts.value.filter(({ reach }) => reach.value === "online" || reach.value === "away").length);
  effect(() => {
    void reached.value;
    // The check fails without a network, and is repeated later.
    if (visible.value) activeWorker().then((worker) => worker.update()).catch(() => undefined);
  });
  effect(() => {
    if (outdated.value && idle.value) location.reload();
  });
}
