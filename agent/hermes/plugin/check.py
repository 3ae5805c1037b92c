"""The answer to the check of one tool call, and how far it has been carried out. wire/check.go defines the answer."""

from __future__ import annotations

import json
from dataclasses import dataclass, field

from .wire import Json

# How much of a tool's arguments Hermes's own prompt shows. A card shows them whole.
SHOWN_ARGUMENTS = 2000


def unchecked(cause: str) -> Json:
    """Return the answer for a call that could not be checked. Such a call could do anything, so a person decides."""
    return {"action": "ask", "binding": True, "why": "Assent could not check this call", "reason": cause}


@dataclass(eq=False)
class Check:
    """The check of one tool call. An empty answer leaves the call to Hermes."""

    # The call as it was checked.
    ask: Json
    answer: Json
    # Whether a person must approve the call, given the session's mode and allowlist.
    stops: bool = field(init=False)
    # Whether a person has approved the call.
    approved: bool = False
    # Whether Hermes's own check has run since this check was made.
    seen_by_hermes: bool = False
    # Whether Hermes's patterns are kept from stopping the call.
    hides_flag: bool = False
    # What Hermes's patterns would have flagged otherwise.
    hidden_flag: str = ""
    # The pattern of Hermes's own prompt, if that prompt also gives this check's reason.
    announced_with: str = ""
    # The answer to the last prompt that Hermes has raised since this check was made.
    choice: str = ""

    def __post_init__(self) -> None:
        """Start as stopped if the answer asks. The gate may then waive that."""
        self.stops = self.action == "ask"

    def approval_extends_to(self, later: Check) -> bool:
        """Report whether a person has approved this call, and a later check of it has found nothing new."""
        same_call = self.approved and (self.text, self.why) == (later.text, later.why)
        return same_call and {cover["words"] for cover in later.covers} <= {cover["words"] for cover in self.covers}

    @property
    def action(self) -> str:
        """One of pass, allow, ask and deny."""
        return str(self.answer.get("action", "pass"))

    @property
    def binding(self) -> bool:
        """Whether an ask holds in every mode, and for one call only."""
        return bool(self.answer.get("binding"))

    @property
    def ask_unattended(self) -> bool:
        """Whether a run with nobody at its prompt waits for a device."""
        return bool(self.answer.get("ask_unattended"))

    @property
    def text(self) -> str:
        """The command, if the call has one."""
        return str(self.ask.get("text", ""))

    @property
    def why(self) -> str:
        """The reason for the action, such as the name of a rule."""
        return str(self.answer.get("why") or f"Hermes flagged this as {self.hidden_flag}")

    @property
    def reason(self) -> str:
        """What the review found."""
        return str(self.answer.get("reason", ""))

    @property
    def description(self) -> str:
        """The reason for the action and what the review found, for Hermes's prompt and for the bot."""
        return f"{self.why}. {self.reason}".strip()

    @property
    def covers(self) -> list[Json]:
        """The dangers that the safety net found."""
        return list(self.answer.get("covers", ()))

    @property
    def keys(self) -> list[str]:
        """The allowlist keys that This session and Always would add. It is empty if no approval may last."""
        keys = [str(cover.get("key", "")) for cover in self.covers]
        return keys if all(keys) and not self.binding else []

    def beyond_pattern(self) -> list[Json]:
        """Return the dangers that an Always would allow besides the pattern of Hermes's own prompt."""
        return [cover for cover in self.covers if self.keys and set(cover.get("patterns", ())) != {self.announced_with}]

    def shown(self, args: Json) -> str:
        """Return what Hermes's own prompt shows of the call."""
        if self.text:
            return self.text
        # Short arguments, such as a path, come first.
        lines = sorted((f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in args.items()), key=len)
        text = "\n".join([self.ask["tool"]["name"], *lines])
        return text if len(text) <= SHOWN_ARGUMENTS else text[:SHOWN_ARGUMENTS] + " …"

    def on_card(self, why: str, covers: list[str]) -> Json:
        """Return the fields in which a card differs from Hermes's prompt, if that prompt gives this check's reason."""
        flagged, found, _ = why.partition(self.why)
        if not (self.stops and found):
            return {}
        if flagged:
            beyond = [cover["words"] for cover in self.beyond_pattern()]
            return {"why": flagged.removesuffix("; "), "covers": covers + beyond}
        words = [cover["words"] for cover in self.covers if self.keys]
        # The host adds the name of a rule to the card, so it is not repeated as the reason.
        return {
            "why": "" if self.answer.get("rule") else self.why,
            "covers": words,
            **({} if words else {"choices": ["once", "deny"]}),
        }

    def for_record(self) -> Json:
        """Return what a report of the call says of its check."""
        return {"risk": self.answer.get("risk", ""), "rule": self.answer.get("rule", "")}
