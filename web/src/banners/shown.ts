import type { Banner } from "../core/wire";
import type { Subject } from "./store";

/** What a notification remembers, in its data. */
export interface Shown {
  /** The version of this format: a banner may outlive the worker that showed it. */
  version: 1;
  /** "waiting" and "sending" are for an open request. "missed" is one that ended unanswered, and stays until it is seen. */
  stage: "waiting" | "sending" | "ended" | "missed" | "news";
  /** Missing if the push could not be read at all. */
  subject?: Subject;
  /** What the host sealed, if that verified, less whatever the person keeps off banners. */
  banner?: Banner;
  /** When it last reported on one of its own buttons, if one was pressed. */
  confirms?: number;
}

/** Returns what a notification remembers. One that this worker did not write counts as news. */
export function shownBy(notification: Notification): Shown {
  const data = notification.data as Partial<Shown> | null;
  return data?.version === 1 ? (data as Shown) : { version: 1, stage: "news" };
}

/** Returns the route of a banner's card. The key finds the card, and the id how it ended. */
export const cardRoute = ({ host, key, id }: Subject): string => `card=${host}.${key ?? id}.${id}`;

/** Returns the address that a tap opens. It can only show: no address answers. */
export const addressOf = (app: string, subject?: Subject): string => (subject ? `${app}#${cardRoute(subject)}` : app);
