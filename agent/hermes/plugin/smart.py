"""Smart mode: the host reviews a flagged command before Hermes's own reviewer sees it."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import hermes
from .link import contained
from .mirror import Mirror


def wrap_reviewer(mirror: Mirror) -> bool:
    """Put the host in front of Hermes's reviewer. Return False if Hermes has not loaded one."""
    reviewer = hermes.REVIEWER.find()
    if reviewer:
        reviewer._smart_approve = _in_front_of(reviewer._smart_approve, mirror)
    return bool(reviewer)


def _in_front_of(own: Callable[..., str], mirror: Mirror) -> Callable[..., str]:
    @functools.wraps(own)
    def review(command: str, description: str, *args: Any, **kwargs: Any) -> str:
        # With no call, this is another profile's command, and its own copy of the plugin is further in.
        call, verdict = mirror.here(), None
        if call:
            with contained("to review a command"):
                ask = mirror.describe(call, {"kind": "approval", "text": call.command(command), "why": description})
                terms = {"policy": hermes.smart_policy(), "refuse_only": hermes.approval_covers_pattern()}
                verdict = mirror.host.review(ask | terms)
        if verdict in ("approve", "escalate", "deny"):
            return str(verdict)
        judged = own(command, description, *args, **kwargs)
        if verdict == "defer" and judged == "approve":
            mirror.host.send({"report": {**ask, "event": "automatic", "detail": "Hermes's own reviewer approved it."}})
        return judged

    return review
