"""Group rooms, in which each bot works in a hidden session of `hermes serve` or, from 0.22.3, of the gateway."""

from __future__ import annotations

import threading
from typing import Any

from . import gateway, hermes

# A room copies its bots' approvals on a timer, so one last copy can land after the answer.
LATE_COPY_SECONDS = 1.0
NAMELESS = "a room's requests lack its name, and do not reach a device that is limited to that room"


def _services() -> list[Any]:
    """Return the services that run the rooms of this process. The gateway has one for each profile."""
    services = [getattr(authority, "hosted_room_service", None) for authority in gateway.authorities()]
    return list(filter(None, [hermes.invoke("tui_gateway.methods_groups", "get_hosted_room_service"), *services]))


def name() -> str:
    """Return the name of the room that the current session speaks in, if any."""
    found = ""
    try:
        for service in _services():
            if room_id := _room_id(service):
                room = hermes.invoke("gateway.hosted_rooms", "room_state", service.db_path, room_id=room_id)
                found = str((room or {}).get("name") or room_id)
                break
    finally:
        if not found and hermes.in_room():
            hermes.noticed_losses.add(NAMELESS)
    return found


def _room_id(service: Any) -> str | None:
    if hasattr(service, "member_rpcs"):
        # The gateway's own sessions have their id as the id of their chat.
        session = hermes.session("SESSION_CHAT_ID")
        for (room_id, *_), member in list(service.member_rpcs.items()):
            if hasattr(member, "ref") and member.ref.session_id == session:
                return str(room_id)
        return None
    sessions = getattr(hermes.SERVE.find(), "_sessions", {})
    task = sessions.get(hermes.session("UI_SESSION_ID"), {}).get("_hosted_room_task")
    return str(task["room_id"]) if task else None


def clear_pending(request_id: str | None) -> None:
    """Take an answered approval off its room's list, where it would stay after the turn."""
    if request_id and _services():
        _clear(request_id)
        timer = threading.Timer(LATE_COPY_SECONDS, _clear, (request_id,))
        timer.daemon = True
        timer.start()


def _clear(request_id: str) -> None:
    for service in _services():
        actions = getattr(service, "_pending_actions", {})
        for member, action in list(actions.items()):
            if action.get("request_id") == request_id:
                actions.pop(member, None)
