// From a push to a banner.
import { setBadge } from "../banners/badge";
import { loadPreferences } from "../banners/store";
import type { Banner, Push } from "../core/wire";
import { loadHost } from "../core/hosts";
import { newPeer } from "../core/identity";
import { openBanner } from "../core/seal";
import { compose, OVER, type Draft } from "./compose";
import { pages } from "./pages";
import { inTurn, onScreen, recall, remember, sameQuestion, show } from "./tray";

/** How long the outcome of a pressed button stays, at least. Other outcomes go with the next push. */
const CONFIRMATION_LIFE = 60_000;

/** A push as it arrived. Only Apple's service is sent the declarative form. */
export interface Arrival {
  push?: Push;
  safari: boolean;
}

interface Declared {
  notification?: { data?: unknown } | null;
}

/** Reads a push in any of its forms: plain, declarative, or already parsed by Safari. */
export function readPush(event: Pick<PushEvent, "data"> & Declared): Arrival {
  let body: Declared | undefined = event;
  try {
    if (!event.notification) body = event.data?.json() as Declared | undefined;
  } catch {
    body = undefined;
  }
  const push = (body?.notification ? body.notification.data : body) as Partial<Push> | undefined;
  const readable = /^[0-9a-f]{64} [0-9a-f]{32}$/.test(`${push?.host} ${push?.id}`);
  return { push: readable ? (push as Push) : undefined, safari: !!body?.notification };
}

/** Shows what a push says. Whatever fails, something is shown: browsers end a subscription whose pushes show nothing. */
export function takePush({ push, safari }: Arrival): Promise<void> {
  return inTurn(async () => {
    try {
      await present(push, safari);
    } catch (error) {
      console.warn(error);
      await show(compose(push, undefined, {}), safari);
    }
  });
}

async function present(push: Push | undefined, safari: boolean): Promise<void> {
  const host = push && (await loadHost(push.host));
  let banner: Banner | undefined;
  if (host && push.banner) {
    banner = await openBanner(host.identity, await newPeer(host.keys), push.id, push.banner).catch(() => undefined);
  }
  const { draft, stale } = await inLightOfEarlier(compose(push, banner, await loadPreferences()), push);
  await place(draft, stale, safari);
  await remember(draft);
  if (push?.event === "test") for (const page of await pages()) page.postMessage(push.id);
  if (host && !stale && Number.isInteger(push.waiting)) await setBadge((waiting) => ({ ...waiting, [host.id]: push.waiting }));
}

/** Pushes come twice and out of order. One is stale if it says less than the device already knows. */
async function inLightOfEarlier(draft: Draft, push?: Push): Promise<{ draft: Draft; stale: boolean }> {
  const earlier = await recall(draft.subject);
  const same = earlier.find((known) => known.id === push?.id);
  const subject = draft.subject && { ...draft.subject, key: draft.subject.key ?? same?.key };
  const replaced = !!same && same !== earlier.at(-1);
  const overtaken = !!same?.ended && !draft.banner?.outcome;
  if (replaced || overtaken) return { draft: { ...draft, ...OVER, subject }, stale: true };
  const alerted = earlier.some((known) => !known.ended) && push?.event !== "reminder";
  return { draft: { ...draft, subject, alerts: draft.alerts && !alerted }, stale: false };
}

async function place(draft: Draft, stale: boolean, safari: boolean): Promise<void> {
  const banners = await onScreen();
  const own = banners.find((banner) => sameQuestion(banner.subject, draft.subject));
  const others = banners.filter((banner) => banner !== own);
  const leftovers = others.filter(({ stage, confirms }) => stage === "ended" && Date.now() - (confirms ?? 0) > CONFIRMATION_LIFE);
  for (const { notification } of leftovers) notification.close();
  if (stale && own && !safari) return;
  if (stale && own) return show({ ...own, title: own.notification.title, alerts: false }, safari);
  // Chromium and Firefox let a push show nothing while the app or another of its banners is in view.
  const removable = draft.stage === "ended" && !own?.confirms && !safari && (others.length > leftovers.length || (await appInView()));
  if (removable) own?.notification.close();
  else await show({ ...draft, confirms: own?.confirms }, safari);
}

const appInView = async (): Promise<boolean> => (await pages()).some((page) => page.visibilityState === "visible");
