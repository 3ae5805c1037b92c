import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { explain } from "../../core/refusal";
import type { Edit, Settings } from "../../core/wire";
import type { Host } from "../../state/host";
import { useAttempt } from "../../ui/attempt";
import { Screen, Warning } from "../../ui/screen";

/** What a page of a host's settings works with. */
export interface Editor {
  host: Host;
  settings: Settings;
  /** Makes a change, shows why if it fails, and reports whether it worked. */
  change(edit: Edit): Promise<boolean>;
}

/** The screen above every page of settings. */
export const SETTINGS = { route: "settings", name: "Settings" };

/** A page that shows a host's settings once they have arrived. It allows one change at a time, because each change uses up the token. */
export function HostPage({ host, title, children }: { host: Host; title: string; children: (editor: Editor) => ComponentChildren }): JSX.Element {
  const [refusal, setRefusal] = useState("");
  const [busy, attempt] = useAttempt();
  const outage = host.outage.value;
  const fault = outage?.detail ?? refusal;
  useEffect(() => {
    setRefusal("");
    if (!outage) host.settings.load().catch((error) => setRefusal(explain(error)));
  }, [host, host.reach.value, !outage]);
  const change = (edit: Edit): Promise<boolean> => attempt(host.settings.change(edit));
  const settings = host.settings.current.value;
  return (
    <Screen title={title} parent={SETTINGS}>
      {fault && <Warning>{fault}</Warning>}
      {settings && <fieldset disabled={busy || !!fault}>{children({ host, settings, change })}</fieldset>}
    </Screen>
  );
}
