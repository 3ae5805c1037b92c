"""One of Hermes's prompts, as the mirror sees it."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod

from . import hermes, stack, wire
from .call import Call, Flag
from .wire import Json

# What the record says of each choice at Hermes's own prompt. The host reads the first word.
CHOSEN = {"once": "approved", "session": "approved for this session", "always": "approved always", "deny": "denied"}


class Prompt(ABC):
    """Each of Hermes's tables of prompts has a subclass. No method may block."""

    def __init__(self, call: Call, key: object) -> None:
        self.call = call
        # The key is the same each time that the same prompt is found.
        self.key = key
        self.ref = wire.new_ref()
        # The answer that Hermes has been given.
        self.choice: str | None = None
        self._deadline = math.inf

    @abstractmethod
    def ask(self) -> Json:
        """Return the request."""

    @abstractmethod
    def write(self, answer: Json) -> bool:
        """Give Hermes an answer. Return False if another answer came first, or the prompt is over."""

    @abstractmethod
    def ending(self) -> Json | None:
        """Return the Close once Hermes has stopped waiting, and None until then."""

    def deadline(self) -> float:
        """Return when Hermes stops waiting, on the monotonic clock."""
        return self._deadline

    def extend(self, until: float) -> None:  # noqa: B027 - most deadlines cannot be moved
        """Move the deadline, where Hermes allows it."""

    def progress(self) -> str:
        """Return what Hermes is doing with an answer that takes long."""
        return ""

    def abandon(self) -> None:  # noqa: B027 - Hermes's own prompts go on without the host
        """Note that the host will send no answer."""

    def _time_from_stack(self) -> None:
        """Take the deadline from the function that is waiting, as no table holds it."""
        timeout = stack.variable(self.call.thread, hermes.WAITING_FUNCTIONS, "timeout")
        if timeout and timeout > 0:
            self._deadline = time.monotonic() + timeout

    def _unanswered(self) -> Json:
        """Return the Close of a prompt that nobody answered."""
        # Hermes starts its clock a moment before the plugin sees the prompt.
        late = time.monotonic() >= self.deadline() - 1
        return wire.ended(wire.EXPIRED if late else wire.WITHDRAWN)

    def _answered_there(self) -> Json:
        """Return the Close of a prompt that was settled in Hermes. Stopping a turn settles it too."""
        return wire.ended(wire.WITHDRAWN if hermes.interrupted(self.call.thread) else wire.ELSEWHERE)

    def _chosen_there(self, flag: Flag | None, where: str) -> Json:
        """Return the Close of an approval that no device settled."""
        choice = flag.choice if flag else None
        if choice not in CHOSEN:
            return self._unanswered()
        ending = self._answered_there()
        if ending["outcome"] == wire.ELSEWHERE:
            ending["detail"] = f"{CHOSEN[choice]} {where}"
        return ending
