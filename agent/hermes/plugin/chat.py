"""Questions in messaging chats, which Hermes asks one at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from . import cards, gateway, hermes, wire
from .call import Call
from .link import contained
from .prompt import Prompt
from .wire import Json


def find(_ctx: Any, call: Call) -> Iterator[Prompt]:
    """Yield the question that the call waits on."""
    if table := hermes.CHAT_QUESTIONS.find():
        for entry in list(table._entries.values()):
            if call.holds(entry.event):
                yield ChatQuestion(call, table, entry)


class ChatQuestion(Prompt):
    """A question in a chat."""

    def __init__(self, call: Call, table: Any, entry: Any) -> None:
        super().__init__(call, entry.clarify_id)
        self._table, self._entry = table, entry
        self._question = {
            "question": entry.question,
            "choices": entry.choices,
            "multi_select": getattr(entry, "multi_select", False),
        }
        self._written = ""

    def ask(self) -> Json:
        self._time_from_stack()
        # Hermes adds a line on how to skip in the chat, which is wrong on a card.
        asked = [
            str(q.get("question", "")).strip() for q in self.call.args.get("questions") or () if isinstance(q, dict)
        ]
        text = self._entry.question.rpartition("\n")[0]
        return cards.question({**self._question, "question": text} if text in asked else self._question)

    def write(self, answer: Json) -> bool:
        self._written = cards.reply(self._question, answer) or getattr(self._table, "SKIPPED", "")
        return not self._entry.event.is_set() and bool(self._table.resolve_gateway_clarify(self.key, self._written))

    def ending(self) -> Json | None:
        if self.key in self._table._entries and not self.call.done:
            return None
        response = self._entry.response
        if self.choice and response == self._written:
            with contained("to close Hermes's own prompt"):
                gateway.announce_settled(self.key)
            return wire.taken()
        return (
            self._unanswered()
            if response in (None, "", getattr(self._table, "CANCELLED", ""))
            else self._answered_there()
        )
