// How things are put into words, on cards, in history and in settings alike.
import { excerpt, line, proseLine, runs } from "../core/text";
import type { Access, Asker, Bot, Choice, Kind, Millis, Outcome, Request, Role } from "../core/wire";
import { scripted } from "../state/layout";
import type { IconName } from "./icon";

/** Returns "1 line" or "2,000 lines". */
export const count = (n: number, noun: string): string => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Returns "A", "A and B" or "A, B and C". */
export const listOf = (names: string[]): string =>
  names.slice(0, -1).join(", ") + (names.length > 1 ? " and " : "") + (names.at(-1) ?? "");

/** Joins the parts that are not empty with " · ". */
export const dotted = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");

/** Returns time left as "0:42", or from an hour up as "3 h 5 min". */
export function timeLeft(left: Millis): string {
  const seconds = Math.max(0, Math.ceil(left / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}:${String(seconds % 60).padStart(2, "0")}`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ""}`;
}

/** Returns the name of whoever asks. The name that a script gives itself is not used, because nothing checks it. */
export function askerName(asker: Asker): string {
  if (scripted(asker)) return asker.program ? `A script (${line(asker.program)})` : "A script";
  return proseLine(asker.bot || (asker.source === "hermes" ? "Hermes" : asker.source));
}

/** The names of the roles. */
export const ROLES: Record<Role, string> = { owner: "Owner", approver: "Approver", viewer: "Viewer" };

/** Reports whether a stored name means this bot. It may be the bot's id, its profile or its title: wire.Asker.Is. */
export const namesBot = (name: string, { id, profile, title }: Bot): boolean =>
  [id, profile, title].some((own) => own?.toLowerCase() === name.toLowerCase());

/** Returns the titles of the bots that stored names mean. A name that means no known bot stays as it is. */
export const botNames = (names: string[], known: Bot[] = []): string[] =>
  names.map((name) => proseLine(known.find((bot) => namesBot(name, bot))?.title ?? name));

/** Describes a role and its limits, such as "Approver for Rev and Ops, and for any bot in Release". */
export function accessName({ role, bots = [], rooms = [] }: Access, known?: Bot[]): string {
  const limits = [listOf(botNames(bots, known)), rooms.length > 0 && `any bot in ${listOf(rooms.map(proseLine))}`].filter(Boolean);
  return (ROLES[role] ?? role) + limits.map((limit) => ` for ${limit}`).join(", and");
}

/** How long each approval other than Allow once lasts. */
export const SCOPES: Partial<Record<Choice, string>> = {
  session: "for this session",
  always: "always",
  hour: "for an hour",
  day: "for a day",
};

/** The word, picture and colour of an outcome, or of a run's state. */
export interface Look {
  word: string;
  icon: IconName;
  tone: "good" | "bad" | "warn" | "quiet";
}

const OUTCOMES: Record<Outcome, Look> = {
  approved: { word: "Approved", icon: "yes", tone: "good" },
  answered: { word: "Answered", icon: "yes", tone: "good" },
  denied: { word: "Denied", icon: "no", tone: "bad" },
  skipped: { word: "Skipped", icon: "dash", tone: "quiet" },
  elsewhere: { word: "Answered elsewhere", icon: "computer", tone: "quiet" },
  expired: { word: "Expired", icon: "clock", tone: "warn" },
  withdrawn: { word: "Withdrawn", icon: "dash", tone: "quiet" },
  failed: { word: "Failed", icon: "warning", tone: "bad" },
  unconfirmed: { word: "Never confirmed", icon: "warning", tone: "warn" },
};

/** Returns the look of an outcome. An outcome that only a newer host knows is shown as "Ended". */
export const lookOf = (outcome: Outcome): Look => OUTCOMES[outcome] ?? { word: "Ended", icon: "dash", tone: "quiet" };

/** How much of a request's text a row of a list repeats. */
const ROW_TEXT = 200;

/** Returns the start of a request's text, on one line. What would run has every hidden character spelled out. */
export const rowText = (text: string, kind?: Kind, length = ROW_TEXT): string => excerpt(text, length, runs(kind) ? line : proseLine);

/** What a request is about, for a place that has one line. An edit is named by its files. */
export function gist({ edits, name, text }: Request): string {
  return edits ? `Edit ${edits.map(({ path }) => path.split("/").at(-1)).join(", ")}` : name || text;
}
