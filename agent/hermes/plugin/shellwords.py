"""A rough reading of a shell script as simple commands: enough to tell a program from its data."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator
from itertools import pairwise

from .launchers import launched

# They run the script that follows -c, or their input.
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish", "su", "script", "at", "batch")
# Their arguments are text, and no files.
PRINTERS = ("echo", "printf")
# What runs the rest of its line, with those of its options that take the next word.
WRAPPERS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("if", "then", "else", "elif", "while", "until", "do", "!", "{", "command", "exec", "time"), ()),
    **dict.fromkeys(("nohup", "setsid", "nice", "stdbuf", "unbuffer", "caffeinate", "busybox", "coproc"), ()),
    **dict.fromkeys(("sudo", "doas", "env"), ("-u", "-g", "-C", "--user")),
    **dict.fromkeys(("npx", "bunx", "npm exec", "pnpm dlx", "yarn dlx"), ("-p", "--package")),
    "timeout": ("-s", "--signal"),
    "xargs": ("-I",),
}
# Scripts within scripts are followed this far.
MAX_DEPTH = 5

_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
      | (?P<array>\w+=\([^()`]*\))
      | (?P<heredoc>(?<!<)<<-?[ \t]*['"\\]?(?P<end>\w+)['"]?)
      | (?P<stop>[;&|()`\n])
      | (?P<word>(?:(?:>[>&|]?|<<<)[ \t]*)?(?:[^\s;&|()`<>'"\\]+|\\.|'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*")+)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED = re.compile(r"""\\\n|\\(.)|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)\"""", re.DOTALL)
_SUBSTITUTION = re.compile(r"(?<!\\)(?:\$\(([^()]*)\)|`([^`]*)`)")
_ASSIGNMENT = re.compile(r"\w+=")
_SCRIPT_OPTION = re.compile(r"-[a-z]*c[a-z]*|--command")
_INPUT_OPTION = re.compile(r"-[a-z]*s[a-z]*|--rcfile|--init-file")
_FIND_RUNS = ("-exec", "-execdir")
_LOOKUP = re.compile(r"(?:\$\(|`)(?:which|command -v|type -p) ([\w-]+)[)`]")


def program(words: list[str]) -> str:
    """Return the name of a command's program."""
    return os.path.basename(words[0]).lower().partition("@")[0].removesuffix(".exe") if words else ""


def unwrap(words: list[str]) -> list[str]:
    """Drop assignments, and wrappers such as sudo, from the start of a command."""
    at, wrapper = 0, ""
    while at < len(words):
        word, pair = words[at], " ".join(words[at : at + 2])
        if pair == "command -v":
            return []
        if pair in WRAPPERS:
            at, wrapper = at + 1, pair
        elif program([word]) in WRAPPERS:
            wrapper = program([word])
        elif word in WRAPPERS.get(wrapper, ()):
            at += 1
        elif not _ASSIGNMENT.match(word) and not (wrapper and word[:1] in "-0123456789"):
            break
        at += 1
    return words[at:]


def commands(script: str, given: str = "", depth: int = 0) -> Iterator[tuple[list[str], str]]:
    """Yield the words of each command with the input that the script spells out for it, if any.

    That includes the commands given to a shell or a launcher. A file that output is redirected to
    is a word that begins with ">".
    """
    for words, text, substituted in _split(_LOOKUP.sub(r"\1", script), given):
        yield words, text
        if depth < MAX_DEPTH:
            for inner, passed in [*((inner, "") for inner in substituted), *_started(unwrap(words), text)]:
                yield from commands(inner, passed, depth + 1) if inner else ()


def _started(bare: list[str], given: str) -> list[tuple[str, str]]:
    """Return the scripts that a command runs, each with its input."""
    name = program(bare)
    if name in SHELLS or (name == "runuser" and "-c" in bare):
        scripts = [(text, given) for option, text in pairwise(bare) if _SCRIPT_OPTION.fullmatch(option)]
        return scripts if scripts or _runs_a_file(bare[1:]) else [(given, "")]
    if name == "eval":
        return [(" ".join(bare[1:]), given)]
    if name == "find":
        start = next((at + 1 for at, word in enumerate(bare) if word in _FIND_RUNS), len(bare))
        return [(shlex.join(bare[start:]), "")]
    script = launched(name, bare[1:])
    if script is None:
        return []
    # With no command they start a shell, except tmux, whose sessions do not get its input.
    return [(script, given) if script or name == "tmux" else (given, "")]


def _runs_a_file(arguments: list[str]) -> bool:
    """Report whether a shell is given a script file, whose input is then only data."""
    files = [word for word in arguments if word.endswith(".sh") and not word.startswith(">")]
    return bool(files) and not any(map(_INPUT_OPTION.fullmatch, arguments))


def _split(script: str, given: str) -> Iterator[tuple[list[str], str, list[str]]]:
    words: list[str] = []
    inner: list[str] = []
    # Commands of this line whose heredocs begin on the next.
    waiting: list[tuple[list[str], str]] = []
    script, at, brackets = script + "\n", 0, 0
    while token := _TOKEN.search(script, at):
        at = token.end()
        if word := token["word"]:
            plain = _QUOTED.sub(lambda m: "".join(m.groups("")), word)
            inner += _substitutions(word)
            if word.startswith("<<<"):
                given = plain.lstrip("< \t")
            else:
                words.append(plain)
        elif token["heredoc"]:
            waiting.append((words, token["end"]))
        elif token["stop"]:
            brackets += {"(": 1, ")": -1}.get(token["stop"], 0)
            # A bracket that closes nothing ends a pattern of `case`.
            yield words if brackets >= 0 else [], given, inner
            last, words, inner, brackets = words, [], [], max(brackets, 0)
            given = _printed(last) if token["stop"] == "|" else ""
            if token["stop"] == "|" and last == ["cat"] and waiting:
                waiting[-1] = words, waiting[-1][1]
            while token["stop"] == "\n" and waiting:
                reader, name = waiting.pop(0)
                end = re.compile(rf"^\t*{name}$", re.MULTILINE).search(script, at)
                yield reader, script[at : end.start() if end else None], []
                at = end.end() if end else len(script)


def _printed(words: list[str]) -> str:
    """Return what echo or printf prints, roughly."""
    if program(words) not in PRINTERS:
        return ""
    return " ".join(word for word in words[1:] if not word.startswith(("-", "%"))).replace("\\n", "\n")


def _substitutions(word: str) -> list[str]:
    """Return the commands inside a word's double quotes."""
    return ["".join(found) for quoted in _QUOTED.finditer(word) for found in _SUBSTITUTION.findall(quoted[3] or "")]
