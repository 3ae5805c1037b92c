"""Programs that run a command somewhere else: in a session, a container or on another computer."""

from __future__ import annotations

import re
import shlex
from itertools import groupby

_EXEC = "-e -u -w --env --env-file --user --workdir --index"
_GROUP = "-f -p -H --file --project-name --profile --env-file --context --host"
_KUBERNETES = "-n -c --namespace --container --context --kubeconfig"
_ENVIRONMENT = "-n -p --name --with --python --project --package --directory --extra --group --env-file"
# Each launcher with those of its options that take the next word, and how many operands come before the command.
_LAUNCHERS: dict[str, tuple[str, int]] = {
    "ssh": ("-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W", 1),
    "sshpass": ("-p -f", 0),
    "screen": ("-S -c -e -h -p -t -T -r -R -x -ls -list -wipe -Logfile", 0),
    "watch": ("-n --interval", 0),
    "flock": ("-w -E --timeout", 1),
    "runuser": ("-u -g --user", 0),
    "nsenter": ("-t --target", 0),
    "systemd-run": ("-u -p -E --unit --property --setenv --description --on-active --on-calendar", 0),
    "wsl": ("-d -u --distribution --user", 0),
    "tmux": ("-L -S -f", 0),
    **dict.fromkeys(("chroot", "taskset", "chrt", "dtach", "abduco"), ("", 1)),
    **dict.fromkeys(("strace", "ltrace", "ionice", "daemonize"), ("-o -e -p -c -n -u", 0)),
    **dict.fromkeys(("docker exec", "podman exec", "nerdctl exec", "lxc exec", "incus exec"), (_EXEC, 1)),
    **dict.fromkeys(("kubectl exec", "oc exec"), (_KUBERNETES, 1)),
    **dict.fromkeys(("uv run", "poetry run", "pipenv run", "conda run"), (_ENVIRONMENT, 0)),
}
# These have subcommands, and options of their own before them.
_GROUPS = {name.split()[0] for name in _LAUNCHERS if " " in name} | {"docker-compose", "podman-compose"}
# These give their words to a shell as one line.
_JOINERS = ("ssh", "watch")
_TMUX_RUNS = re.compile(r"new(?:w|-s\w*|-w\w*)?|split(?:w|-w\w*)?|respawn\S*|run(?:-shell)?|popup|display-popup")
_TMUX_OPTIONS = "-s -n -t -c -e -x -y -F -l -p -N"
_ENTER = ("enter", "c-m", "c-j", "kpenter")
_TYPED_ENTER = re.compile(r"\\n|\\r|\\015|\^M")


def launched(name: str, arguments: list[str]) -> str | None:
    """Return the script that a launcher is given, which may be empty, or None if name is no launcher."""
    if name in _GROUPS:
        name, arguments = _subcommand(name.removesuffix("-compose"), arguments)
    if name not in _LAUNCHERS:
        return None
    options, operands = _LAUNCHERS[name]
    words = _operands([word for word in arguments if not word.startswith(">")], options)
    for _ in range(operands):
        words = _operands(words[1:], options)
    if name == "tmux":
        return "\n".join(_tmux(list(part)) for apart, part in groupby(words, ";".__eq__) if not apart)
    if name == "screen" and _reattaches(arguments[: len(arguments) - len(words)]):
        return ""
    if name == "screen" and words[:1] == ["stuff"]:
        return _TYPED_ENTER.sub("\n", " ".join(words[1:]).removeprefix("$"))
    return " ".join(words) if name in _JOINERS else _script(words)


def _subcommand(name: str, arguments: list[str]) -> tuple[str, list[str]]:
    words = _operands(arguments, f"{_GROUP} {_KUBERNETES}")
    if words[:1] in (["compose"], ["container"]):
        words = _operands(words[1:], _GROUP)
    return " ".join([name, *words[:1]]), words[1:]


def _operands(words: list[str], options: str) -> list[str]:
    """Drop the options at the start of words. In a run of letters such as -dmS, the last may take a value."""
    valued, at = options.split(), 0
    while at < len(words) and words[at].startswith("-"):
        word = words[at]
        at += 2 if word in valued or (word[1:].isalpha() and "-" + word[-1] in valued) else 1
    return words[at:]


def _reattaches(options: list[str]) -> bool:
    """Report whether screen's options make the next word a session. With -m, -d starts a command."""
    letters = "".join(word[1:] for word in options if word.startswith("-"))
    return bool(letters) and set(letters) <= set("dDrx")


def _tmux(words: list[str]) -> str:
    rest = _operands(words[1:], _TMUX_OPTIONS)
    if words[0] in ("send", "send-keys"):
        return " ".join("\n" if key.lower() in _ENTER else key for key in rest)
    return _script(rest) if _TMUX_RUNS.fullmatch(words[0]) else ""


def _script(words: list[str]) -> str:
    return words[0] if len(words) == 1 else shlex.join(words)
