"""Reads the stack of a tool's thread.

Hermes's tables are shared by every session and profile of a process, and do not say which
tool call a prompt belongs to. The stack does say so, because the thread that waits for a prompt has it in a
variable. Guessing from names or order could put one command's text on the prompt of another command.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

_OWN = __name__.removesuffix("stack")


def _frames(thread: int) -> Iterator[FrameType]:
    """Yield the functions that run inside the thread's innermost tool call, from the inside out."""
    frame = sys._current_frames().get(thread)
    while frame:
        # The plugin's own frames are skipped, since they can hold any prompt.
        if not str(frame.f_globals.get("__name__")).startswith(_OWN):
            yield frame
        elif frame.f_code.co_name == "on_tool":
            return
        frame = frame.f_back


def threads() -> list[int]:
    """Return every thread of this process."""
    return list(sys._current_frames())


def holds(thread: int, thing: object) -> bool:
    """Report whether a function running on thread has thing in a variable."""
    return any(value is thing for frame in _frames(thread) for value in list(frame.f_locals.values()))


def variable(thread: int, functions: tuple[str, ...], name: str, default: Any = None) -> Any:
    """Return a local variable of one of the named functions on a thread's stack. The innermost function wins."""
    for frame in _frames(thread):
        if frame.f_code.co_name in functions and name in frame.f_locals:
            return frame.f_locals[name]
    return default
