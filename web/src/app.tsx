import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { CardSheet } from "./cards/sheet";
import { Waiting } from "./screens/waiting";
import { hosts, pairingFault } from "./state/hosts";
import { keepRedelivering } from "./state/redelivery";
import { route } from "./state/route";
import { toast } from "./state/toast";
import { Confirmation } from "./ui/confirm";
import { dropStrayTaps } from "./ui/double-tap";
import { lazy } from "./ui/lazy";
import { Tabs } from "./ui/tabs";
import { Toasts } from "./ui/toasts";

// Only what a first card needs is in the first download.
const Pair = lazy(async () => (await import("./screens/pair/pair")).Pair);
const History = lazy(async () => (await import("./screens/history/history")).History);
const Settings = lazy(async () => (await import("./screens/settings/settings")).Settings);
const RunSheet = lazy(async () => (await import("./runs/sheet")).RunSheet);

const CARD = "card=";
const RUN = "run=";

function Paired(): JSX.Element {
  const [first = "", ...path] = route.value.split("/");
  const tab = first === "history" || first === "settings" ? first : "";
  useEffect(keepRedelivering, []);
  // An owner may turn this device down while the person is on another screen.
  useEffect(() => {
    if (pairingFault.value) toast(pairingFault.value, { problem: true });
    pairingFault.value = "";
  }, [pairingFault.value]);
  return (
    <>
      {tab === "history" ? <History /> : tab === "settings" ? <Settings path={path} /> : <Waiting />}
      <Tabs current={tab} />
      {first.startsWith(CARD) && <CardSheet key={first.split(".", 2).join()} name={first.slice(CARD.length)} />}
      {first.startsWith(RUN) && <RunSheet key={first} name={first.slice(RUN.length)} />}
    </>
  );
}

/** The whole app. */
export function App(): JSX.Element {
  useEffect(dropStrayTaps, []);
  return (
    <>
      {hosts.value.length === 0 || route.value === "pair" ? <Pair /> : <Paired />}
      <Confirmation />
      <Toasts />
    </>
  );
}
