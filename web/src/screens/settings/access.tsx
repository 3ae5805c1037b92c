import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { proseLine } from "../../core/text";
import type { Access, Bot, Role } from "../../core/wire";
import { Options, Section, TextRow, Tick, Toggle } from "../../ui/rows";
import { Callout } from "../../ui/screen";
import { botNames, listOf, namesBot, ROLES } from "../../ui/words";

const DUTIES: Record<Role, string> = {
  owner: "Everything, with passwords and settings.",
  approver: "Allows once, denies and replies.",
  viewer: "Watches, and decides nothing.",
};

/** A device's access while it is being edited. `rooms` holds names separated by commas. */
interface AccessDraft {
  role: Role;
  bots: string[];
  rooms: string;
  runs: boolean;
}

/** Returns the draft of access. */
export const draftOf = ({ role, bots = [], rooms = [], runs = false }: Access): AccessDraft => ({ role, bots, runs, rooms: rooms.join(", ") });

const roomsIn = (text: string): string[] => text.split(",").flatMap((name) => name.trim() || []);

/** Returns the access that a draft stands for. If the rooms were not edited they are kept as they were, since a name may contain a comma. */
export function accessOf({ role, bots, rooms, runs }: AccessDraft, before?: Access): Access {
  if (role === "owner") return { role };
  return { role, bots, runs, rooms: rooms === before?.rooms?.join(", ") ? before.rooms : roomsIn(rooms) };
}

// A device is sent a request if its bot or its room is listed, so each list adds to the other.
function effectOf({ bots, rooms }: AccessDraft, known: Bot[]): string {
  const [ofBots, inRooms] = [listOf(botNames(bots, known)), listOf(roomsIn(rooms).map(proseLine))];
  if (!ofBots && !inRooms) return "This device is sent the approvals and questions of every bot, in every room.";
  const parts = [ofBots && `of ${ofBots}, in any room or chat`, inRooms && `of any bot in ${inRooms}`].filter(Boolean);
  return `This device is sent the approvals and questions ${parts.join(", and also those ")}. It is sent nothing else.`;
}

interface FieldsProps {
  draft: AccessDraft;
  /** The bots that the host knows. */
  known?: Bot[];
  onChange: (draft: AccessDraft) => void;
}

function BotTicks({ draft, known = [], onChange }: FieldsProps): JSX.Element | null {
  // A stored name that matches no known bot is shown as it is, and keeps its row after it is unticked.
  const [unknown] = useState(draft.bots.filter((name) => !known.some((bot) => namesBot(name, bot))));
  const rows = [
    ...known.map((bot) => ({ id: bot.id, label: bot.title, detail: bot.id, means: (name: string) => namesBot(name, bot) })),
    ...unknown.map((id) => ({ id, label: id, detail: "The host knows no such bot", means: (name: string) => name === id })),
  ];
  if (rows.length === 0) return null;
  return (
    <Section title="Send it the requests of these bots">
      {rows.map(({ id, label, detail, means }) => (
        <Tick
          key={id}
          label={proseLine(label)}
          detail={proseLine(detail)}
          checked={draft.bots.some(means)}
          onChange={(on) => onChange({ ...draft, bots: on ? [...draft.bots, id] : draft.bots.filter((name) => !means(name)) })}
        />
      ))}
    </Section>
  );
}

/** The fields for a device's role and, unless it is an owner, for the requests that it is sent. */
export function AccessFields(props: FieldsProps): JSX.Element {
  const { draft, known = [], onChange } = props;
  const roles = (Object.keys(DUTIES) as Role[]).map((value) => ({ value, label: ROLES[value], detail: DUTIES[value] }));
  const title = draft.bots.length > 0 ? "And also those of any bot in these rooms" : "Send it the requests of any bot in these rooms";
  return (
    <>
      <Section title="Role">
        <Options label="Role" value={draft.role} options={roles} onChange={(role) => onChange({ ...draft, role })} />
      </Section>
      {draft.role !== "owner" && (
        <>
          <BotTicks {...props} />
          <Section title={title} note="Put commas between names.">
            <TextRow label="Rooms" placeholder="Optional" value={draft.rooms} onInput={(rooms) => onChange({ ...draft, rooms })} />
          </Section>
          <Section note="It then sees what those bots are doing and saying, and your messages to them. An approver can also stop them.">
            <Toggle label="Share runs" checked={draft.runs} onChange={(runs) => onChange({ ...draft, runs })} />
          </Section>
          <div class="section" role="status">
            <Callout>{effectOf(draft, known)}</Callout>
          </div>
        </>
      )}
    </>
  );
}
