"""Whether a script ends Assent's process: by its name, or by a number that it looks up."""

from __future__ import annotations

import re
from itertools import pairwise

KILLERS = ("pkill", "killall")
FINDERS = ("pgrep", "pidof", "ps", "lsof", "systemctl")
# They pick lines from what a finder lists.
FILTERS = ("grep", "egrep", "rg", "awk", "sed")

# The program itself, and no folder or other program that has the word in its name.
_PROGRAM = re.compile(r"(?:.*\|)?(?:\W*|\S*bin/)assent(?:\.service|\.exe)?(?:[ |].*|/[ {].*|\W*)", re.DOTALL)
_OWNER_OPTIONS = ("-u", "-U", "-g", "-G", "--user")
_KNOWN_TARGET = re.compile(r"\d+|%.*|\$[!$]")


class Hunt:
    """It is shown the commands of one script in turn. The number may be looked up before `kill` or inside it."""

    def __init__(self) -> None:
        self._listing = self._found = self._kills = False

    def ends_assent(self, name: str, arguments: list[str]) -> bool:
        """Report whether the script so far would end Assent."""
        if name in KILLERS:
            return _names_assent(arguments)
        self._listing = name in FINDERS or (self._listing and name in ("", *FILTERS))
        self._found = self._found or (self._listing and "-v" not in arguments and _names_assent(arguments))
        self._kills = self._kills or (name == "kill" and _takes_a_result(arguments))
        return self._found and self._kills


def _names_assent(arguments: list[str]) -> bool:
    patterns = (word for before, word in pairwise(["", *arguments]) if before not in _OWNER_OPTIONS)
    return any(_PROGRAM.fullmatch(word[:256].lower().replace("[", "").replace("]", "")) for word in patterns)


def _takes_a_result(arguments: list[str]) -> bool:
    """Report whether kill signals a process whose number the script does not spell out."""
    targets = [word for before, word in pairwise(["", *arguments]) if before != "-s" and word[:1] not in "->"]
    return "-0" not in arguments and not (targets and all(map(_KNOWN_TARGET.fullmatch, targets)))
