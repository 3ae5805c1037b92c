"""A turn that Hermes is running, and the agent behind it."""

from __future__ import annotations

import contextlib
import sys
from dataclasses import dataclass
from types import FrameType
from typing import Any

# Functions of this name last as long as a turn, and have the agent in one of these variables.
TURN_FUNCTION, AGENT_VARIABLES = "run_conversation", ("self", "agent")


@dataclass(eq=False)
class Turn:
    """Hermes calls no hook when a turn fails early, as on HTTP 401. So the turn is followed on its thread's stack."""

    agent: Any
    thread: int
    frames: list[FrameType]

    @classmethod
    def find(cls, turn_id: str) -> Turn | None:
        """Return the turn with this id. From 0.22 a hook runs on another thread than its turn."""
        for thread, top in sys._current_frames().items():
            frames = [frame for frame in _stack(top) if frame.f_code.co_name == TURN_FUNCTION]
            for agent in (frame.f_locals.get(name) for frame in frames for name in AGENT_VARIABLES):
                if getattr(agent, "_current_turn_id", None) == turn_id:
                    return cls(agent, thread, frames)
        return None

    def unseen(self) -> bool:
        """Report whether Hermes runs the turn for itself, as it does to review a conversation."""
        return bool(getattr(self.agent, "_persist_disabled", False))

    def running(self) -> bool:
        """Report whether the turn has yet to return."""
        return any(frame is self.frames[0] for frame in _stack(sys._current_frames().get(self.thread)))

    def result(self) -> dict[str, Any]:
        """Return what a turn that is over gave back, if this version keeps that in a variable."""
        results = (frame.f_locals.get("result") for frame in self.frames)
        return next((result for result in results if isinstance(result, dict)), {})

    def interrupt(self) -> None:
        """End the running command and the turn, with its delegated tasks."""
        (getattr(self.agent, "hard_interrupt", None) or self.agent.interrupt)()

    def forget_interrupt(self) -> None:
        """Keep an interrupt that came too late for this turn from ending the next."""
        self.agent.clear_interrupt()

    def steer(self, text: str) -> bool:
        """Give the model a message after its present step, and show that on Hermes's own screen."""
        taken = bool(self.agent.steer(text))
        if taken:
            with contextlib.suppress(Exception):
                self.agent._emit_status(text)
        return taken


def _stack(frame: FrameType | None) -> list[FrameType]:
    frames = []
    while frame:
        frames.append(frame)
        frame = frame.f_back
    return frames
