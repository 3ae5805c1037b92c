import { capital, prose, proseLine } from "../core/text";
import type { Result } from "../core/wire";
import { askerName, dotted, listOf, type Look, lookOf, SCOPES } from "../ui/words";
import { knownKind } from "./header";
import type { View } from "./view";

/** What a card says in place of its buttons. */
export interface Status extends Look {
  detail?: string;
}

/** What is said of a request that its host no longer knows. */
export const GONE = "This request is gone";

const SENTENCES: Partial<Record<Result["outcome"], string>> = {
  expired: "This request expired",
  withdrawn: "This request was withdrawn",
  unconfirmed: "The answer was never confirmed",
  failed: "This request failed",
};

/** Puts a result into words. `own` says how an answer from this page fared, if it sent one. */
export function statusOfResult(result: Result, own?: "confirmed" | "sent"): Status {
  const look = lookOf(result.outcome);
  const mine = own === "confirmed";
  const voters = (result.by ?? []).map((voter) => proseLine(voter.name));
  const by = voters.length > (mine ? 1 : 0) ? ` on ${listOf(voters)}` : "";
  const scope = result.outcome === "approved" && result.choice && SCOPES[result.choice];
  const late = own === "sent" && result.outcome !== "unconfirmed";
  return {
    ...look,
    word: SENTENCES[result.outcome] ?? look.word + by,
    // A card may show only the start of the detail, so the most important part comes first.
    detail: dotted(
      late && "Your answer was not used",
      result.outcome === "unconfirmed" && "Check on the computer",
      scope && capital(scope),
      result.detail && capital(prose(result.detail)),
    ),
  };
}

function inProgress({ host, card }: View): Status | undefined {
  const { handed, progress } = card.terms.value;
  const away = host.outage.value?.title;
  const busy = { icon: "spinner", tone: "quiet" } as const;
  if (card.overdue.value) {
    const word = card.sending.value || handed ? "Time is up: not confirmed" : "Time is up";
    return { word, icon: "clock", tone: "warn", detail: away || `Waiting to hear from ${host.name.value}` };
  }
  if (handed && progress) return { ...busy, word: "Working…", detail: dotted(away, prose(progress)) };
  if (card.sending.value) return { ...busy, word: "Sending…", detail: away ? `${away}. Still trying.` : undefined };
  if (handed) return { ...busy, word: `Waiting for ${askerName(card.request)} to confirm`, detail: away };
  if (card.request.reviewing) return { ...busy, word: "Reading what this touches…", detail: away };
}

/** Returns the status of a card that this device can only watch, or undefined if the device can answer it. */
export function watchOnlyStatus({ card }: View): Status | undefined {
  const quiet = { tone: "quiet", icon: "computer" } as const;
  if (!knownKind(card.request.kind))
    return { ...quiet, word: "Answer on the computer", detail: "This app does not know this kind of request" };
  if (card.request.watch_only) return { ...quiet, word: "Answer on the computer" };
  if (!card.terms.value.choices?.length) return { ...quiet, icon: "eye", word: "This device can only watch" };
}

/** Returns a card's status, or undefined while the card can be answered. Only a result from the host is shown as an outcome. */
export function statusOf(view: View): Status | undefined {
  const { host, card } = view;
  const ending = card.ending.value;
  if (!ending) return inProgress(view) ?? watchOnlyStatus(view);
  const own = card.confirmed(host.record.value.identity.id) ? "confirmed" : card.sent.value && "sent";
  if (ending.outcome !== "gone") return statusOfResult(ending, own);
  const detail = own ? "Your answer was never confirmed" : `${host.name.value} no longer has it`;
  return { word: GONE, icon: "dash", tone: "quiet", detail };
}
