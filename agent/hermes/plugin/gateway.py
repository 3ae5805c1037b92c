"""From 0.22.3 every turn runs in Hermes's gateway, and the terminal and Desktop are its clients."""

from __future__ import annotations

from typing import Any

from . import hermes, stack

# Hermes prints this beside the command, and the gateway ignores it, because the approval is settled.
ANSWERED_ELSEWHERE = "answered elsewhere"


def authorities() -> list[Any]:
    """Return the object that owns each profile's sessions, if this process is such a gateway."""
    runner = hermes.invoke("gateway.run", "_gateway_runner_ref")
    if every := runner and hermes.invoke("gateway.session_authorities", "all_authorities", runner):
        return list(every)
    only = getattr(runner, "session_authority", None)
    return [only] if only else []


def announce_settled(prompt_id: object) -> None:
    """Tell the clients that an approval or a question is settled. The gateway would not notice that by itself."""
    for authority in authorities():
        for session_id, session in list(authority.sessions.items()):
            if pending := session.controls.pending.get(prompt_id):
                session.controls.snapshot(session_id, pending[1]["execution_generation"])


def close_settled_approval(ctx: Any) -> None:
    """In a client's terminal, close an approval that the gateway has announced as settled.

    Some builds read no event while their prompt is open, so the announcement waits unread in their queue.
    """
    state = getattr(hermes.terminal(ctx), "_approval_state", None)
    if not state or not state["response_queue"].empty():
        return
    for thread in stack.threads():
        client, asked = (stack.variable(thread, ("_on_approval",), name) for name in ("self", "payload"))
        if client and stack.holds(thread, state["response_queue"]):
            with client.connection.events.mutex:
                unread = list(client.connection.events.queue)
            if any(_settles(frame, asked["prompt_id"]) for frame in unread):
                state["response_queue"].put(ANSWERED_ELSEWHERE)


def _settles(frame: Any, prompt_id: str) -> bool:
    event = (isinstance(frame, dict) and frame.get("params")) or {}
    return event.get("type") == "approval.settled" and event["payload"]["prompt_id"] == prompt_id
