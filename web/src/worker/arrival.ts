// Turns a push into a banner.
import { setBadge } from "../banners/badge";
import { notePush } from "../banners/pushed";
import { type Known, loadPreferences } from "../banners/store";
import { loadHost } from "../core/hosts";
import { newPeer } from "../core/identity";
import { openBanner } from "../core/seal";
import type { Push } from "../core/wire";
import { compose, NO_LONGER_WAITING, type BannerDraft } from "./compose";
import { optional } from "./optional";
import { pages } from "./pages";
import { type VisibleBanner, inTurn, loadKnown, onScreen, recall, remember, sameRequest, show } from "./tray";

/** The least time for which a banner shows the outcome of its own button. The next push closes any other outcome. */
const CONFIRMATION_LIFE = 60_000;
/** How long the keys and preferences may take to read. A phone that has just woken opens its storage slowly. */
const STORAGE_WITHIN = 4000;
/** How long unsealing a banner may take. With the other limits of a push, it must stay under Safari's 10 s. */
const UNSEAL_WITHIN = 1500;

/** A push as it arrived. Only Apple's service is sent the declarative form. */
export interface Arrival {
  push?: Push;
  safari: boolean;
}

interface Declarative {
  notification?: { data?: unknown } | null;
}

/** Reads a push in any of its forms: plain, declarative, or already parsed by Safari. */
export function readPush(event: Pick<PushEvent, "data"> & Declarative): Arrival {
  let body: Declarative | undefined = event;
  try {
    if (!event.notification) body = event.data?.json() as Declarative | undefined;
  } catch {
    body = undefined;
  }
  const push = (body?.notification ? body.notification.data : body) as Partial<Push> | undefined;
  const readable = /^[0-9a-f]{64} [0-9a-f]{32}$/.test(`${push?.host} ${push?.id}`);
  return { push: readable ? (push as Push) : undefined, safari: !!body?.notification };
}

/**
 * Shows what a push says. Whatever fails or hangs, something is shown: browsers end a subscription whose pushes show nothing.
 * Safari holds the banner back until this promise settles and stops the worker after 10 s, so every wait here has a limit.
 */
export function takePush({ push, safari }: Arrival): Promise<void> {
  const opening = open(push);
  return inTurn(async () => {
    const { draft, paired } = await opening;
    const [known, banners, windows] = await Promise.all([loadKnown(), onScreen(), optional(pages(), [])]);
    const { draft: shown, stale } = compareWithEarlier(draft, push, known);
    const appInView = windows.some((page) => page.visibilityState === "visible");
    await place(shown, stale, { known, banners, appInView, safari }).catch((error) => {
      console.warn(error);
      return show(compose(push, undefined, {}), banners, safari);
    });
    if (push?.event === "test") for (const page of windows) page.postMessage(push.id);
    const counts = push && paired && !stale && Number.isInteger(push.waiting);
    const notes = [
      push && notePush(push, paired && !stale && shown.stage === "waiting"),
      remember(shown),
      counts && setBadge((waiting) => ({ ...waiting, [push.host]: push.waiting })),
    ];
    await optional(Promise.all(notes), undefined);
  });
}

/** Unseals a push and drafts its banner. The banner has generic words if the keys cannot be read, as on a locked iPhone. */
async function open(push?: Push): Promise<{ draft: BannerDraft; paired: boolean }> {
  const [host, preferences] = await Promise.all([
    push && optional(loadHost(push.host), null, STORAGE_WITHIN),
    // The person may have asked to keep commands off banners.
    optional(loadPreferences(), { hideText: true }, STORAGE_WITHIN),
  ]);
  const sealed = push?.banner;
  const opening = host && sealed && newPeer(host.keys).then((peer) => openBanner(host.identity, peer, push.id, sealed));
  const banner = opening ? await optional(opening, undefined, UNSEAL_WITHIN) : undefined;
  return { draft: compose(push, banner, preferences), paired: host !== undefined };
}

/** Compares a draft with earlier pushes, which may come twice and out of order. It is stale if its request has since ended or been replaced. */
function compareWithEarlier(draft: BannerDraft, push: Push | undefined, known: Known[]): { draft: BannerDraft; stale: boolean } {
  if (draft.stage === "news") return { draft, stale: false };
  const earlier = recall(known, draft.subject);
  const same = earlier.find(({ id }) => id === push?.id);
  const subject = draft.subject && { ...draft.subject, key: draft.subject.key ?? same?.key };
  const replaced = !!same && same !== earlier.at(-1);
  const alreadyEnded = !!same?.ended && !draft.banner?.outcome;
  if (replaced || alreadyEnded) return { draft: { ...draft, ...NO_LONGER_WAITING, subject }, stale: true };
  const alerted = earlier.some(({ ended }) => !ended) && push?.event !== "reminder";
  return { draft: { ...draft, subject, alerts: draft.alerts && !alerted }, stale: false };
}

/** The state of the device at the moment that a push is shown. */
interface DeviceState {
  known: Known[];
  banners: VisibleBanner[];
  appInView: boolean;
  safari: boolean;
}

/** Shows a draft or closes its banner, and closes the banners that are no longer needed. */
async function place(draft: BannerDraft, stale: boolean, { known, banners, appInView, safari }: DeviceState): Promise<void> {
  const leftovers = banners.filter((banner) => isLeftover(banner, known));
  const own = banners.findLast((banner) => sameRequest(banner.subject, draft.subject) && !isOutdated(banner, known));
  for (const { notification } of leftovers) if (notification !== own?.notification) notification.close();
  if (stale && own && !safari) return;
  // Safari must show something for every push, so it shows the current banner again.
  if (stale && own) return show({ ...own, banner: undefined, title: own.notification.title, remark: own.notification.body, alerts: false }, banners, safari);
  // Chromium and Firefox let a push show nothing while the app or another of its banners is in view.
  const otherInView = banners.some((banner) => banner !== own && !leftovers.includes(banner));
  const removable = draft.stage === "ended" && !own?.confirms && !safari && (otherInView || appInView);
  if (removable) own?.notification.close();
  else await show({ ...draft, confirms: own?.confirms }, banners, safari);
}

function isLeftover(banner: VisibleBanner, known: Known[]): boolean {
  return isOutdated(banner, known) || (banner.stage === "ended" && Date.now() - (banner.confirms ?? 0) > CONFIRMATION_LIFE);
}

/** Reports whether a banner still asks about a request that has ended. Safari ignores close() for a banner's first 30 s, so such banners remain. */
function isOutdated({ stage, subject }: VisibleBanner, known: Known[]): boolean {
  return stage === "waiting" && known.some(({ host, id, ended }) => ended && host === subject?.host && id === subject.id);
}
