"""MCP setup: one operation with several targets, each of which gets a card."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Iterator
from typing import Any

from . import hermes, values, wire
from .call import Call
from .link import contained
from .prompt import Prompt
from .wire import Json

FAILED = ("failed", "expired")
SIGN_IN = "Finish signing in on the computer, where Hermes shows the link."


def _state(target: Any) -> str:
    return str(target.state.value)


def find(_ctx: Any, call: Call) -> Iterator[Prompt]:
    """Yield the servers whose setup waits for a person. A setup that has failed can be tried again."""
    if table := hermes.MCP.find():
        for operation in list(table._open.values()):
            # Hermes fills in the targets' fields first, and then starts to wait.
            if not operation.settled and call.holds(operation.wake):
                for target in operation.targets:
                    if _state(target) in ("pending", *FAILED) or (_state(target) == "initiated" and target.connect_url):
                        yield Setup(call, operation, target)


class Setup(Prompt):
    """One server to install, enable or authorise."""

    def __init__(self, call: Call, operation: Any, target: Any) -> None:
        super().__init__(call, id(target))
        self._operation, self._target = operation, target
        self._first_state = _state(target)
        self._applied = threading.Event()
        self._deadline = time.monotonic() + operation.remaining_seconds()

    def ask(self) -> Json:
        target = self._target
        wanted = self.call.fields[target.name] = target.required_env or self.call.fields.get(target.name, [])
        listed = self.call.within(hermes.invoke, "hermes_cli.mcp_catalog", "get_entry", target.name)
        fields = [
            {
                "name": field["name"],
                "prompt": field.get("prompt") or "",
                "default": "" if field.get("secret", True) else str(field.get("default") or ""),
                "required": bool(field.get("required", True)),
                "secret": bool(field.get("secret", True)),
            }
            for field in wanted
        ]
        return {
            "kind": "mcp",
            "name": target.name,
            "action": target.action if target.action in ("install", "enable") else "authorize",
            "text": str(listed.description if listed and target.action == "install" else target.instructions),
            "problem": f"The last try failed: {target.detail}" if self._first_state in FAILED else "",
            "fields": fields,
            "value_limits": values.limits_of(fields),
            "fate": "Hermes saves these in its settings, and gives them to the server." if fields else "",
            "on_computer": SIGN_IN if target.connect_url or target.action not in ("install", "enable") else "",
            "extendable": True,
        }

    def extend(self, until: float) -> None:
        if until > self._deadline:
            self._operation.deadline_at += until - self._deadline
            self._deadline = until

    def write(self, answer: Json) -> bool:
        if self._operation.settled or _state(self._target) != self._first_state:
            return False
        status = "approved" if answer["choice"] == "answer" else "skipped"
        text = json.dumps({"targets": [{"name": self._target.name, "status": status, "env": answer.get("values", {})}]})
        # Hermes starts the server before apply_answer returns, which takes too long for this thread.
        threading.Thread(target=self.call.within, args=(self._apply, text), name="assent-mcp", daemon=True).start()
        return True

    def _apply(self, text: str) -> None:
        with contained("to set up an MCP server"):
            run = hermes.module("tools.connectors.run")
            (run if hasattr(run, "apply_answer") else hermes.module("tools.connectors.mcp")).apply_answer(
                self._operation, text
            )
        self._applied.set()

    def progress(self) -> str:
        if self.choice != "answer":
            return ""
        return (
            SIGN_IN if self._target.connect_url else "Installing" if self._target.action == "install" else "Connecting"
        )

    def ending(self) -> Json | None:
        state, over = _state(self._target), self._operation.settled or self.call.done
        if self.choice == "skip" and state == "skipped":
            return wire.taken()
        if self.choice == "answer" and (result := self._result(state, over)):
            return result
        waiting = state not in ("skipped", "connected") if self.choice else state == self._first_state
        if waiting and not over:
            return None
        return self._unanswered() if state in ("not_connected", self._first_state) else self._answered_there()

    def _result(self, state: str, over: bool) -> Json | None:
        """Return the Close of a setup that a device began, once it has succeeded or failed."""
        if state == "connected":
            return wire.taken("connected")
        if state in FAILED and self._applied.is_set():
            return wire.failed("the setup failed")
        stopped = state == "skipped" or hermes.interrupted(self.call.thread)
        return wire.failed("the setup did not finish") if over and not stopped else None
