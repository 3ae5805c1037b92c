"""`hermes --tui` up to 0.19, which has no event that closes an approval or a question."""

from __future__ import annotations

from . import hermes


def close_prompt(session_key: str) -> None:
    """Close the session's prompt. The screen closes it when a message ends, so end a message and begin another."""
    server = hermes.SERVE_EVENTS.find()
    if not server or not hermes.release().startswith(("0.18.", "0.19.")):
        return
    for name, session in list(server._sessions.items()):
        if session.get("session_key") == session_key and session.get("source") == "tui":
            server._emit("message.complete", name, {"text": "Answered through Assent."})
            server._emit("message.start", name)
