"""Wrong sudo passwords. Hermes does not recognise sudo's refusal, and so would reuse a wrong password all session."""

from __future__ import annotations

import json
import re

from . import hermes
from .call import Call

# Hermes pipes in one try, so sudo ends with "sudo: 1 incorrect password attempt". Nearly every
# translation also begins with the number. sudo-rs says "Authentication failed".
REFUSED = re.compile(r"^(sudo: \d+ \D|sudo(-rs)?: authentication failed|Sorry, try again\.)", re.I | re.M)
FOR_THE_BOT = "sudo refused the password, so it was forgotten. The user is asked again at the next sudo command."

# The sessions whose last password was refused, until their next card says so.
_refused: set[str] = set()


def forget_if_refused(call: Call, result: str) -> str:
    """Make Hermes forget a password that sudo has refused, and add a sentence about that to the tool's result."""
    cache = hermes.SUDO_CACHE.find()
    if not cache or "sudo" not in call.command():
        return result
    outcome = json.loads(result)
    refused = cache._get_cached_sudo_password() and REFUSED.search(str(outcome.get("output")))
    if not (refused or outcome.get("sudo_cache_cleared")):
        return result
    cache._set_cached_sudo_password("")
    _refused.add(hermes.session_key())
    return json.dumps({**outcome, "sudo_password": FOR_THE_BOT}, ensure_ascii=False)


def problem(call: Call) -> str:
    """Return what a new card says about the session's last password."""
    session = call.within(hermes.session_key)
    if session not in _refused:
        return ""
    _refused.discard(session)
    return "The last password was wrong: sudo did not accept it."
