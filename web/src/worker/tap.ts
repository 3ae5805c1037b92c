// Handles a tap on a banner: it sends an answer, or opens the app.
import { INTENT_LEFT, leaveIntent } from "../banners/intent";
import { addressOf, type Shown, shownBy } from "../banners/shown";
import type { Intent, Subject } from "../banners/store";
import { answerAlone } from "../core/answer";
import { loadHost } from "../core/hosts";
import { explain, Refusal } from "../core/refusal";
import { line } from "../core/text";
import type { Hash, Result } from "../core/wire";
import { buttonsOf, type BannerDraft, stageOf } from "./compose";
import { optional } from "./optional";
import { pages } from "./pages";
import { inTurn, loadKnown, onScreen, recall, remember, show } from "./tray";

declare const self: ServiceWorkerGlobalScope;

/** How long a button waits for the host: under the 30 s after which a browser may stop the worker. */
const CONFIRM_WITHIN = 12_000;

type Words = Pick<BannerDraft, "stage" | "title" | "remark" | "alerts">;

/** Acts on a tap. Only a button that the host allowed on this banner can answer. Any other tap opens the card. */
export function takeTap(notification: Notification, action: string): Promise<void> {
  const shown = shownBy(notification);
  const { subject, banner } = shown;
  if (!subject || !banner?.digest || !buttonsOf(shown).some((button) => button.action === action)) return openApp(notification, subject);
  if (action === "deny") return answer(shown, subject, banner.digest, "deny");
  if (banner.approve === "direct") return answer(shown, subject, banner.digest, "once");
  return openApp(notification, subject, { choice: "once", digest: banner.digest });
}

async function openApp(notification: Notification, subject?: Subject, decision?: Pick<Intent, "choice" | "digest">): Promise<void> {
  notification.close();
  if (subject) await optional(leaveIntent({ ...subject, ...decision, at: Date.now() }), undefined);
  const [page] = await pages();
  // Android may have discarded a page that is still listed.
  const focused = await page?.focus().catch(() => undefined);
  if (focused) focused.postMessage(INTENT_LEFT);
  else await self.clients.openWindow(addressOf(self.registration.scope, subject));
}

async function answer(shown: Shown, subject: Subject, digest: Hash, choice: "once" | "deny"): Promise<void> {
  const sent = send(subject, digest, choice);
  await report(shown, { stage: "sending", title: choice === "deny" ? "Sending Deny…" : "Sending Approve…", alerts: false }, false);
  const { words, final } = await sent;
  await report(shown, words, final);
}

async function send({ host: hostID, id }: Subject, digest: Hash, choice: "once" | "deny"): Promise<{ words: Words; final: boolean }> {
  try {
    const host = await loadHost(hostID);
    if (!host) throw new Refusal("not_paired", "this device is no longer paired with the host");
    const result = await answerAlone(host, id, { digest, choice }, CONFIRM_WITHIN);
    if (result === "counted") return { words: { stage: "sending", title: "Your approval counts, and more are needed", alerts: false }, final: false };
    const unexpected = result.outcome !== (choice === "deny" ? "denied" : "approved");
    return { words: { stage: stageOf(result.outcome), title: sentence(result), alerts: unexpected }, final: true };
  } catch (error) {
    return { words: failure(error), final: false };
  }
}

function failure(error: unknown): Words {
  const code = error instanceof Refusal ? error.code : "";
  if (code === "gone") return { stage: "missed", title: "This request is gone", remark: "The host no longer has it.", alerts: true };
  // The buttons come back only where a second try can help. Repeating an answer is harmless.
  if (code === "host_away") return { stage: "waiting", title: "Your answer was not confirmed", remark: "The host is out of reach.", alerts: true };
  return { stage: "sending", title: "Your answer was not taken", remark: explain(error), alerts: true };
}

/** Updates the banner, unless a push has meanwhile brought the outcome, or a request that replaces this one. */
function report(shown: Shown, words: Words, final: boolean): Promise<void> {
  return inTurn(async () => {
    const latest = recall(await loadKnown(), shown.subject).at(-1);
    if (latest && (latest.id !== shown.subject?.id || (latest.ended && !final && words.stage !== "missed"))) return;
    const draft = { ...shown, ...words, confirms: Date.now() };
    await show(draft, await onScreen());
    if (final) await remember(draft);
  });
}

/** Matches wire.Result.Sentence, so that the banner's title does not change when the push of the outcome arrives. */
function sentence({ outcome, by = [] }: Result): string {
  if (outcome === "expired") return "This request expired";
  if (outcome === "elsewhere") return "Answered elsewhere";
  if (outcome === "unconfirmed") return "The answer was never confirmed";
  if (outcome === "failed") return "This request failed";
  if (by.length === 0) return `This request was ${outcome}`;
  return `${outcome.charAt(0).toUpperCase()}${outcome.slice(1)} on ${line(by.map((voter) => voter.name).join(" and "))}`;
}
