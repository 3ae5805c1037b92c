"""Prompts of the interactive terminal. Each is a dict with a queue that its tool call waits on."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from . import cards, hermes, stack, wire
from .call import Call
from .prompt import Prompt
from .wire import Json


def find(ctx: Any, call: Call) -> Iterator[Prompt]:
    """Yield the terminal's prompts that the call waits on."""
    # Up to 0.19, `hermes chat -q` and kanban workers wait on a terminal that they neither draw nor register.
    cli = hermes.terminal(ctx) or stack.variable(call.thread, hermes.TERMINAL_FUNCTIONS, "self")
    for name in hermes.TERMINAL_PROMPTS:
        state = getattr(cli, f"_{name}_state", None)
        # Hermes sets the deadline just after the state.
        if state and getattr(cli, f"_{name}_deadline", 0) != 0 and call.holds(state["response_queue"]):
            yield TerminalPrompt(call, cli, name, state)


class TerminalPrompt(Prompt):
    """An approval, a password, a secret or a question in the terminal."""

    def __init__(self, call: Call, cli: Any, name: str, state: Json) -> None:
        super().__init__(call, id(state))
        self._cli, self._name, self._state = cli, name, state
        self._queue = state["response_queue"]
        self._flag = call.flag if name == "approval" else None

    def ask(self) -> Json:
        return {**self._card(), "extendable": True}

    def _card(self) -> Json:
        state = self._state
        if self._name == "approval":
            covers = self._flag.covers if self._flag else []
            return cards.approval(self.call, state["command"], state["description"], covers, state["choices"])
        if self._name == "clarify":
            return cards.question(state)
        if self._name == "secret":
            return cards.secret(self.call, state["var_name"], state["prompt"], state.get("metadata"))
        return self._password_card()

    def _password_card(self) -> Json:
        state = self._state
        # The vault reuses the terminal's sudo prompt, but a card must never call its passwords sudo's.
        if "vault_backend" in state:
            return cards.vault_unlock(state["vault_backend"])
        if code := state.get("vault_code"):
            return cards.vault_code(code["site"], code["hint"])
        if login := state.get("vault_save"):
            return cards.vault_login(login["site"], login["origin"], [login["step"]])
        return cards.sudo(self.call)

    def _showing(self) -> bool:
        return getattr(self._cli, f"_{self._name}_state") is self._state

    def deadline(self) -> float:
        deadline = getattr(self._cli, f"_{self._name}_deadline")
        if self._showing() and deadline != 0:
            self._deadline = math.inf if deadline is None else deadline
        return self._deadline

    def extend(self, until: float) -> None:
        if until > self.deadline() and self._showing():
            setattr(self._cli, f"_{self._name}_deadline", until)

    def write(self, answer: Json) -> bool:
        # unfinished_tasks counts every put. While the queue's lock is held, zero means that no key press came first.
        with self._queue.not_empty:
            if self._queue.unfinished_tasks or not self._showing():
                return False
            self._queue.queue.append(self._settle(answer))
            self._queue.unfinished_tasks += 1
            self._queue.not_empty.notify()
        if app := getattr(self._cli, "_app", None):
            app.invalidate()
        return True

    def _settle(self, answer: Json) -> object:
        """Do what Hermes's key handler does, and return what it would put on the queue."""
        if self._name == "approval":
            return answer["choice"]
        if self._name != "clarify":
            # A password half typed must not be left behind as the draft of a message.
            if self._name == "secret" and hasattr(self._cli, "_clear_secret_input_buffer"):
                self._cli._clear_secret_input_buffer()
            return cards.value(answer, self._state.get("vault_save", {}).get("step", wire.VALUE_FIELD))
        self._cli._clarify_state, self._cli._clarify_freetext = None, False
        if "answers" not in self._state:
            return cards.reply(self._state, answer)
        # A skip on the phone leaves what was already answered in the terminal.
        for qid, text in cards.replies(self._state, answer).items():
            self._state["answers"][qid] = text or self._state["answers"].get(qid, "")
        return dict(self._state["answers"])

    def ending(self) -> Json | None:
        if self.call.holds(self._queue) or (self._flag and self._flag.choice is None and not self.call.done):
            return None
        # Hermes reads the queue once, or not at all if its time ran out first.
        if self._queue.qsize() == self._queue.unfinished_tasks:
            return self._unanswered()
        if self.choice:
            return wire.taken()
        return self._chosen_there(self._flag, "in the terminal") if self._flag else self._answered_there()
