"""Assent's plugin for Hermes. It shows Hermes's prompts on devices, and makes no decision itself.

Hermes keeps each waiting prompt in a table, and its own screens answer by writing there. The
plugin reads the same tables and answers the same way, so Hermes's prompt stays live and the
first answer wins.

    middleware.py    sees every tool call, and so the exact command
    gate.py          has each call checked, and holds or refuses it
    smart.py         has a flagged command reviewed before Hermes's own reviewer sees it
    ownprompt.py     raises Hermes's prompt for a call that the gate holds
    mirror.py        finds the prompts of open calls, and tells the host about them
    host.py, link.py         the connection to the host
    standby.py, reports.py   checks and the record while the host is away
    terminal.py, approvals.py, serve.py, chat.py, mcp.py   each reads one of Hermes's tables of prompts
    editor.py        prompts of `hermes acp`
    deviceonly.py    prompts that Hermes lacks, and that only a device can answer
    values.py, sudo.py       secrets that Hermes cannot keep, and passwords that sudo refuses
    gateway.py, tui.py, rooms.py   close a prompt on Hermes's own screens once a device has answered
    runs.py, turns.py        what each conversation is doing, and orders to stop it or to give it a message
    hermes.py        where each version of Hermes keeps things
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import editor, hermes
from .link import Link, contained, find_host
from .middleware import Middleware
from .mirror import Mirror
from .profiles import Profiles


def register(ctx: Any) -> None:
    """Hermes calls this when it starts, and newer versions once for each profile."""
    state, socket_path = find_host(Path(__file__).parent)
    link, profiles = Link(socket_path), Profiles(ctx)
    mirror = Mirror(link, profiles, state)
    if not hermes.isolated(ctx):
        middleware = Middleware(mirror)
        ctx.register_middleware("tool_execution", middleware.on_tool)
        ctx.register_hook("pre_llm_call", middleware.on_turn)
        runs = mirror.runs
        run_hooks: dict[str, Callable[..., None]] = {
            "post_api_request": runs.model_replied,
            "post_llm_call": runs.model_replied,
            "api_request_error": runs.model_failed,
            "on_session_end": runs.end,
            "on_session_finalize": runs.close,
        }
        for name, hook in run_hooks.items():
            ctx.register_hook(name, contained("to follow a run")(hook))
        ctx.register_hook("pre_approval_request", middleware.on_flag)
        ctx.register_hook("post_approval_response", middleware.on_choice)
        with contained("to join an editor's prompts"):
            editor.join(mirror, state)
    if hasattr(ctx, "on_unload"):
        ctx.on_unload(mirror.stop)
    mirror.start()
