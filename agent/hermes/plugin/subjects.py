"""What a tool call is about: a command, an edit, a text, or else the tool with its arguments."""

from __future__ import annotations

import contextlib
import importlib
import json
from pathlib import Path
from typing import Any

from . import hermes
from .call import Call
from .wire import Json

# The largest file of which the host makes a diff.
MAX_EDITED = 1 << 20
# How much content of files one request may carry.
MAX_CARRIED = 3 << 20


def to_check(call: Call) -> Json:
    """Return the subject of a call that is about to run. An edit has only its paths, as that is all a verdict needs."""
    args = call.arguments()
    text = call.command() if call.tool in hermes.COMMAND_TOOLS else _typed(call, args)
    if text.strip():
        return _command(call, text)
    edits = _edits(call, args)
    if edits:
        brief = [{k: v for k, v in edit.items() if k not in ("content", "replacements")} for edit in edits]
        return {"subject": "edit", "tool": {"name": call.tool}, "edits": brief}
    return as_tool(call, args)


def to_show(call: Call, shown: str) -> Json:
    """Return the subject of an approval, given the text that Hermes's own prompt shows."""
    args = call.arguments()
    if call.parent:
        return _text(call, "Question of a tool", shown)
    if call.tool in hermes.COMMAND_TOOLS or call.runs_command():
        return _command(call, call.command(shown))
    if typed := _typed(call, args).strip():
        return _command(call, typed)
    edits = _edits(call, args)
    if edits:
        return {"subject": "edit", "tool": {"name": call.tool}, "edits": _with_results(call, edits)}
    if call.tool == "memory" and args.get("action") == "add" and set(args) <= {"action", "target", "content"}:
        return _text(call, "Memory about you" if args.get("target") == "user" else "Memory", str(args.get("content")))
    return as_tool(call, args)


def _typed(call: Call, args: Json) -> str:
    """Return what a call types into a process in the background, which is often a shell."""
    return str(args.get("data") or "") if call.tool in hermes.TYPING_TOOLS else ""


def _command(call: Call, text: str) -> Json:
    return {"tool": {"name": call.tool}, "text": text}


def _text(call: Call, name: str, text: str) -> Json:
    return {"subject": "text", "tool": {"name": call.tool}, "name": name, "text": text}


def as_tool(call: Call, args: Json) -> Json:
    """Return the subject that only names the tool and its arguments."""
    prefix, _, rest = call.tool.partition("__")
    server, _, name = rest.partition("__") if prefix == "mcp" and "__" in rest else ("", "", call.tool)
    return {"subject": "tool", "tool": {"server": server, "name": name, "input": args}}


def _edits(call: Call, args: Json) -> list[Json]:
    """Return the files that a call changes. The list is empty if the call is no edit, or is malformed."""
    path, edits = args.get("path"), list[Json]()
    if call.tool == "write_file" and path and isinstance(args.get("content"), str):
        edits = [{"path": path, "content": args["content"], "overwrite": True}]
    elif call.tool == "patch" and args.get("mode") == "patch":
        operations, _ = _library("patch_parser").parse_v4a_patch(str(args.get("patch") or ""))
        edits = [_operation(operation) for operation in operations]
    elif call.tool == "patch" and path:
        old, new = str(args.get("old_string") or ""), str(args.get("new_string") or "")
        edits = [{"path": path, "replacements": [{"old": old, "new": new, "all": bool(args.get("replace_all"))}]}]
    base = call.within(_base_directory, call.task) if edits else ""
    for edit in edits:
        edit |= {k: _located(str(edit[k]), base) for k in ("path", "move_to") if k in edit}
    return edits


def _library(name: str) -> Any:
    """Return one of Hermes's modules of plain functions, which Hermes itself loads only after it has asked."""
    return importlib.import_module(f"{hermes.module('tools').__name__}.{name}")


def _base_directory(task: str) -> str:
    """Return where a file tool's relative paths start. On another backend it is left unknown, as asking is slow."""
    if hermes.shell(task)[0] != "local":
        return ""
    return str(hermes.invoke("tools.file_tools", "_resolve_path_for_task", ".", task) or "")


def _located(path: str, base: str) -> str:
    return str(Path(base, path)) if base and not path.startswith("~") else path


def _operation(operation: Any) -> Json:
    def side(hunk: Any, prefixes: str) -> str:
        return "\n".join(line.content for line in hunk.lines if line.prefix in prefixes)

    hunks, kind = operation.hunks, operation.operation.value
    forms: dict[str, Json] = {
        "add": {"content": "\n".join(side(hunk, "+") for hunk in hunks), "overwrite": True},
        "update": {"replacements": [{"old": side(hunk, " -"), "new": side(hunk, " +")} for hunk in hunks]},
        "delete": {"delete": True},
        "move": {"move_to": operation.new_path},
    }
    return {"path": operation.file_path, **forms[kind]}


def _with_results(call: Call, edits: list[Json]) -> list[Json]:
    """Add the content that each file has after its replacements, and leave out content that a request cannot carry."""
    paths, room = [edit["path"] for edit in edits], MAX_CARRIED
    local = call.within(hermes.shell, call.task)[0] == "local"
    for edit in edits:
        if local and "replacements" in edit and paths.count(edit["path"]) == 1:
            # Without a result the host shows the replacements alone, and says so.
            with contextlib.suppress(OSError, ValueError):
                edit["content"] = _result(Path(edit["path"]), edit["replacements"])
        size = len(json.dumps(edit.get("content")))
        if size > room:
            edit.pop("content", None)
        else:
            room -= size
    return edits


def _result(path: Path, replacements: list[Json]) -> str:
    """Return a file as Hermes will leave it. Hermes also replaces text that only resembles the given text."""
    if not path.is_file() or path.stat().st_size > MAX_EDITED:
        raise ValueError(path)
    text = before = path.read_bytes().decode()
    for replacement in replacements:
        old, new, every = replacement["old"], replacement["new"], replacement.get("all", False)
        text, _, _, error = _library("fuzzy_match").fuzzy_find_and_replace(text, old, new, every)
        if error:
            raise ValueError(error)
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in before else text
