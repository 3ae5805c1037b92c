import { earlySockets } from "./early";
import { effect } from "@preact/signals";
import { render } from "preact";
import { startBanners } from "./banners/start";
import { App } from "./app";
import { STORAGE_ADVICE } from "./core/hosts";
import { explain, Refusal } from "./core/refusal";
import { socketAddress } from "./core/sockets";
import { hosts, syncHosts, watchForWake } from "./state/hosts";
import "./styles/index.css";
import { Empty } from "./ui/screen";

const root = document.getElementById("app") as HTMLElement;

function giveUp(title: string, why: string): void {
  render(
    <main class="screen">
      <Empty icon="warning" title={title}>
        {why}
      </Empty>
    </main>,
    root,
  );
}

// An early call serves one start only: a relay that has seen its id could answer it again with old cards.
// The next one is sealed after the list has come, when nobody waits for the processor.
function prepareNextStart(): () => void {
  const known = hosts.value.map((host) => ({ address: socketAddress(host.record.value), link: host.deck.listed.value ? host.link : undefined }));
  earlySockets.value = known.map(({ address }) => ({ address }));
  let outdated = false;
  Promise.all(known.map(async ({ address, link }) => ({ address, call: await link?.sealEarlyCall() }))).then((sockets) => {
    if (!outdated) earlySockets.value = sockets;
  }, console.warn);
  return () => void (outdated = true);
}

function start(): void {
  render(<App />, root);
  watchForWake();
  effect(prepareNextStart);
  startBanners().catch(console.warn);
}

if (!isSecureContext) {
  giveUp(
    "This address is not secure",
    "Over plain HTTP a browser has no encryption to offer. Open Assent at an https:// address.",
  );
} else if (top !== self) {
  // A page around this one could lay its own buttons over Allow.
  giveUp("Assent cannot be shown inside another page", "Open it by itself.");
} else {
  // Connecting comes first, so that drawing overlaps the network's round trips.
  syncHosts().then(start, (error) =>
    error instanceof Refusal
      ? giveUp("This device’s pairings cannot be opened", explain(error))
      : giveUp("This browser will not keep Assent’s keys", `${STORAGE_ADVICE} ${explain(error)}`),
  );
}
