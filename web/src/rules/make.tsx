import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Host } from "../state/host";
import { lazy } from "../ui/lazy";
import type { Example } from "./form";

const RuleSheet = lazy(async () => (await import("./form")).RuleSheet);

/** Lets an owner start a rule from an approval, on its card or in History. */
export function MakeRule({ host, example }: { host: Host; example: Example }): JSX.Element | null {
  const [open, setOpen] = useState(false);
  const ruled = example.kind === "approval" && (example.subject !== "text" || example.tool);
  if (!ruled || host.record.value.you?.role !== "owner") return null;
  return (
    <>
      <button type="button" class="button plain" onClick={() => setOpen(true)}>
        Make a rule from this
      </button>
      {open && <RuleSheet host={host} example={example} onClose={() => setOpen(false)} />}
    </>
  );
}
