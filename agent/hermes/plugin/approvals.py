"""Approvals outside the terminal. Hermes keeps them in a queue for each session."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import cards, gateway, hermes, rooms, tui, wire
from .call import Call, Flag
from .link import contained
from .prompt import Prompt
from .wire import Json


def find(_ctx: Any, call: Call) -> Iterator[Prompt]:
    """Yield the approval that the call has queued."""
    flag, table = call.flag, hermes.APPROVALS.find()
    if flag and table:
        for entry in list(table._gateway_queues.get(flag.session, ())):
            # Two commands can look the same once they are redacted, and the later call then has both entries on
            # its stack. Only its own entry holds the same string object that the hook was given.
            if entry.data.get("command") is flag.shown and call.holds(entry):
                yield QueuedApproval(call, flag, table, entry)


class QueuedApproval(Prompt):
    """An approval under `hermes serve`, in a room or in a messaging chat."""

    def __init__(self, call: Call, flag: Flag, table: Any, entry: Any) -> None:
        super().__init__(call, id(entry))
        self._flag, self._table, self._entry = flag, table, entry
        self._deadline = flag.deadline

    def ask(self) -> Json:
        data = self._entry.data
        session = data.get("allow_session", True) and not data.get("smart_denied") and "edit" not in data
        offered = {
            "once": True,
            "session": session,
            "always": session and data.get("allow_permanent", True),
            "deny": True,
        }
        flag = self._flag
        return cards.approval(self.call, flag.shown, flag.why, flag.covers, filter(offered.get, offered))

    def write(self, answer: Json) -> bool:
        # Up to 0.19, Hermes's own function for this answers the oldest entry, which may be another command.
        with self._table._lock:
            entries = self._table._gateway_queues.get(self._flag.session, [])
            if self._entry not in entries or self._entry.event.is_set():
                return False
            entries.remove(self._entry)
            if not entries:
                del self._table._gateway_queues[self._flag.session]
            self._entry.result = answer["choice"]
            self._entry.event.set()
        return True

    def ending(self) -> Json | None:
        if self._flag.choice is None and not self.call.done:
            return None
        if self.choice:
            with contained("to close Hermes's own prompt"):
                self._close_on_screens()
        if self.choice and self.choice == self._flag.choice:
            return wire.taken()
        return self._chosen_there(self._flag, "in Hermes")

    def _close_on_screens(self) -> None:
        request_id = self._entry.data.get("request_id")
        gateway.announce_settled(request_id)
        rooms.clear_pending(request_id)
        if not self._table._gateway_queues.get(self._flag.session):
            tui.close_prompt(self._flag.session)
