// What a person has typed or tapped for a request, kept until its outcome is known. It outlives a change
// of screen, a reload and a restart of the host, but not the tab. It never holds a password or a secret.
import type { Answer, ID } from "../core/wire";
import { storedSignal } from "./stored";

/** What a person has picked and typed for one question. */
export interface ReplyDraft {
  picked: string[];
  typed: string;
}

/** An answer that was tapped, and that the host has not confirmed. */
interface Undelivered extends Pick<Answer, "choice" | "note" | "replies" | "stop"> {
  /** The request's id at the time. A restart of the host gives the request a new one. */
  id: ID;
}

/** A person's work on one request. */
export interface Draft {
  /** The note that goes with Deny. */
  note?: string;
  replies?: ReplyDraft[];
  undelivered?: Undelivered;
}

/** Says which request a draft belongs to. */
export interface DraftOwner {
  /** The host's id and the request's key. */
  key: string;
  /** The host's id and a hash of who asks what, which stays the same when a bot asks again. */
  fingerprint: string;
}

interface StoredDraft extends DraftOwner {
  draft: Draft;
  /** When the request's time is up, by the wall clock. */
  until: number;
}

const MAX_DRAFTS = 20;

const stored = storedSignal<StoredDraft[]>("sessionStorage", "drafts", []);

/** Reports whether a draft holds words that a person typed. */
export const hasTyped = ({ note, replies = [] }: Draft): boolean => !!note?.trim() || replies.some(({ typed }) => typed.trim());

/** Deletes a request's draft. */
export function dropDraft({ key }: DraftOwner): void {
  stored.value = stored.peek().filter((other) => other.key !== key);
}

/** Stores a request's draft. `left` is the time that the request still has. */
export function saveDraft(owner: DraftOwner, draft: Draft, left: number): void {
  const drafts = stored.peek().filter(({ key }) => key !== owner.key);
  if (draft.note || draft.replies || draft.undelivered) drafts.push({ ...owner, draft, until: Date.now() + left });
  // Every tapped answer is a draft until it is confirmed, and a run of those must not push typed text out.
  const surplus = drafts.length > MAX_DRAFTS && (drafts.find((each) => !hasTyped(each.draft)) ?? drafts[0]);
  stored.value = drafts.filter((each) => each !== surplus);
}

/** Reports whether typed text outlives this outcome. After each of these the bot may not have got the text, and may ask again. */
export const keepsTypedText = (outcome = ""): boolean => ["expired", "unconfirmed", "failed", "gone"].includes(outcome);

/** Returns the draft for a request that has just arrived: its own, or else the text that was typed for an identical request that is over. */
export function takeDraft(owner: DraftOwner): Draft | undefined {
  const alike = stored.peek().filter(({ fingerprint }) => fingerprint === owner.fingerprint);
  const expired = ({ until }: StoredDraft): boolean => until <= Date.now();
  const found = alike.find(({ key }) => key === owner.key) ?? alike.findLast(expired);
  if (!found) return undefined;
  dropDraft(found);
  return expired(found) ? { ...found.draft, undelivered: undefined } : found.draft;
}
