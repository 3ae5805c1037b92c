"""A tool call that is running, and what a card says about it."""

from __future__ import annotations

import contextvars
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from . import hermes, stack
from .check import Check
from .wire import Json

T = TypeVar("T")

# Tools that can change what a later command finds on disk.
WRITERS = ("terminal", "execute_code", "write_file", "patch")


@dataclass(eq=False)
class Flag:
    """An approval as Hermes's hooks announce it. Hermes redacts its text, which can hide code too."""

    shown: str
    why: str
    covers: list[str]
    session: str
    in_terminal: bool
    deadline: float
    raised: float = field(default_factory=time.monotonic)
    # The answer that Hermes has accepted, once there is one.
    choice: str | None = None


@dataclass(eq=False)
class Call:
    """A running tool call. One is made for every call, so it looks nothing up until it is asked to."""

    tool: str
    args: Json
    task: str
    turn: str
    session: str = ""
    # Set if this object stands for an approval that the parent call raises on another thread.
    parent: Call | None = None
    # Whether this object was made for an approval outside the middleware, and so ends with that approval.
    adopted: bool = False
    thread: int = field(default_factory=threading.get_ident)
    context: contextvars.Context = field(default_factory=contextvars.copy_context)
    began: float = field(default_factory=time.monotonic)
    done: bool = False
    # Whether any prompt of this call has been found.
    asked: bool = False
    flag: Flag | None = None
    check: Check | None = None
    # The fields that each MCP server needs. Hermes forgets them once they are filled in, even with wrong values.
    fields: dict[str, list[Json]] = field(default_factory=dict)
    # What the person wrote with Deny.
    note: str = ""

    def within(self, function: Callable[..., T], *args: Any) -> T:
        """Run a function in the call's context, so that Hermes applies the call's profile and session."""
        return self.context.copy().run(function, *args)

    def holds(self, thing: object) -> bool:
        """Report whether the call's thread has an object in a variable, which means that the call waits on it."""
        return not self.done and stack.holds(self.thread, thing)

    def command(self, shown: str = "") -> str:
        """Return the exact command or script, given the redacted text that Hermes shows for it."""
        if self.tool == "terminal":
            return str(self._argument("command") or shown)
        if self.tool == "execute_code" and (shown.startswith(hermes.SCRIPT_LABELS) or not self.runs_command()):
            code, end = str(self._argument("code") or ""), "PY"
            # A line of the code must not be able to end the heredoc that a reviewer parses.
            lines = set(code.split("\n"))
            while end in lines:
                end += "_"
            return f"execute_code <<'{end}'\n{code}\n{end}"
        return str(stack.variable(self.thread, hermes.COMMAND_FUNCTIONS, "command", shown))

    def runs_command(self) -> bool:
        """Report whether the call, whatever its tool, is about to run a shell command."""
        return stack.variable(self.thread, hermes.COMMAND_FUNCTIONS, "command") is not None

    def arguments(self) -> Json:
        """Return the arguments as they will be used. Other plugins may have changed them since the call began."""
        return hermes.dispatched(self.thread) or self.args

    def take_final_arguments(self, text: str) -> bool:
        """Note the command or the code that Hermes is about to run, and report whether the call has been rewritten."""
        final = {hermes.COMMAND_TOOLS[self.tool]: text, "workdir": self._argument("workdir")}
        rewritten = any(self.args.get(name) != value for name, value in final.items())
        if rewritten:
            self.args = self.args | final
        return rewritten

    def place(self, others: list[Call]) -> Json:
        """Return where the call's command would run, given the other open calls."""
        backend, directory = self.within(hermes.shell, self.task)
        named = self._argument("workdir") if self.tool == "terminal" else None
        directory = str(named or directory)
        known = os.path.isabs(directory) and (bool(named) or hermes.follows_cd())
        uncertain = not known or any(map(self._follows, others))
        # Other tools, such as an MCP server's, do not run on the backend.
        if self.tool not in (*WRITERS, "read_file", "search_files") and not self.runs_command():
            return {"cwd": directory, "backend": "local", "uncertain": uncertain or backend != "local"}
        machine = self.within(hermes.machine) if backend == "ssh" else ""
        return {"cwd": directory, "backend": backend, "machine": machine, "uncertain": uncertain}

    def _follows(self, other: Call) -> bool:
        """Report whether an earlier call that is still open may change the files or the directory of this call."""
        return (
            other.task == self.task
            and other.thread != self.thread
            and other.began <= self.began
            and other.tool in WRITERS
        )

    def _argument(self, name: str) -> Any:
        return stack.variable(self.thread, hermes.COMMAND_FUNCTIONS, name, self.arguments().get(name))
