"""What Hermes calls: around every tool call, at each turn, and around each approval."""

from __future__ import annotations

import contextlib
import json
import time
from collections.abc import Callable
from typing import Any

from . import deviceonly, hermes, settings, sudo
from .call import Call, Flag
from .gate import Gate
from .link import contained
from .mirror import Mirror
from .wire import Json

HARDLINE = "BLOCKED (hardline): "


class Middleware:
    """Its methods run on Hermes's threads. They wait for the host only during a check or a device-only prompt."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._gate = mirror, Gate(mirror)

    def on_tool(self, *, tool_name: str, args: Json, next_call: Callable[[Json], Any], **about: Any) -> Any:
        """Check a tool call, run it, and mirror its prompts."""
        session = about.get("session_id") or ""
        call = Call(tool_name, args, about.get("task_id") or "", about.get("turn_id") or "", session)
        with contained("to follow the allowlist"):
            self._mirror.profiles.follow_allowlist()
        # The check comes first, because watching and reporting the call wake threads that would compete with it.
        check = self._gate.check(call)
        with contextlib.ExitStack() as cleanup:
            with contained("to watch a tool call"):
                self._begin(call, cleanup)
            refusal = self._gate.refusal(call, check)
            result = json.dumps({"error": refusal}) if refusal else next_call(args)
            with contained("to read a result"):
                result = self._after(call, result)
        return _with_note(result, call.note) if call.note else result

    def _begin(self, call: Call, cleanup: contextlib.ExitStack) -> None:
        self._mirror.begin(call)
        cleanup.callback(self._mirror.end, call)
        self._mirror.runs.step(call.turn, call.tool, call.args)
        if call.tool == "terminal":
            deviceonly.sudo(self._mirror, call, cleanup)

    def _after(self, call: Call, result: Any) -> Any:
        if call.tool == "skill_view" and isinstance(result, str):
            return deviceonly.secrets(self._mirror, call, result)
        if call.tool == "terminal" and isinstance(result, str) and f'"error": "{HARDLINE}' in result:
            why = json.loads(result)["error"].removeprefix(HARDLINE).partition(". ")[0]
            ask = self._mirror.describe(call, {"kind": "approval", "text": call.command()})
            self._mirror.reports.add(ask, "blocked", f"Hermes never runs this: {why}.")
        elif call.tool == "terminal" and isinstance(result, str):
            return sudo.forget_if_refused(call, result)
        return result

    def on_turn(self, **turn: Any) -> None:
        """Note that a turn begins."""
        with contained("to follow a run"):
            self._mirror.profiles.note()
            self._mirror.runs.begin(**turn)
            self._mirror.look_soon()

    def on_flag(self, *, surface: str = "", coalesced: bool = False, **flag: Any) -> None:
        """Note that the current call asks a person. A coalesced call shares another call's prompt, and is skipped."""
        if surface == "smart" or coalesced:
            return
        if call := self._mirror.current_call() or self._mirror.adopt_thread():
            with contained("to note an approval"):
                session, covers = flag["session_key"], list(flag.get("pattern_keys") or ())
                deadline = time.monotonic() + hermes.approval_timeout(surface == "cli")
                call.flag = Flag(flag["command"], flag["description"], covers, session, surface == "cli", deadline)
                self._mirror.profiles.note(session)
                self._mirror.look_soon()
                if surface == "cli":
                    settings.refresh_terminal_timeout()

    def on_choice(self, *, surface: str = "", choice: str = "", **_: Any) -> None:
        """Note the answer that Hermes has accepted. Hermes calls this before the command runs."""
        call = self._mirror.current_call()
        if call and call.flag and surface != "smart":
            call.flag.choice, call.flag = str(choice), None
            if call.check:
                call.check.choice = str(choice)
            self._mirror.report_changes()
            if call.parent:
                call.parent.note = call.note
            if call.adopted:
                self._mirror.end(call)


def _with_note(result: Any, note: str) -> Any:
    """Add to a result what the person wrote with Deny."""
    with contextlib.suppress(ValueError, TypeError):
        return json.dumps({**json.loads(result), "reason_given_by_user": note}, ensure_ascii=False)
    return f"{result}\nReason given by the user: {note}" if isinstance(result, str) else result
