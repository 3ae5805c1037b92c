import type { Banner } from "../core/wire";
import type { Subject } from "./store";

/** What is stored in a notification's data. */
export interface Shown {
  /** The version of this format: a banner may outlive the worker that showed it. */
  version: 1;
  /** "waiting" and "sending" are for an open request. "missed" is one that ended unanswered, and stays until it is seen. */
  stage: "waiting" | "sending" | "ended" | "missed" | "news";
  /** Missing if the push could not be read at all. */
  subject?: Subject;
  /** The banner that the host sealed, if it verified, without the text if the person has hidden that. */
  banner?: Banner;
  /** When the banner last showed the progress of an answer from its own buttons. It is unset if no button was pressed. */
  confirms?: number;
}

/** A tag of "<host>.<id>" as push/webpush.go writes it, or of "<host>.<id>.<key>.<stage>" as safariTag does. */
const SAFARI_TAG = /^([0-9a-f]{64})\.([0-9a-f]{32})(?:\.([0-9a-f]{32})?\.(waiting|ended|missed|news))?$/;

/** Returns a banner's tag in Safari. Safari drops the data of a push's banner, so the tag says what the banner is about. */
export const safariTag = ({ subject, stage }: Shown): string => (subject ? [subject.host, subject.id, subject.key, stage].join(".") : "");

/** Returns what a notification is about, from its data or else from its tag. A notification that names no request counts as news. */
export function shownBy(notification: Notification): Shown {
  const data = notification.data as Partial<Shown> | null;
  if (data?.version === 1) return data as Shown;
  const [, host, id, key, stage = "waiting"] = SAFARI_TAG.exec(notification.tag) ?? [];
  return host && id ? { version: 1, stage: stage as Shown["stage"], subject: { host, id, key, ...(stage === "news" && { run: true }) } } : { version: 1, stage: "news" };
}

/** Returns the route of a banner's card or run. The key finds an open card, and the id finds the outcome of one that has ended. */
export const routeOf = ({ host, key, id, run }: Subject): string => (run ? `run=${host}.${key}` : `card=${host}.${key ?? id}.${id}`);

/** Returns the address that a tap opens. Opening an address never answers a request. */
export const addressOf = (app: string, subject?: Subject): string => (subject ? `${app}#${routeOf(subject)}` : app);
