"""Refuses tool calls that administer Assent or touch its files.

It stops mistakes and easy tricks, and leaves alone whatever only mentions Assent. An agent set
on harm under the same account can get past it: only a sandboxed backend stops that.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from . import hermes, processes, shellwords
from .call import Call

ADMIN = ("setup", "connect", "disconnect", "run", "relay", "pair", "reset", "phone", "service", "uninstall")
# These only show something, unless they are given more than a profile.
ADMIN_WITH_ARGUMENT = ("devices", "mode")
HARMLESS_OPTIONS = {"-h", "--help", "-v", "--version"}
SERVICE_MANAGERS = ("systemctl", "launchctl")
SERVICE_QUERIES = {"status", "show", "cat", "is-active", "is-enabled", "list", "print"}
INTERPRETERS = ("python", "node", "ruby", "perl", "deno", "bun")

# The argument of each tool that holds a shell script.
SCRIPTS = {"terminal": "command", "process": "data", "process_manage": "data"}
PATH_ARGUMENTS = ("path", "file_path", "workdir")

RUNS = "BLOCKED: this would administer Assent, which only its owner may do. Tell the user what you need."
TOUCHES = "BLOCKED: this would touch Assent's own files, which only its owner may do. Tell the user what you need."

_UNQUOTE = str.maketrans("", "", "'\"\\[]")
_PATCHED = re.compile(r"^\*\*\* ?(?:\w+ File|Move to): *(.+?)(?: -> (.+?))?\s*$", re.MULTILINE)
_STRING = re.compile(r"""(?=["']([^"'\n]{1,1024})["'])""")
_RUNNER = r"(?:system|popen|run|call|output|exec\w{0,12}|spawn\w{0,12}|terminal)\("
# What such a call is given: a line for a shell, or a list of words. What `execute` is given is SQL.
_CODE_COMMAND = re.compile(
    "(?!execute)"
    + _RUNNER
    + r"""\s{0,80}(?:command=)?(?:f?"([^"\n]{1,1024})"|f?'([^'\n]{1,1024})'|\[([^][]{1,1024})])""",
    re.IGNORECASE,
)
_CODE_RUNS = re.compile(
    _RUNNER + r"""\W{0,8}(?:command=\W{1,2})?(?:[\w./~-]{0,200}/)?assent\W{1,8}"""
    rf"""(?:{"|".join(ADMIN)}|devices\W+remove|mode\W+(?:off|smart|manual))\b""",
    re.IGNORECASE,
)
# What stands between the parts of a path in code: Path.home() / ".config" / "assent".
_JOINT = re.compile(r"""["']\)? ?[/,] ?["']""")
_PROFILE = re.compile(r"(?:--profile[= ]\S+)?")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
_DEFAULT = re.compile(r"\$\{(\w+):?[-=]([^{}]*)\}")
_SERVICE = re.compile(r"(?:.*[./])?assent(?:\.service|\.plist|\.host)?", re.IGNORECASE)
_PLUGIN = re.compile(r"(?:profiles/[^/]+/)?plugins/assent/")
_BEFORE_PATH = re.compile(r"^(?:>[>&|]?\s*|[\w-]+[=:])")


class Guard:
    """It knows the state folder, and the plugin's own in every profile."""

    def __init__(self, state: str, installed: Path) -> None:
        self._state = state
        self._states = _spellings(state)
        home = installed.parents[1]
        self._hermes = _spellings(str(home.parents[1] if home.parent.name == "profiles" else home))
        self._hints = ("assent", os.path.basename(state).lower())

    def check(self, call: Call) -> str:
        """Return why a call is refused, or nothing."""
        paths = [call.args.get(name) for name in PATH_ARGUMENTS]
        if call.tool == "patch":
            paths += [path for found in _PATCHED.findall(str(call.args.get("patch", ""))) for path in found]
        paths = [path for path in paths if path and isinstance(path, str)]
        text = call.args.get("code" if call.tool == "execute_code" else SCRIPTS.get(call.tool, ""))
        text = text if isinstance(text, str) and self._mentions(text) else ""
        if not paths and not text:
            return ""
        directory = hermes.shell(call.task)[1] if text or not all(map(os.path.isabs, map(str, paths))) else ""
        if any(self._protects(os.path.realpath(self._locate(str(path), directory))) for path in paths):
            return TOUCHES
        directory = self._locate(str(call.args.get("workdir") or "."), directory)
        return self._check_code(text, directory) if call.tool == "execute_code" else self._check_script(text, directory)

    def _mentions(self, text: str) -> bool:
        plain = text.translate(_UNQUOTE).lower()
        return any(hint in plain for hint in self._hints)

    def _check_script(self, script: str, directory: str) -> str:
        hunt = processes.Hunt()
        for words, given in shellwords.commands(script):
            bare = shellwords.unwrap(words)
            name = shellwords.program(bare)
            if _administers(name, bare[1:]) or hunt.ends_assent(name, bare[1:]):
                return RUNS
            if name.startswith(INTERPRETERS) and (refusal := self._check_code("\n".join([*bare, given]), directory)):
                return refusal
            if any(self._names(path, directory) for path in _paths(words, bare)):
                return TOUCHES
            if name in ("cd", "pushd"):
                directory = self._locate(bare[-1] if bare[1:] else "~", directory)
        return ""

    def _check_code(self, code: str, directory: str) -> str:
        lines = (
            double + single + words.replace(",", " ").replace("\n", " ")
            for double, single, words in _CODE_COMMAND.findall(code)
        )
        # One word alone is a program whose arguments follow.
        script = "\n".join(line for line in lines if " " in line)
        if _CODE_RUNS.search(code) or (self._mentions(script) and self._check_script(script, directory) == RUNS):
            return RUNS
        paths = [text for text in _STRING.findall(code + "\n" + _JOINT.sub("/", code)) if "/" in text]
        # Code gets the home folder from a function, and joins the rest to it.
        return TOUCHES if any(self._names(path, directory) or self._names("~/" + path, "") for path in paths) else ""

    def _names(self, word: str, directory: str) -> bool:
        return self._mentions(word) and self._protects(self._locate(word, directory))

    def _locate(self, path: str, directory: str) -> str:
        path = _VARIABLE.sub(lambda found: self._variable(found[1] or found[2]) or found[0], path)
        path = _DEFAULT.sub(lambda found: self._variable(found[1]) or found[2], path)
        # A shell drops NUL, and the functions on paths refuse it.
        return os.path.normpath(os.path.join(directory, os.path.expanduser(path.replace("\0", ""))))

    def _variable(self, name: str) -> str:
        return self._state if name == "ASSENT_HOME" else os.environ.get(name, "")

    def _protects(self, path: str) -> bool:
        # A star also matches nothing.
        path = path.lower().replace("*", "") + os.sep
        plugin = any(path.startswith(home) and _PLUGIN.match(path, len(home)) for home in self._hermes)
        return plugin or path.startswith(self._states)


def _spellings(folder: str) -> tuple[str, ...]:
    """Return how paths inside a folder begin. Some file systems ignore case."""
    return tuple(path.lower() + os.sep for path in (os.path.abspath(folder), os.path.realpath(folder)))


def _paths(words: list[str], bare: list[str]) -> list[str]:
    """Return the words of a command that may name a file. ASSENT_HOME only says which host to ask."""
    named = words[: len(words) - len(bare)] + ([] if shellwords.program(bare) in shellwords.PRINTERS else bare[1:])
    named += [word for word in bare if word.startswith(">")]
    paths = [_BEFORE_PATH.sub("", word) for word in named if not word.startswith("ASSENT_HOME=")]
    # A container's mount is written FROM:TO.
    return [path.partition(":/")[0] for path in paths]


def _administers(name: str, arguments: list[str]) -> bool:
    # A number is the first half of a redirection such as 2>&1.
    words = [word.lower() for word in arguments if word and word[0] != ">" and not word.isdigit()]
    plain = [word for word in words if word[0] != "-"]
    if name == "assent":
        return _is_admin_command([word for word in words if word != "--json"])
    if name in SERVICE_MANAGERS:
        return not SERVICE_QUERIES.intersection(plain) and any(map(_SERVICE.fullmatch, plain))
    return (
        name == "hermes"
        and {"plugins", "assent"}.issubset(plain)
        and bool({"disable", "remove", "rm", "uninstall"}.intersection(plain))
    )


def _is_admin_command(words: list[str]) -> bool:
    options = {word for word in words if word[0] == "-"}
    if options and options <= HARMLESS_OPTIONS:
        return False
    # With no command it runs setup, and after an option any word may be the command.
    if not words or words[0] in options:
        return True
    return words[0] in ADMIN or (words[0] in ADMIN_WITH_ARGUMENT and not _PROFILE.fullmatch(" ".join(words[1:])))
