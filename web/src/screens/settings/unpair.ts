import { Link } from "../../core/link";
import { explain } from "../../core/refusal";
import type { Host } from "../../state/host";
import { hosts, removeHost } from "../../state/hosts";
import { replace } from "../../state/route";
import { toast } from "../../state/toast";
import { when } from "../../state/when";
import { confirm } from "../../ui/confirm";

/** How long the host has to confirm that a device has left, and the relay to confirm that its pushes have stopped. */
const CONFIRM_WITHIN = 60_000;

/** Returns why the host cannot take this device off its list, as far as that is known without asking it. */
function obstacle(host: Host): string | undefined {
  const { identity, you } = host.record.value;
  const otherOwner = host.settings.current.value?.devices.some(({ id, role }) => role === "owner" && id !== identity.id);
  if (host.outage.value) return `${host.outage.value.title}.`;
  return you?.role === "owner" && otherOwner === false ? `This device is the only owner of ${host.name.value}.` : undefined;
}

/** Asks the host to remove this device, and returns the reason if it refuses. The notice of the removal may arrive before the reply. */
async function leave(host: Host): Promise<string | undefined> {
  host.leaving = true;
  const replied = host.settings.change({ leave: true }).then(() => undefined, explain);
  const removed = when(() => !hosts.value.includes(host), CONFIRM_WITHIN).then((gone) => (gone ? undefined : replied));
  const refusal = await Promise.race([replied, removed]);
  host.leaving = !refusal;
  return refusal;
}

function confirmForget(host: Host, why: string): Promise<boolean> {
  const name = host.name.value;
  const remedy =
    host.record.value.you?.role === "owner"
      ? "If no other owner is left, nobody can let a device in, and you will have to run “assent reset” there to pair again."
      : "An owner can remove it there.";
  const text = `${why} This device can forget ${name} and delete its keys, but ${name} will go on listing it. ${remedy}`;
  return confirm({ title: `Forget ${name}?`, text, action: "Forget" });
}

// A host that still lists this device goes on sending it banners, which it could no longer open.
function stopPushes(host: Host): void {
  const link: Link = new Link(host.record.value, {
    presence: () => link.control({ subscribe: {} }),
    push: ({ service }) => void (service || link.close()),
  });
  link.connect();
  setTimeout(() => link.close(), CONFIRM_WITHIN);
}

/** Unpairs this device from a host. If the host cannot agree to that, it offers to forget the host all the same. */
export async function unpair(host: Host): Promise<void> {
  const name = host.name.value;
  let why = obstacle(host);
  if (!why) {
    if (!(await confirm({ title: `Unpair from ${name}?`, text: "This device will stop getting its requests.", action: "Unpair" }))) return;
    why = await leave(host);
  }
  if (why && !(await confirmForget(host, why))) return;
  await removeHost(host);
  if (why) stopPushes(host);
  replace("");
  toast(why ? `This device has forgotten ${name}.` : `This device was unpaired from ${name}.`);
}
