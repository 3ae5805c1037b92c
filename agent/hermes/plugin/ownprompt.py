"""Raises Hermes's own approval prompt about a call that Hermes would have run unasked.

Hermes's public gate for plugins lets everything through under --yolo and after Always, and hides the
command. A rule must hold there too, so this calls the two functions behind that gate.
"""

from __future__ import annotations

import os
import re
import sys
from typing import Any, NamedTuple

from . import hermes
from .wire import Json

APPROVING = ("once", "session", "always")
DELEGATED = "Delegated task"


class Answer(NamedTuple):
    """What a person chose. Any word that is not in APPROVING leaves the call unapproved."""

    choice: str
    note: str = ""


def never_asks() -> bool:
    """Report whether the session runs under --yolo, /yolo or the mode Never ask."""
    table = hermes.PROMPTS.find()
    yolo = table and (table._YOLO_MODE_FROZEN or table.is_current_session_yolo_enabled())
    return bool(yolo) or hermes.approval_setting("_get_approval_mode") == "off"


def allowed(keys: list[str]) -> bool:
    """Report whether This session or Always has allowed every one of the keys."""
    table = hermes.PROMPTS.find()
    return bool(table and keys) and all(key and table.is_approved(_session(), key) for key in keys)


def remember(choice: str, keys: list[str]) -> None:
    """Keep a choice of This session or Always where Hermes keeps its own, so that the app lists and revokes it."""
    table = hermes.PROMPTS.find()
    if not table or choice not in ("session", "always"):
        return
    for key in keys:
        table.approve_session(_session(), key)
        if choice == "always":
            table.approve_permanent(key)
    if keys and choice == "always":
        with table._lock:
            allowlist = set(hermes.allowlist())
        table.save_permanent_allowlist(allowlist)


def unattended_job(ctx: Any, session_id: str) -> str:
    """Return the name of the run if nobody can be asked at Hermes's own prompt, and otherwise nothing."""
    table = hermes.PROMPTS.find()
    if hermes.session("CRON_SESSION") and not (table and _is_gateway(table)):
        return f"Scheduled job {_cron_job(session_id)}".strip()
    if task := hermes.session("KANBAN_TASK"):
        return f"Kanban task {task}"
    # Up to 0.19 no variable marks a single query, so it is recognised by its option and its lack of a terminal.
    query = hermes.module("cli") and not hermes.terminal(ctx) and {"-q", "--query"}.intersection(sys.argv)
    if hermes.session("SINGLE_QUERY_SESSION") or query:
        return "Single query"
    if (platform := hermes.session("SESSION_PLATFORM")) in hermes.UNATTENDED:
        return "API call" if platform == "api_server" else platform.replace("_", " ").title()
    if table and (_notifier(table) or (table._is_interactive_cli() and _terminal_callback())):
        return ""
    return DELEGATED if _delegated() else "Unattended run"


def ask(shown: str, description: str, keys: list[str]) -> Answer:
    """Wait for an answer at Hermes's prompt. Without keys, the prompt offers no approval that lasts."""
    table = hermes.PROMPTS.find()
    about = {"pattern_key": keys[0] if keys else "assent", "pattern_keys": keys}
    if notify := _notifier(table):
        lasting = {"allow_permanent": bool(keys), "allow_session": bool(keys)}
        data = {"command": _redacted(shown), "description": _redacted(description), **about, **lasting}
        decision = table._await_gateway_decision(_session(), notify, data, surface="gateway")
        # From 0.22 a call takes over a lasting approval of another call that looks the same once it is shortened
        # and redacted. Desktop can send such an approval even if none was offered.
        borrowed = decision.get("coalesced") and not keys
        answered = decision.get("resolved") and not decision.get("cancelled") and not borrowed
        return Answer(str(decision.get("choice")) if answered else "timeout", str(decision.get("reason") or ""))
    about |= {"command": shown, "description": description, "session_key": _session(), "surface": "cli"}
    hermes.approval_setting("_fire_approval_hook", "pre_approval_request", **about)
    # In the terminal, smart_denied only takes away the choices that last.
    choice = table.prompt_dangerous_approval(
        shown, description, approval_callback=_terminal_callback(), **({} if keys else {"smart_denied": True})
    )
    hermes.approval_setting("_fire_approval_hook", "post_approval_response", **about, choice=choice)
    return Answer(str(choice))


def _session() -> str:
    return hermes.session_key() or "default"


def _is_gateway(table: Any) -> bool:
    return bool(table._is_gateway_approval_context())


def _notifier(table: Any) -> Any:
    """Return the callback that shows a prompt in Desktop or a chat, if the session has such a callback."""
    return (
        table._gateway_notify_cbs.get(_session()) if _is_gateway(table) or os.environ.get("HERMES_EXEC_ASK") else None
    )


def _callback() -> Any:
    return hermes.invoke("tools.terminal_tool", "_get_approval_callback")


def _delegated() -> bool:
    """Report whether Hermes answers for a delegated task by itself, with no person."""
    return str(getattr(_callback(), "__name__", "")).startswith("_subagent_auto")


def _terminal_callback() -> Any:
    return None if _delegated() else _callback()


def _redacted(text: str) -> str:
    return str(hermes.invoke("agent.redact", "redact_sensitive_text", text) or text)


def _cron_job(session_id: str) -> str:
    found = re.fullmatch(r"cron_(.+)_\d{8}_\d{6}", session_id)
    job: Json = (hermes.invoke("cron.jobs", "get_job", found[1]) or {"name": found[1]}) if found else {}
    return str(job.get("name") or "")
