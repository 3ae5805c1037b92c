"""Group rooms, in which each bot works in a hidden session of `hermes serve`."""

from __future__ import annotations

import threading
from typing import Any

from . import hermes

# A room copies its bots' approvals on a timer, so one last copy can land after the answer.
LATE_COPY_SECONDS = 1.0


def _service() -> Any:
    return hermes.ask("tui_gateway.methods_groups", "get_hosted_room_service")


def name() -> str:
    """Return the name of the room that the current session speaks in, if any."""
    server, service = hermes.SERVE.find(), _service()
    if not server or not service:
        return ""
    task = server._sessions.get(hermes.session("UI_SESSION_ID"), {}).get("_hosted_room_task")
    if not task:
        return ""
    room = hermes.ask("gateway.hosted_rooms", "room_state", service.db_path, room_id=task["room_id"])
    return str((room or {}).get("name") or task["room_id"])


def clear_pending(request_id: str | None) -> None:
    """Take an answered approval off its room's list, where it would stay after the turn."""
    if request_id and (service := _service()):
        _clear(service, request_id)
        timer = threading.Timer(LATE_COPY_SECONDS, _clear, (service, request_id))
        timer.daemon = True
        timer.start()


def _clear(service: Any, request_id: str) -> None:
    actions = getattr(service, "_pending_actions", {})
    for member, action in list(actions.items()):
        if action.get("request_id") == request_id:
            actions.pop(member, None)
