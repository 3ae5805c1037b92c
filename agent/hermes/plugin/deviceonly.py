"""Prompts that Hermes lacks: for a password or a secret in a messaging chat, and for an approval in an unattended run.

They exist only on devices, so they need a paired device and a host that responds.
"""

from __future__ import annotations

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from typing import Any

from . import cards, hermes, wire
from .call import Call
from .mirror import Mirror
from .prompt import Prompt
from .wire import Json

# As long as Hermes waits in Desktop.
WAIT_SECONDS = 120.0
# Long enough for the host to restart.
HOST_AWAY_SECONDS = 10.0
CHECK_SECONDS = 0.25


class DeviceOnlyPrompt(Prompt):
    """A prompt that exists only on devices."""

    def __init__(self, call: Call, card: Json, seconds: float = WAIT_SECONDS) -> None:
        super().__init__(call, object())
        self._card = card
        self._deadline = time.monotonic() + seconds
        self._value = ""
        self._woken = threading.Event()
        self._ending: Json | None = None

    def ask(self) -> Json:
        return {**self._card, "extendable": True}

    def extend(self, until: float) -> None:
        self._deadline = max(self._deadline, until)

    def write(self, answer: Json) -> bool:
        self._value = cards.value(answer)
        self._woken.set()
        return True

    def abandon(self) -> None:
        self._woken.set()

    def ending(self) -> Json | None:
        return self._ending

    @contextlib.contextmanager
    def answer(self, mirror: Mirror) -> Iterator[str]:
        """Wait for the value, which is empty if none comes. It is confirmed if the block that uses it succeeds."""
        ending = wire.failed("Hermes could not use the value")
        try:
            answered = self._wait(mirror)
            yield self._value if answered else ""
            ending = wire.taken() if answered else self._unanswered()
        finally:
            self._value, self._ending = "", ending
            mirror.report_changes()

    def _wait(self, mirror: Mirror) -> bool:
        if not (mirror.host.responds() and mirror.host.paired):
            return False
        mirror.open(self)
        reached = time.monotonic()
        while not self._woken.wait(CHECK_SECONDS):
            now = time.monotonic()
            reached = now if mirror.host.paired else reached
            if now >= min(self._deadline, reached + HOST_AWAY_SECONDS) or hermes.interrupted(self.call.thread):
                return False
        return mirror.answered(self)


def approval(mirror: Mirror, call: Call, card: Json) -> str:
    """Return what a device chooses for a call of a run that nobody attends, or nothing if none does."""
    prompt = DeviceOnlyPrompt(call, card, hermes.approval_timeout(in_terminal=False) or WAIT_SECONDS)
    with prompt.answer(mirror):
        pass
    return prompt.choice or "" if prompt.ending() == wire.taken() else ""


def sudo(mirror: Mirror, call: Call, cleanup: contextlib.ExitStack) -> None:
    """Give one call a way to ask for the password, if it has none. Hermes asks only when sudo needs a password."""
    tool = hermes.SUDO.find()
    if not (mirror.host.paired and tool and tool._get_sudo_password_callback() is None and hermes.attended_chat()):
        return

    def ask() -> str:
        with DeviceOnlyPrompt(call, cards.sudo(call)).answer(mirror) as password:
            return password

    tool.set_sudo_password_callback(ask)
    cleanup.callback(tool.set_sudo_password_callback, None)


def secrets(mirror: Mirror, call: Call, result: str) -> Any:
    """Ask for the secrets that a skill lacks, and return the result of skill_view once they are saved."""
    if not (mirror.host.paired and '"gateway_setup_hint"' in result and hermes.attended_chat()):
        return result
    view = json.loads(result)
    missing = view.get("missing_required_environment_variables", ()) if view.get("gateway_setup_hint") else ()
    saved = False
    for wanted in view.get("required_environment_variables", ()):
        if wanted["name"] not in missing:
            continue
        card = cards.secret(call, wanted["name"], wanted["prompt"], {**wanted, "skill_name": view.get("name")})
        with DeviceOnlyPrompt(call, card).answer(mirror) as value:
            # The skill is of no use without this secret, so the remaining secrets are not asked for.
            if not value:
                break
            # Hermes refuses some names. The mirror then finds the secret unsaved, and reports that.
            with contextlib.suppress(ValueError):
                hermes.module("hermes_cli.config").save_env_value_secure(wanted["name"], value)
            saved = True
    return hermes.invoke("tools.skills_tool", "skill_view", call.args["name"], task_id=call.task) if saved else result
