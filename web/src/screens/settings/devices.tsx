import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { partyCode } from "../../core/identity";
import { MAX_NAME } from "../../core/limits";
import { proseLine } from "../../core/text";
import type { Device, Party } from "../../core/wire";
import type { Host } from "../../state/host";
import { replace, route } from "../../state/route";
import { confirm } from "../../ui/confirm";
import { Row, Section, TextRow } from "../../ui/rows";
import { Warnings } from "../../ui/screen";
import { Sheet } from "../../ui/sheet";
import { accessName, dotted } from "../../ui/words";
import { AccessFields, accessOf, draftOf } from "./access";
import { Invite } from "./invite";
import { type Editor, HostPage } from "./page";

function differences<T extends object>(before: T, after: Partial<T>): Partial<T> {
  const changed = Object.entries(after).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key as keyof T] ?? []));
  return Object.fromEntries(changed) as Partial<T>;
}

function DeviceSheet({ editor, device, onClose }: { editor: Editor; device: Device; onClose: () => void }): JSX.Element {
  const { host, settings, change } = editor;
  // Only the fields that were edited here are sent, so that saving does not undo another owner's change.
  const [opened] = useState(device);
  const [name, setName] = useState(device.name);
  const [draft, setDraft] = useState(draftOf(device));
  const mine = device.id === host.record.value.identity.id;
  const lastOwner = settings.devices.every((other) => other.id === device.id || other.role !== "owner");
  const save = async (): Promise<void> => {
    const text = "This device will lose passwords and settings. Only another owner can give them back.";
    if (mine && draft.role !== "owner" && !(await confirm({ title: "Stop being an owner?", text, action: "Change my role" })))
      return;
    const edit = differences<Device>({ runs: false, ...opened }, { name, ...accessOf(draft, opened) });
    if (Object.keys(edit).length === 0 || (await change({ device: { id: device.id, ...edit } }))) onClose();
  };
  const remove = async (): Promise<void> => {
    const text = `It will at once stop seeing and answering the requests of ${host.name.value}.`;
    if (
      (await confirm({ title: `Remove ${proseLine(device.name)}?`, text, action: "Remove" })) &&
      (await change({ remove: device.id }))
    )
      onClose();
  };
  return (
    <Sheet title={proseLine(device.name)} onClose={onClose}>
      <Section note={lastOwner && "This is the only owner, so it stays one."}>
        <TextRow label="Name" value={name} maxLength={MAX_NAME} onInput={setName} />
        <Row label="Code" value={partyCode(device.id)} />
        {device.paired && (
          <Row label="Paired" value={new Date(device.paired).toLocaleDateString(undefined, { dateStyle: "medium" })} />
        )}
      </Section>
      {!lastOwner && <AccessFields draft={draft} known={settings.bots} onChange={setDraft} />}
      <div class="stack">
        <button class="button primary" disabled={!name.trim()} onClick={() => void save()}>
          Save
        </button>
        {!mine && (
          <button class="button plain bad" onClick={() => void remove()}>
            Remove this device
          </button>
        )}
      </div>
    </Sheet>
  );
}

function DeviceList(editor: Editor): JSX.Element {
  const { host, settings } = editor;
  const [open, setOpen] = useState<Party>();
  const device = settings.devices.find(({ id }) => id === open);
  const here = `settings/devices/${host.id}`;
  return (
    <>
      <Warnings sentences={settings.warnings?.map(proseLine) ?? []} />
      <Section>
        {settings.devices.map((each) => (
          <Row
            key={each.id}
            icon="phone"
            label={proseLine(each.name)}
            detail={dotted(
              accessName(each, settings.bots),
              each.id === host.record.value.identity.id && "This device",
              each.passkey && "Has a passkey",
            )}
            onClick={() => setOpen(each.id)}
          />
        ))}
      </Section>
      <Section>
        <Row tone="action" label="Invite a device" onClick={() => (location.hash = `${here}/invite`)} />
      </Section>
      {route.value === `${here}/invite` && <Invite host={host} known={settings.bots} onClose={() => replace(here)} />}
      {device && <DeviceSheet editor={editor} device={device} onClose={() => setOpen(undefined)} />}
    </>
  );
}

/** The devices of a host. */
export function Devices({ host }: { host: Host }): JSX.Element {
  return (
    <HostPage host={host} title="Devices">
      {(editor) => <DeviceList {...editor} />}
    </HostPage>
  );
}
