// What a banner says and offers. Only a banner that the host sealed gets its own words, or a button.
import type { Shown } from "../banners/shown";
import type { Preferences } from "../banners/store";
import type { Banner, Outcome, Push } from "../core/wire";

/** A notification before it is shown. */
export interface Draft extends Shown {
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

/** What is said of a request that has ended, if the host has not said how. */
export const OVER = { stage: "ended", title: "No longer waiting", remark: undefined, alerts: false } as const;

/** Returns the stage of a request that ended so. */
export const stageOf = (outcome?: Outcome): Shown["stage"] => (outcome === "expired" || outcome === "unconfirmed" ? "missed" : "ended");

/** Drafts the banner for a push. Either may be missing: the push if it is unreadable, the banner if it did not verify. */
export function compose(push: Push | undefined, sealed: Banner | undefined, preferences: Preferences): Draft {
  // The system stores a notification's data unsealed, so the card stays out of it.
  const hidden = preferences.hideText && (sealed?.kind || sealed?.run) ? { text: undefined, approve: undefined } : {};
  const banner = sealed && { ...sealed, card: undefined, ...hidden };
  const base = { version: 1, subject: push && { host: push.host, id: push.id, key: banner?.key }, banner } as const;
  // The event is only the relay's word, so a sealed outcome overrules it, and it never names one itself.
  if (banner?.outcome) return { ...base, stage: stageOf(banner.outcome), title: banner.title, alerts: false };
  if (banner?.run && base.subject) return { ...base, subject: { ...base.subject, run: true }, stage: "news", title: banner.title, alerts: true };
  switch (push?.event) {
    case "settled":
      return { ...base, ...OVER };
    case "lapsed":
      return { ...base, stage: "missed", title: "Time is up", remark: "The host is out of reach.", alerts: false };
    case "request":
      return { ...base, stage: "waiting", title: banner?.title ?? "Approval needed", alerts: true };
    case "reminder":
      return { ...base, stage: "waiting", title: banner?.title ?? "Approval needed", remark: "Time is nearly up.", alerts: true };
    default:
      // As news, a copy of a request's banner would pass the check that the request has not ended.
      if (push && banner?.kind) return compose({ ...push, event: "request" }, sealed, preferences);
      return { ...base, subject: undefined, stage: "news", title: banner?.title ?? "News from Assent", alerts: true };
  }
}

/** Returns a banner's text. The command comes first, so that a system that cuts the text cuts the rest. */
export function bodyOf({ banner, remark }: Draft): string {
  return [banner?.text, banner?.place, remark].filter(Boolean).join("\n") || "Open Assent to see more.";
}

/** Returns a banner's buttons. Deny is first, since a watch's gesture presses the first. */
export function buttonsOf({ stage, banner }: Shown): Button[] {
  if (stage !== "waiting" || !banner?.digest) return [];
  const deny: Button = { action: "deny", title: "Deny" };
  const approvable = banner.text && (banner.approve === "direct" || banner.approve === "unlocked");
  return approvable ? [deny, { action: "approve", title: "Approve" }] : [deny];
}
