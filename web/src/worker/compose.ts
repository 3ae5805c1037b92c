// Decides a banner's words and buttons. A banner that the host did not seal gets generic words and no buttons.
import type { Shown } from "../banners/shown";
import type { Preferences } from "../banners/store";
import type { Banner, Outcome, Push } from "../core/wire";

/** A notification before it is shown. */
export interface BannerDraft extends Shown {
  title: string;
  /** A last line, such as why an answer failed. */
  remark?: string;
  /** Whether it makes a sound and comes to the front. */
  alerts: boolean;
}

/** A button on a banner. */
interface Button {
  action: "approve" | "deny";
  title: string;
}

/** The banner of a request that has ended, if the host has not said how it ended. */
export const NO_LONGER_WAITING = { stage: "ended", title: "No longer waiting", remark: undefined, alerts: false } as const;

/** Returns the stage of a banner whose request ended with this outcome. */
export const stageOf = (outcome?: Outcome): Shown["stage"] => (outcome === "expired" || outcome === "unconfirmed" ? "missed" : "ended");

/** Drafts the banner for a push. `push` is unset if it could not be read, and `sealed` if it did not verify. */
export function compose(push: Push | undefined, sealed: Banner | undefined, preferences: Preferences): BannerDraft {
  // The system stores a notification's data unsealed, so the card stays out of it.
  const hidden = preferences.hideText && (sealed?.kind || sealed?.run) ? { text: undefined, approve: undefined } : {};
  const banner = sealed && { ...sealed, card: undefined, ...hidden };
  const base = { version: 1, subject: push && { host: push.host, id: push.id, key: banner?.key }, banner } as const;
  // The push's event comes from the relay and is not signed. So a sealed outcome overrules the event, and no event is shown as an outcome.
  if (banner?.outcome) return { ...base, stage: stageOf(banner.outcome), title: banner.title, alerts: false };
  if (banner?.run && base.subject) return { ...base, subject: { ...base.subject, run: true }, stage: "news", title: banner.title, alerts: true };
  switch (push?.event) {
    case "settled":
      return { ...base, ...NO_LONGER_WAITING };
    case "lapsed":
      return { ...base, stage: "missed", title: "Time is up", remark: "The host is out of reach.", alerts: false };
    case "request":
      return { ...base, stage: "waiting", title: banner?.title ?? "Approval needed", alerts: true };
    case "reminder":
      return { ...base, stage: "waiting", title: banner?.title ?? "Approval needed", remark: "Time is nearly up.", alerts: true };
    default:
      // A relay could resend a request's banner as news, to get around the check that the request is still open.
      if (push && banner?.kind) return compose({ ...push, event: "request" }, sealed, preferences);
      return { ...base, subject: undefined, stage: "news", title: banner?.title ?? "News from Assent", alerts: true };
  }
}

/** Returns a banner's text. The command comes first, so that a system that cuts the text cuts the rest. */
export function bodyOf({ banner, remark }: BannerDraft): string {
  return [banner?.text, banner?.place, remark].filter(Boolean).join("\n") || "Open Assent to see more.";
}

/** Returns a banner's buttons. Deny comes first, because a watch's double tap presses the first button. */
export function buttonsOf({ stage, banner }: Shown): Button[] {
  if (stage !== "waiting" || !banner?.digest) return [];
  const deny: Button = { action: "deny", title: "Deny" };
  const approvable = banner.text && (banner.approve === "direct" || banner.approve === "unlocked");
  return approvable ? [deny, { action: "approve", title: "Approve" }] : [deny];
}
