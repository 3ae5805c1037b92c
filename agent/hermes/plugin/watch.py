"""Cards that say "answer on the computer", for prompts in a table that the plugin cannot read."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from . import cards, stack
from .call import Call
from .prompt import Prompt
from .wire import Json

# How long a call may be asking, with no prompt found, before the plugin assumes that it cannot read the table.
GRACE_SECONDS = 1.0


def find(call: Call) -> Iterator[Prompt]:
    """Yield a prompt for a call that is plainly asking, although no table has its prompt."""
    if not call.asked and (call.flag or call.tool == "clarify"):
        since = call.flag.raised if call.flag else call.began
        if time.monotonic() - since > GRACE_SECONDS:
            yield Watched(call)


def find_typed_secret(_ctx: Any, call: Call) -> Iterator[Prompt]:
    """Yield the secret that `hermes chat -q` reads straight from the keyboard. With no keyboard it does not wait."""
    if call.tool == "skill_view" and time.monotonic() - call.began > GRACE_SECONDS and (name := _being_typed(call)):
        yield TypedSecret(call, name)


def _being_typed(call: Call) -> str:
    typing = stack.variable(call.thread, ("masked_secret_prompt",), "prompt")
    return str(stack.variable(call.thread, ("prompt_for_secret",), "var_name", "")) if typing else ""


class TypedSecret(Prompt):
    """A secret that only the keyboard can give."""

    def __init__(self, call: Call, name: str) -> None:
        super().__init__(call, (id(call), name))
        self._name = name

    def ask(self) -> Json:
        prompt = stack.variable(self.call.thread, ("prompt_for_secret",), "prompt", "")
        return {**cards.secret(self.call, self._name, prompt, None), "watch_only": True}

    def write(self, answer: Json) -> bool:  # noqa: ARG002 - no answer can be written
        return False

    def ending(self) -> Json | None:
        return None if _being_typed(self.call) == self._name and not self.call.done else self._answered_there()


class Watched(Prompt):
    """An approval or a question, known only from Hermes's public hooks."""

    def __init__(self, call: Call) -> None:
        super().__init__(call, id(call))
        self._flag = call.flag
        if self._flag:
            self._deadline = self._flag.deadline

    def ask(self) -> Json:
        flag = self._flag
        card = (
            cards.approval(self.call, flag.shown, flag.why, flag.covers, ()) if flag else cards.question(self.call.args)
        )
        return {**card, "watch_only": True, "takes_note": False}

    def write(self, answer: Json) -> bool:  # noqa: ARG002 - no answer can be written
        return False

    def ending(self) -> Json | None:
        if not self._flag:
            return self._answered_there() if self.call.done else None
        if self._flag.choice is None and not self.call.done:
            return None
        # Up to 0.19 the terminal reports silence as a denial.
        return self._unanswered() if time.monotonic() >= self._deadline else self._chosen_there(self._flag, "in Hermes")
