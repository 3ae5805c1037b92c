"""Where each version of Hermes keeps what the plugin uses.

Nearly all of it is private to Hermes. So modules are looked up and never imported, which also
keeps the plugin from loading a part that this process does not run.
"""

from __future__ import annotations

import functools
import inspect
import os
import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from . import stack
from .wire import Json


class Part(NamedTuple):
    """A part of Hermes: the modules that may hold it, its attributes, and what the user loses if it is missing."""

    modules: tuple[str, ...]
    attributes: tuple[str, ...]
    loss: str = ""

    def find(self) -> Any:
        """Return the first loaded module that has all the attributes, or None."""
        return next(iter(self.find_all()), None)

    def find_all(self) -> list[Any]:
        """Return each loaded module that has all the attributes."""
        return [m for m in map(module, self.modules) if m and all(a in vars(m) for a in self.attributes)]

    def broken(self) -> bool:
        """Report whether Hermes has loaded this part in a shape that the plugin does not know."""
        return any(map(module, self.modules)) and not self.find()


APPROVALS = Part(
    ("tools.approval",),
    ("_gateway_queues", "_lock"),
    "approvals outside the terminal must be answered on the computer",
)
GRANTS = Part(
    ("tools.approval",),
    ("_permanent_approved", "_session_approved", "_lock"),
    "an entry taken off the allowlist works until Hermes restarts",
)
PROMPTS = Part(
    ("tools.approval",),
    (
        *("prompt_dangerous_approval", "_await_gateway_decision", "_gateway_notify_cbs", "detect_dangerous_command"),
        *(
            "_is_interactive_cli",
            "_is_gateway_approval_context",
            "_YOLO_MODE_FROZEN",
            "is_current_session_yolo_enabled",
        ),
        *("is_approved", "approve_session", "approve_permanent", "save_permanent_allowlist"),
    ),
    "every run counts as unattended for the safety net and your rules",
)
# Hermes's own check of each tool that has one.
TOOL_CHECKS = {
    "terminal": Part(("tools.terminal_tool",), ("_check_all_guards",), "a command can be asked about twice"),
    "execute_code": Part(("tools.approval",), ("check_execute_code_guard",), "a script can be asked about twice"),
}
REVIEWER = Part(
    ("tools.approval_smart", "tools.approval"),
    ("_smart_approve",),
    "smart mode uses only Hermes's own reviewer",
)
CHAT_QUESTIONS = Part(
    ("tools.clarify_gateway",),
    ("_entries", "resolve_gateway_clarify"),
    "questions in messaging chats must be answered there",
)
SUDO = Part(
    ("tools.terminal_tool",),
    ("_get_sudo_password_callback", "set_sudo_password_callback"),
    "messaging chats cannot ask for the sudo password",
)
SUDO_CACHE = Part(
    ("tools.terminal_tool_sudo", "tools.terminal_tool"),
    ("_get_cached_sudo_password", "_set_cached_sudo_password"),
    "a wrong sudo password is kept for the rest of the session",
)
GATEWAY_CLIENT = Part(("hermes_cli.gateway_agent",), ("GatewayAgent",))
MCP = Part(("tools.connectors.live",), ("_open",), "MCP setup must be answered on the computer")
# `hermes serve` has events up to 0.21.1 and requests after. From 0.22.3 the gateway has requests too.
SERVE = Part(("tui_gateway.server",), ("_sessions",))
SERVE_EVENTS = Part(SERVE.modules, ("_pending_prompt_payloads", "_pending", "_answers", "_prompt_lock"))
SERVE_REQUESTS = Part(
    ("tui_gateway.server_requests", "gateway.session_server_requests", "gateway.session_sudo_prompt"),
    ("_open", "_lock"),
    "passwords, secrets and questions outside the terminal must be answered on the computer",
)

# Losses that the plugin can notice only while a prompt is open.
noticed_losses: set[str] = set()

TERMINAL_PROMPTS = ("approval", "sudo", "secret", "clarify")
# The terminal's methods that wait for those prompts.
TERMINAL_FUNCTIONS = ("_approval_callback", "_sudo_password_callback", "_clarify_callback")
# The pattern of an MCP server's question or an untrusted MCP tool. Hermes never remembers an approval of these.
ONE_CALL_PATTERN = "mcp_elicitation"
# Functions whose arguments are those of a command as it will run, after every other plugin.
COMMAND_FUNCTIONS = ("check_all_command_guards", "check_execute_code_guard", "terminal_tool")
# The tools that run a command or a script, each with the argument that holds its text.
COMMAND_TOOLS = {"terminal": "command", "execute_code": "code"}
# Tools that type into a process in the background.
TYPING_TOOLS = ("process", "process_manage")
# A prompt that starts with one of these adds nothing to the tool's name and arguments.
STOCK_PROMPTS = ("<", "MCP tool '")
# A prompt that starts with one of these is about a whole script.
SCRIPT_LABELS = ("execute_code <<", "<execute_code>")
# Functions that wait for an answer under `hermes serve` or in a chat. Their arguments describe the prompt.
WAITING_FUNCTIONS = ("_block", "send", "_ask", "wait_for_response")
# Tools whose secret is not written to .env.
ONE_OFF_SECRETS = ("request_secure_input",)
# Platforms with nobody to ask.
UNATTENDED = ("api_server", "cron", "kanban", "msgraph_webhook", "webhook")
MOUNTING_DOCKER = "docker with folders of this computer"
CHATS = {"bot_room": "Room", "cli": "Terminal", "tui": "Terminal", "local": "Terminal", "gui": "Desktop"}


def module(name: str) -> Any:
    """Return a loaded module of Hermes, or None. Some builds keep all of them in one package."""
    return sys.modules.get("hermes_agent." + name) or sys.modules.get(name)


def invoke(name: str, function: str, *args: Any, **kwargs: Any) -> Any:
    """Call a function of Hermes. Return None if this version lacks it, or has not loaded its module."""
    found = getattr(module(name), function, None)
    return found(*args, **kwargs) if found else None


def release() -> str:
    """Return the version of Hermes."""
    return str(getattr(module("hermes_cli"), "__version__", ""))


def approval_covers_pattern() -> bool:
    """Report whether one approval by the reviewer allows every similar command for the session."""
    return release().startswith("0.18.")


def terminal(ctx: Any) -> Any:
    """Return the interactive terminal of this process, or None."""
    return getattr(getattr(ctx, "_manager", None), "_cli_ref", None)


def mirrors_terminal(ctx: Any) -> bool:
    """Report whether this process has a terminal whose prompts the plugin can read."""
    return all(hasattr(terminal(ctx), f"_{name}_state") for name in TERMINAL_PROMPTS)


def isolated(ctx: Any) -> bool:
    """Report whether Hermes runs plugins in a process of their own, which has no prompt and cannot run a tool."""
    return type(ctx).__name__ == "RemotePluginContext"


def faults(ctx: Any) -> list[str]:
    """Return a sentence for each part that this Hermes has in an unknown shape."""
    if isolated(ctx):
        return ["This Hermes keeps plugins away from its prompts: set plugins.isolation to in_process, and restart it."]
    parts = (APPROVALS, GRANTS, PROMPTS, REVIEWER, CHAT_QUESTIONS, SUDO, SUDO_CACHE, MCP, *TOOL_CHECKS.values())
    losses = [p.loss for p in parts if p.broken()]
    losses += sorted(noticed_losses)
    if SERVE_REQUESTS.broken() or (SERVE.find() and not SERVE_EVENTS.find() and not SERVE_REQUESTS.find()):
        losses.append(SERVE_REQUESTS.loss)
    if terminal(ctx) and not mirrors_terminal(ctx):
        losses.append("prompts in the terminal must be answered there")
    return [f"This Hermes differs from those that Assent knows, so {loss}." for loss in losses]


def parse_yaml(text: str) -> Any:
    """Parse YAML with the library that Hermes has loaded."""
    return invoke("hermes_yaml", "safe_load", text) or invoke("yaml", "safe_load", text)


def persons_words(message: Any) -> str:
    """Return what a person wrote in the message that begins a turn. Some turns begin with a report of Hermes's."""
    if isinstance(message, list):
        message = " ".join(part.get("text", "") for part in message if isinstance(part, dict))
    text = str(message or "")
    if text.startswith("[Discussion: "):
        return str(["", *re.findall(r"^  User \(user\): (.*)", text, re.MULTILINE)][-1])
    return "" if re.match(r"\[(ASYNC|IMPORTANT|SYSTEM|System)\b", text) else text


def dispatched(thread: int) -> Json | None:
    """Return the arguments that a call's tool will get. From 0.22 Hermes may ask before the tool has begun."""
    ruling = stack.variable(thread, ("_resolve_block_from_details",), "details")
    call = stack.variable(thread, ("_dispatch_authorized_once",), "ref")
    return getattr(ruling, "modified_args", None) or getattr(call, "args", None)


def held_call(thread: int) -> tuple[str, Json, str] | None:
    """Return the tool, arguments and task of a call that another plugin holds up. Up to 0.19 it has not yet begun."""
    tool, args, task = (
        stack.variable(thread, ("resolve_pre_tool_block",), n) for n in ("tool_name", "args", "task_id")
    )
    return (tool, args or {}, task or "") if tool else None


def interrupted(thread: int) -> bool:
    """Report whether the turn on a thread has been told to stop."""
    return thread in getattr(module("tools.interrupt"), "_interrupted_threads", ())


# The functions below depend on the profile and the session, so they must run in the context of a tool call.


def home() -> str:
    """Return the profile's folder."""
    return str(invoke("hermes_constants", "get_hermes_home") or "")


def session(name: str) -> str:
    """Return one of the session's HERMES_ variables."""
    name = "HERMES_" + name
    return str(invoke("gateway.session_context", "get_session_env", name, "") or os.environ.get(name, ""))


def approval_setting(function: str, *args: Any, **kwargs: Any) -> Any:
    """Call one of the functions that read the session's approval settings or fire its hooks."""
    name = "tools.approval_context" if module("tools.approval_context") else "tools.approval"
    return invoke(name, function, *args, **kwargs)


def session_key() -> str:
    """Return the key of the session's approvals and working directory."""
    return str(approval_setting("get_current_session_key", "") or "")


def approval_timeout(in_terminal: bool) -> float:
    """Return how many seconds an approval waits."""
    if release().startswith("0.18.") and not in_terminal:
        return float(approval_setting("_get_approval_config").get("gateway_timeout", 300))
    return float(approval_setting("_get_approval_timeout") or 0)


def smart_policy() -> str:
    """Return the owner's rules for the reviewer."""
    return str((approval_setting("_get_approval_config") or {}).get("smart_policy") or "").strip()


def allowlist() -> set[str]:
    """Return the set that Hermes consults for what Always has allowed. The caller holds its lock."""
    grants = GRANTS.find()
    allowed: set[str] = grants._permanent_set() if hasattr(grants, "_permanent_set") else grants._permanent_approved
    return allowed


def shell(task: str) -> tuple[str, str]:
    """Return the backend, and the directory of a command that names none."""
    tool = "tools.terminal_tool"
    config: Json = invoke(tool, "_get_env_config") or {}
    directory = (
        invoke(tool, "get_session_cwd", session_key() or task)
        or (invoke(tool, "resolve_task_overrides", task) or {}).get("cwd")
        or invoke(tool, "get_session_cwd", task)
        or config.get("cwd")
    )
    backend = str(config.get("env_type") or "unknown")
    # The review treats plain "docker" as a sandbox, whose files are thrown away.
    if backend == "docker" and invoke(tool, "_docker_has_host_access", config):
        backend = MOUNTING_DOCKER
    return backend, str(directory or "")


def preparing_batch() -> bool:
    """Report whether Desktop is checking a command before its batch starts. A second check follows before it runs."""
    return bool(invoke("agent.terminal_approval_batch", "preparing_terminal_approval"))


def pattern_of(command: str) -> str:
    """Return the pattern under which Hermes would flag a command, or nothing."""
    table = PROMPTS.find()
    return str(inspect.unwrap(table.detect_dangerous_command)(command)[1] or "") if table else ""


def try_patterns(command: str) -> None:
    """Match a command against Hermes's patterns, unless its backend or the allowlist exempts it."""
    backend = shell("")[0]
    exempt = invoke("tools.approval", "_should_skip_container_guards", backend)
    if not (exempt or invoke("tools.approval", "_command_matches_permanent_allowlist", command)):
        invoke("tools.approval", "detect_dangerous_command", command)


def machine() -> str:
    """Return the other computer that commands run on, if any."""
    config: Json = invoke("tools.terminal_tool", "_get_env_config") or {}
    return str(config.get("ssh_host") or "") if config.get("env_type") == "ssh" else ""


def follows_cd() -> bool:
    """Report whether the directory from shell() is right after an earlier `cd`."""
    return hasattr(module("tools.terminal_tool"), "get_session_cwd")


def _origin() -> str:
    """Return Hermes's name for where the run began. From 0.22.3 the platform of all its own clients is "local"."""
    policy = invoke("gateway.session_policy", "active_policy")
    return str(getattr(policy, "platform", "") or session("SESSION_PLATFORM") or session("SESSION_SOURCE"))


def chat(ctx: Any) -> str:
    """Return where the run began, in a word."""
    if in_editor():
        return "Editor"
    place = "kanban" if session("KANBAN_TASK") else _origin() or ("cli" if terminal(ctx) or module("cli") else "")
    return CHATS.get(place, place.replace("_", " ").title())


def in_editor() -> bool:
    """Report whether this process is `hermes acp`."""
    return bool(module("acp_adapter.server"))


def in_room() -> bool:
    """Report whether the run is a turn in a group room."""
    return "bot_room" in (_origin(), session("SESSION_SOURCE"))


def turn_starter(ctx: Any) -> Callable[[str], object] | None:
    """Return a function that sends the session a message as its user, or None if the plugin may not do that."""
    if terminal(ctx):
        # While a turn runs, inject_message would interrupt it. This queue waits for its end.
        queue = getattr(terminal(ctx), "_pending_input", None)
        return (lambda text: queue.put(text) or True) if queue else functools.partial(ctx.inject_message)
    if injection_allowed(ctx) and session_key() and not (in_room() or in_editor()):
        return functools.partial(ctx.inject_message, session_key=session_key())
    return None


def injection_allowed(ctx: Any) -> bool | None:
    """Report whether the owner lets the plugin send messages outside the terminal. None means that Hermes cannot."""
    allowed = getattr(ctx, "_gateway_injection_allowed", None)
    return bool(allowed()) if allowed else None


def reports_by_itself() -> bool:
    """Report whether the end of this turn needs no banner: its chat notifies, or it is a job that nobody waits for."""
    platform = session("SESSION_PLATFORM")
    return platform not in ("", "desktop", *CHATS) or any(map(session, ("CRON_SESSION", "KANBAN_TASK")))


def attended_chat() -> bool:
    """Report whether a person in a messaging chat began this run."""
    platform = session("SESSION_PLATFORM")
    return (
        platform not in ("", *UNATTENDED, *CHATS)
        and not any(map(session, ("CRON_SESSION", "SINGLE_QUERY_SESSION", "KANBAN_TASK")))
        and not invoke("tools.skill_provenance", "is_background_review")
    )
