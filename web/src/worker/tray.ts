// The notifications that are on the screen, and the stored list of requests that have had one.
import badge from "../../public/badge-96.png?inline";
import icon from "../../public/icon-192.png?inline";
import { newQueue } from "../banners/queue";
import { addressOf, safariTag, type Shown, shownBy } from "../banners/shown";
import { change, type Known, load, type Subject } from "../banners/store";
import { bodyOf, buttonsOf, type BannerDraft } from "./compose";
import { optional } from "./optional";

declare const self: ServiceWorkerGlobalScope;

/** How many requests are remembered: far more than a push service holds back for one phone. */
const MAX_KNOWN = 300;

/** A notification on the screen. */
export interface VisibleBanner extends Shown {
  notification: Notification;
}

/** Runs steps one at a time, so that a push and a tap never both act on the same outdated list of banners. */
export const inTurn = newQueue();

/** Returns the notifications on the screen, or none if the browser does not say. */
export async function onScreen(): Promise<VisibleBanner[]> {
  return (await optional(self.registration.getNotifications(), [])).map((notification) => ({ ...shownBy(notification), notification }));
}

/** Reports whether two subjects are the same request. After a restart of its host, a request has a new id but the same key. */
export function sameRequest(a?: Subject, b?: Subject): boolean {
  return !!a && a.host === b?.host && (a.id === b.id || (!!a.key && a.key === b.key));
}

/** Returns the requests that are remembered, or none if they cannot be read. */
export const loadKnown = async (): Promise<Known[]> => (await optional(load("known"), [])) ?? [];

/** Returns the stored entries for a request, oldest first. A push without a sealed banner has no key, so the key is looked up by its id. */
export function recall(all: Known[], subject?: Subject): Known[] {
  const keyed = subject?.key ? subject : (all.find((known) => sameRequest(known, subject)) ?? subject);
  return all.filter((known) => sameRequest(known, keyed));
}

/** Remembers that a request has had this banner. */
export async function remember({ subject, stage }: Shown): Promise<void> {
  if (!subject) return;
  const ended = stage === "ended" || stage === "missed";
  await change("known", (known = []) => {
    const old = known.find((k) => k.host === subject.host && k.id === subject.id);
    const now = { ...subject, key: subject.key ?? old?.key, ended: ended || !!old?.ended };
    return (old ? known.map((k) => (k === old ? now : k)) : [...known, now]).slice(-MAX_KNOWN);
  });
}

/**
 * Shows a draft, replacing the same request's banner if that is on the screen. Safari has no buttons, replaces nothing by its tag
 * and may not report a tap. So in Safari the old banner is closed, and the new banner links to its card.
 */
export async function show(draft: BannerDraft, banners: VisibleBanner[], safari = false): Promise<void> {
  const { version, stage, subject, banner, confirms } = draft;
  const old = banners.filter((other) => sameRequest(other.subject, subject));
  const tag = safari ? safariTag(draft) : old[0]?.notification.tag || `${subject?.host}.${banner?.key ?? subject?.id}`;
  for (const { notification } of old) if (safari || notification.tag !== tag) notification.close();
  // The pictures are part of this script, since Chromium holds a banner back for up to 90 s while it fetches them.
  const forBrowser = safari
    ? { navigate: addressOf(self.registration.scope, subject) }
    : { icon, badge, actions: buttonsOf(draft), renotify: draft.alerts, requireInteraction: stage === "waiting" };
  const data: Shown = { version, stage, subject, banner, confirms };
  await self.registration.showNotification(draft.title, { tag, body: bodyOf(draft), data, silent: !draft.alerts, ...forBrowser });
}
