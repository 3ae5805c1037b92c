"""Passwords, secrets and questions that Hermes has sent to Desktop or another of its clients."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from . import cards, hermes, stack, tui, wire
from .call import Call
from .link import contained
from .prompt import Prompt
from .wire import Json

LOGIN_PARTS = ("identifier", "password")
# Hermes sends other requests too, which only a window can answer.
METHODS = ("sudo", "secret", "clarify", "vault.unlock_prompt", "vault.code", "vault.save_login")


def find(_ctx: Any, call: Call) -> Iterator[Prompt]:
    """Yield the requests and events that the call waits on."""
    for table in hermes.SERVE_REQUESTS.find_all():
        for name, request in list(table._open.items()):
            if call.holds(request) and _detail(call, request, "method") in METHODS:
                yield RequestPrompt(call, table, name, request)
    if server := hermes.SERVE_EVENTS.find():
        for name, (event, payload) in list(server._pending_prompt_payloads.items()):
            method, pending = event.removesuffix(".request"), server._pending.get(name)
            if method in METHODS and pending and call.holds(pending[1]):
                yield EventPrompt(call, server, name, method, payload, pending)


def _detail(call: Call, request: Any, name: str) -> Any:
    """Return a part of a request. Early builds of the gateway keep it only in the function that waits."""
    return getattr(request, name, None) or stack.variable(call.thread, hermes.WAITING_FUNCTIONS, name, {})


def _card(call: Call, method: str, params: Json) -> Json:
    match method:
        case "sudo":
            return cards.sudo(call)
        case "secret":
            return cards.secret(call, params["env_var"], params["prompt"], params.get("metadata"))
        case "vault.unlock_prompt":
            return cards.vault_unlock(params["display_name"])
        case "vault.code":
            return cards.vault_code(params.get("site", ""), params.get("hint", ""))
        case "vault.save_login":
            return cards.vault_login(params["site"], params["origin"], LOGIN_PARTS)
    return cards.question(params)


class RequestPrompt(Prompt):
    """A request of Hermes 0.21.3 or later."""

    def __init__(self, call: Call, table: Any, name: str, request: Any) -> None:
        super().__init__(call, name)
        self._table, self._request = table, request
        self._method, self._params = _detail(call, request, "method"), _detail(call, request, "params")

    def ask(self) -> Json:
        self._time_from_stack()
        return _card(self.call, self._method, self._params)

    def _result(self, answer: Json) -> Json:
        method, params = self._method, self._params
        if "questions" in params:
            # A skip on the phone leaves what was already answered in Desktop.
            return {
                "answers": {
                    q: text or self._request.locked.get(q) or "" for q, text in cards.replies(params, answer).items()
                }
            }
        if method == "clarify":
            return {"answer": cards.reply(params, answer)}
        if method == "vault.save_login" and answer["choice"] == "answer":
            return {"value": json.dumps({part: cards.value(answer, part) for part in LOGIN_PARTS})}
        return {"value": cards.value(answer)}

    def write(self, answer: Json) -> bool:
        resolve = getattr(self._table, "resolve_response", None) or self._table.resolve
        if not resolve({"id": self.key, "result": self._result(answer)}):
            return False
        # Desktop keeps its own card open unless it is told. The gateway tells it by itself.
        if hasattr(self._table, "_emit_cancel"):
            self._table._emit_cancel(self._request, "resolved")
        return True

    def ending(self) -> Json | None:
        if self.call.holds(self._request):
            return None
        if self.choice:
            return wire.taken()
        answered = self._request.event.is_set() and self._request.result is not None
        return self._answered_there() if answered else self._unanswered()


class EventPrompt(Prompt):
    """An event of Hermes up to 0.21.1."""

    def __init__(
        self, call: Call, server: Any, name: str, method: str, payload: Json, pending: tuple[str, Any]
    ) -> None:
        super().__init__(call, name)
        self._server, self._method, self._payload = server, method, payload
        self._session, self._event = pending

    def ask(self) -> Json:
        self._time_from_stack()
        return _card(self.call, self._method, self._payload)

    def write(self, answer: Json) -> bool:
        server = self._server
        with server._prompt_lock:
            # Taking it off the table keeps a later answer from Desktop from replacing this one.
            if self._event.is_set() or not server._pending.pop(self.key, None):
                return False
            if batch := getattr(server, "_batch_clarify", {}).get(self.key):
                batch["answers"].update(cards.replies(self._payload, answer))
            else:
                server._answers[self.key] = (
                    cards.reply(self._payload, answer) if self._method == "clarify" else cards.value(answer)
                )
        # The screens are told before the tool returns, or `hermes --tui` would say that its question timed out.
        with contained("to close Hermes's own prompt"):
            server._emit(f"{self._method}.expire", self._session, {"request_id": self.key})
            if self._method == "clarify":
                tui.close_prompt(server._sessions[self._session]["session_key"])
        self._event.set()
        return True

    def ending(self) -> Json | None:
        if self.call.holds(self._event):
            return None
        if self.choice:
            return wire.taken()
        return self._answered_there() if self._event.is_set() else self._unanswered()
