import { batch, computed, signal } from "@preact/signals";
import { hex, sum, utf8 } from "../core/bytes";
import type { Card, Choice, Hash, Party, Request, Result } from "../core/wire";
import { type Draft, type DraftOwner, dropDraft, hasTyped, keepsTypedText, saveDraft, takeDraft } from "./drafts";
import { pauseTaps } from "./tap-pause";

/** What may change about a card while it waits. */
type Terms = Omit<Card, "request">;

/** A card as it arrived, with its request parsed and its digest taken. */
export interface Arrival {
  request: Request;
  digest: Hash;
  /** A hash of who asks what, which stays the same when a bot asks again. */
  fingerprint: Hash;
  terms: Terms;
  /** When it arrived, by the monotonic clock. */
  at: number;
}

/** Parses a card. The request that is shown and the digest that is signed both come from the same string. */
export async function readCard({ request, ...terms }: Card): Promise<Arrival> {
  const at = performance.now();
  const parsed = JSON.parse(request) as Request;
  const asked = JSON.stringify([parsed.kind, parsed.source, parsed.profile, parsed.room, parsed.text, parsed.questions]);
  const [digest, fingerprint] = await Promise.all([sum(utf8(request)), sum(utf8(asked))]);
  return { request: parsed, digest: hex(digest), fingerprint: hex(fingerprint), terms, at };
}

/** How a card ended: with the host's result, or "gone" if the host no longer knows the request. */
export type Ending = Result | { outcome: "gone" };

/** One request as this device knows it, from its arrival to its outcome. */
export class LiveCard {
  /** The request and its digest. They change only once, and only if the host was still reviewing the request. */
  private readonly asked;
  readonly terms;
  /** The deadline by the monotonic clock, so that the phone's time of day does not matter. */
  readonly deadline = signal(0);
  /** Whether time is up and the host has given no outcome. The card has not ended yet, because only the host can say what happened. */
  readonly overdue = signal(false);
  /** The choice that is on its way to the host. */
  readonly sending = signal<Choice | undefined>(undefined);
  readonly ending = signal<Ending | undefined>(undefined);
  /** Whether a person could still do something about it, here or elsewhere. */
  readonly waiting = computed(() => !this.ending.value && !this.overdue.value);
  /** What the person has typed and tapped. It changes through edit(). */
  readonly draft = signal<Draft>({});
  /** What the person must know before answering again, such as that the last answer was lost. */
  readonly warning = signal("");
  /** The last answer from this page, and when it was sent by the monotonic clock. */
  readonly sent = signal<{ proof: string; choice: Choice; at: number } | undefined>(undefined);
  /** When it ended, by the monotonic clock. */
  endedAt?: number;
  private readonly draftOwner: DraftOwner;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    readonly host: Party,
    arrival: Arrival,
    /** When the card appeared, so that a tap aimed at something else cannot land on it. It is unset for the cards that the app starts with. */
    readonly appeared: number | undefined,
    private readonly timeUp: () => void,
  ) {
    this.asked = signal(arrival);
    this.terms = signal(arrival.terms);
    this.countDown(arrival);
    this.draftOwner = { key: host + this.request.key, fingerprint: host + arrival.fingerprint };
    const draft = takeDraft(this.draftOwner);
    if (draft) this.edit(draft);
  }

  get request(): Request {
    return this.asked.value.request;
  }

  get digest(): Hash {
    return this.asked.value.digest;
  }

  /** Changes part of the draft. */
  edit(patch: Draft): void {
    this.draft.value = { ...this.draft.peek(), ...patch };
    const mayComeAgain = (this.ending.peek()?.outcome ?? "gone") === "gone";
    if (mayComeAgain) saveDraft(this.draftOwner, this.draft.peek(), this.deadline.peek() - performance.now());
  }

  /** Takes a later copy of the card, and ignores an earlier one. */
  update(arrival: Arrival): void {
    if (arrival.terms.rev <= this.terms.value.rev) return;
    batch(() => {
      if (this.request.reviewing && !arrival.request.reviewing) {
        this.asked.value = arrival;
        pauseTaps(); // Its buttons are uncovered now.
      }
      this.terms.value = arrival.terms;
      this.countDown(arrival);
    });
    if (Object.keys(this.draft.peek()).length > 0) this.edit({});
  }

  /** Ends the card. Its draft stays stored if the request may come again. */
  end(ending: Ending): void {
    clearTimeout(this.timer);
    this.endedAt = performance.now();
    // After a restart of the host the request usually comes back, so its draft stays as it is.
    if (ending.outcome !== "gone") {
      if (keepsTypedText(ending.outcome) && hasTyped(this.draft.peek())) saveDraft(this.draftOwner, this.draft.peek(), 0);
      else dropDraft(this.draftOwner);
    }
    batch(() => {
      this.ending.value = ending;
      this.sending.value = undefined;
    });
  }

  /** Reports whether the request ended with an answer that this page sent. */
  confirmed(me: Party): boolean {
    const [sent, ending] = [this.sent.value, this.ending.value];
    if (!sent || !ending || ending.outcome === "gone" || ending.outcome === "unconfirmed") return false;
    if (!ending.by?.some((voter) => voter.id === me)) return false;
    return sent.choice === "answer" ? ending.proof === sent.proof : isNo(ending.choice) === isNo(sent.choice);
  }

  private countDown({ at, terms }: Arrival): void {
    this.deadline.value = at + terms.left;
    this.overdue.value = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => {
        this.overdue.value = true;
        this.timeUp();
      },
      at + terms.left - performance.now(),
    );
  }
}

/** Reports whether a choice refuses a request. */
export const isNo = (choice?: Choice): boolean => choice === "deny" || choice === "skip";
