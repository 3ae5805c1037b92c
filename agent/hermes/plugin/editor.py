"""Prompts of `hermes acp`. Each is a request to the editor, whose response a tool's thread waits for.

Hermes keeps no table of these. So the plugin wraps the function that sends the request, and gives
Hermes whichever comes first, the editor's response or a device's answer.
"""

from __future__ import annotations

import asyncio
import concurrent.futures
import contextlib
import functools
import importlib
import os
import sys
import threading
import time
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

from . import cards, hermes, stack, wire
from .call import Call
from .link import contained
from .mirror import Mirror
from .prompt import CHOSEN, Prompt
from .wire import Json

# Hermes's id of the option for each choice.
OPTIONS = {"once": "allow_once", "session": "allow_session", "always": "allow_always", "deny": "deny"}
# The functions that know how long Hermes waits for the response.
WAITING_FUNCTIONS = ("await_permission", "_callback", "_requester")
# source/prompt.go describes this variable.
PROXY_VARIABLE = "ASSENT_ACP_MARKER"


def join(mirror: Mirror, state: str) -> None:
    """Mirror the requests for permission, if this process serves an editor."""
    if not (hermes.module("acp_adapter") or "acp" in sys.argv[1:]):
        return
    try:
        connection = importlib.import_module("acp.agent.connection").AgentSideConnection
    except ImportError:
        return
    own = connection.request_permission

    @functools.wraps(own)
    def request_permission(self: Any, *args: Any, **request: Any) -> Any:
        response = own(self, *args, **request)
        with contained("to mirror a prompt of the editor"):
            if call := mirror.current_call() or _adopt_edit(mirror):
                prompt = EditorPrompt(mirror, call, request)
                mirror.open(prompt)
                return prompt.first_answer(self, response)
        return response

    connection.request_permission = request_permission
    if marker := os.environ.pop(PROXY_VARIABLE, ""):
        Path(state, f"acp-{Path(marker).name}").touch(mode=0o600)


def _adopt_edit(mirror: Mirror) -> Call | None:
    """Return a call for an edit that Hermes asks about before the tool call has begun, as it does up to 0.19."""
    tool, args, task, session = (
        stack.variable(threading.get_ident(), ("handle_function_call",), name)
        for name in ("function_name", "function_args", "task_id", "session_id")
    )
    if not tool:
        return None
    call = Call(tool, args, task or "", "", session or "", adopted=True)
    mirror.begin(call)
    return call


class EditorPrompt(Prompt):
    """An approval of a command or an edit. It is made on the thread of its call."""

    def __init__(self, mirror: Mirror, call: Call, request: Json) -> None:
        super().__init__(call, id(self))
        self._mirror, self._request, self._flag = mirror, request, call.flag
        self._deadline = time.monotonic() + float(stack.variable(call.thread, WAITING_FUNCTIONS, "timeout"))
        # The first to arrive of a device's choice, the editor's finished task, and None for a stopped turn.
        self._first: concurrent.futures.Future[str | asyncio.Future[Any] | None] = concurrent.futures.Future()

    def ask(self) -> Json:
        flag, tool_call = self._flag, self._request["tool_call"]
        ids = {option.option_id for option in self._request["options"]}
        offered = [choice for choice, option in OPTIONS.items() if option in ids]
        if flag:
            return cards.approval(self.call, flag.shown, flag.why, flag.covers, offered)
        given = tool_call.raw_input
        card = cards.approval(self.call, given.get("command", ""), given.get("description", ""), [], offered)
        # A note is added to the result of a call, which an adopted call never sees.
        return {**card, "takes_note": not self.call.adopted}

    def write(self, answer: Json) -> bool:
        return time.monotonic() < self._deadline and self._settle(answer["choice"])

    def _settle(self, first: str | asyncio.Future[Any] | None) -> bool:
        try:
            self._first.set_result(first)
        except concurrent.futures.InvalidStateError:
            return False
        return True

    async def first_answer(self, connection: Any, editors_response: Awaitable[Any]) -> Any:
        """Return the response that Hermes gets. Hermes cancels this when its time is up."""
        editor = asyncio.ensure_future(editors_response)
        editor.add_done_callback(self._settle)
        first = None
        try:
            first = await asyncio.wrap_future(self._first)
            if first is editor:
                return editor.result()
            outcome = {"outcome": "selected", "optionId": OPTIONS[str(first)]} if first else {"outcome": "cancelled"}
            return hermes.module("acp.schema").RequestPermissionResponse.model_validate({"outcome": outcome})
        finally:
            self._first.cancel()
            self._mirror.look_soon()
            if self.call.adopted and not self._flag:
                self._mirror.end(self.call)
            if first is not editor:
                editor.cancel()
                await self._close_in_editor(connection, "failed" if first in (None, "deny") else "completed")

    async def _close_in_editor(self, connection: Any, status: str) -> None:
        with contextlib.suppress(OSError):
            update = hermes.module("acp").update_tool_call(self._request["tool_call"].tool_call_id, status=status)
            await connection.session_update(self._request["session_id"], update)

    def ending(self) -> Json | None:
        if hermes.interrupted(self.call.thread):
            self._settle(None)
        if not self._first.done():
            return None
        if self.choice:
            return wire.taken()
        choice = self._editors_choice()
        if not choice:
            return self._unanswered()
        return {**wire.ended(wire.ELSEWHERE), "detail": f"{CHOSEN[choice]} in the editor"}

    def _editors_choice(self) -> str:
        """Return what was picked in the editor, or nothing."""
        editor = None if self._first.cancelled() else self._first.result()
        if not isinstance(editor, asyncio.Future) or editor.cancelled() or editor.exception():
            return ""
        picked = getattr(getattr(editor.result(), "outcome", None), "option_id", None)
        return next((choice for choice, option in OPTIONS.items() if option == picked), "deny") if picked else ""
