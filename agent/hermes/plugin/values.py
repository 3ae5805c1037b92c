"""Which values Hermes can keep exactly. Devices refuse the others before they are sent."""

from __future__ import annotations

from collections.abc import Callable

from . import hermes, wire
from .call import Call
from .wire import Json

_CONTROL = {
    "pattern": r"[\x00-\x08\x0b\x0c\x0e-\x1f]",
    "reason": "Hermes cannot keep a control character. Copy the value again, or type it.",
}
_VARIABLE = {
    "pattern": r"\$\{[^}]*\}",
    "reason": "Hermes would read ${…} in this value as the name of a variable, and replace it.",
}
_USE_A_FILE = "Put the value in a file on the computer, and tell the bot where it is."

# The limits of the profile's .env file.
IN_ENV_FILE = [
    {"pattern": r"[\n\r]", "reason": f"Hermes would drop the line breaks when it saves this value. {_USE_A_FILE}"},
    {
        "pattern": r"[^\x00-\x7f]",
        "reason": f"Hermes would drop the characters outside ASCII, such as é, € or a curly quote. {_USE_A_FILE}",
    },
    {
        "pattern": r"""[ \t#"'].*\\$""",
        "reason": "Hermes cannot read back a value that has a space, a quote or # and ends in a backslash.",
    },
    _CONTROL,
    _VARIABLE,
]
# The limits of config.yaml, which has an MCP server's other settings.
IN_CONFIG = [_CONTROL, _VARIABLE]
# The limit of what Hermes types into a page or a password manager.
TYPED = [{"pattern": r"[\x00\n\r]", "reason": "Hermes types this value as one line, so it cannot have a line break."}]


def limits_of(fields: list[Json]) -> list[Json]:
    """Return the limits for the fields of an MCP server."""
    limits: list[Json] = []
    for secret, place in ((True, IN_ENV_FILE), (False, IN_CONFIG)):
        if names := [field["name"] for field in fields if field["secret"] == secret]:
            limits += [{**limit, "fields": names} for limit in place]
    return limits


def save_check(call: Call, ask: Json, answer: Json) -> Callable[[], Json | None] | None:
    """For a secret that Hermes is to save, return a function that gives the Close once the result is known.

    Hermes reports success even when it writes nothing, as in an installation that an administrator manages.
    """
    value = answer.get("values", {}).get(wire.VALUE_FIELD)
    if not value or ask.get("value_limits") is not IN_ENV_FILE:
        return None

    def check() -> Json | None:
        done = call.done
        saved = call.within(hermes.invoke, "hermes_cli.config", "load_env")
        if saved is None or saved.get(ask["name"]) == value:
            return wire.taken()
        return wire.failed("Hermes did not save the secret") if done else None

    return check
