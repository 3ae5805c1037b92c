"""What the plugin needs of the source protocol, which wire/source.go defines."""

from __future__ import annotations

import math
import secrets
from typing import Any

Json = dict[str, Any]

VERSION = 1
KINDS = ("approval", "sudo", "secret", "question", "mcp")
MAX_FRAME = 8 << 20
VALUE_FIELD = "value"

ELSEWHERE = "elsewhere"
EXPIRED = "expired"
WITHDRAWN = "withdrawn"


def new_ref() -> str:
    """Return a name for a request or a review."""
    return secrets.token_hex(16)


def millis(seconds: float) -> int:
    """Return the time left in milliseconds. Zero means no deadline on the wire, so a deadline that has passed is 1."""
    return 0 if math.isinf(seconds) else max(1, math.ceil(seconds * 1000))


def taken(detail: str = "") -> Json:
    """Return the Close that confirms the host's answer."""
    return {"taken": True, "detail": detail}


def failed(detail: str) -> Json:
    """Return the Close of an answer that Hermes took, and that did not work."""
    return {**taken(detail), "outcome": "failed"}


def ended(outcome: str, detail: str = "") -> Json:
    """Return the Close of a request that no device settled."""
    return {"outcome": outcome, "detail": detail}
