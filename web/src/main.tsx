import { effect } from "@preact/signals";
import { render } from "preact";
import { startBanners } from "./banners/start";
import { load } from "./banners/store";
import { App } from "./app";
import { STORAGE_ADVICE } from "./core/hosts";
import { explain, Refusal } from "./core/refusal";
import { saveEarlySockets, socketAddress } from "./core/sockets";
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

// The next start's early call is sealed only after the list has come, when nobody waits for the processor.
function prepareNextStart(): () => void {
  let outdated = false;
  const sockets = hosts.value.map(async ({ record, deck, link }) => ({
    address: socketAddress(record.value),
    call: deck.listed.value ? await link.sealEarlyCall() : undefined,
  }));
  Promise.all(sockets)
    .then((sealed) => outdated || saveEarlySockets(sealed))
    .catch(console.warn);
  return () => void (outdated = true);
}

// The first drawing waits for the cards that came by push, because drawing an empty screen first would delay them.
async function prepare(): Promise<void> {
  // This read opens the banners' database at the same time as that of the hosts.
  load("pushed").catch(console.warn);
  await syncHosts();
  await Promise.all(hosts.value.map((host) => host.pushedCardsShown));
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
  prepare().then(start, (error) =>
    error instanceof Refusal
      ? giveUp("This device’s pairings cannot be opened", explain(error))
      : giveUp("This browser will not keep Assent’s keys", `${STORAGE_ADVICE} ${explain(error)}`),
  );
}
