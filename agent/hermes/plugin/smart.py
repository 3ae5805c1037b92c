"""Smart mode: Assent reviews a flagged command before Hermes's own reviewer sees it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import hermes
from .call import Call
from .check import Check
from .link import contained
from .mirror import Mirror


def wrap_reviewer(mirror: Mirror) -> bool:
    """Put Assent in front of Hermes's reviewer. Return False if Hermes has not loaded its reviewer yet."""
    reviewer = hermes.REVIEWER.find()
    if reviewer:
        reviewer._smart_approve = _in_front_of(reviewer._smart_approve, mirror)
    return bool(reviewer)


def _in_front_of(own: Callable[..., str], mirror: Mirror) -> Callable[..., str]:
    @functools.wraps(own)
    def review(command: str, description: str, *args: Any, **kwargs: Any) -> str:
        # A call that this copy of the plugin does not know is another profile's, whose copy has its own wrapper.
        call, check = mirror.current_call(), None
        if not call:
            return own(command, description, *args, **kwargs)
        with contained("to review a command"):
            check = _check(mirror, call, command, description)
        if not check:
            return "escalate"
        if check.action == "allow":
            verdict, detail = "approve", check.answer.get("why") or check.reason
        elif check.action == "pass":
            verdict, detail = own(command, description, *args, **kwargs), "Hermes's own reviewer approved it."
        else:
            return "deny" if check.action == "deny" or check.answer.get("ruinous") else "escalate"
        if verdict == "approve":
            mirror.reports.add(check.ask | check.for_record(), "automatic", detail)
        return verdict

    return review


def _check(mirror: Mirror, call: Call, command: str, description: str) -> Check | None:
    subject = {"kind": "approval", "text": call.command(command), "tool": {"name": call.tool}, "why": description}
    ask = mirror.describe(call, subject)
    terms = {"flagged": True, "policy": hermes.smart_policy(), "refuse_only": hermes.approval_covers_pattern()}
    answer = mirror.host.check(ask | terms)
    return Check(ask, answer) if answer else None
