"""Finds the agent's own credentials in a request, so that the host can mask them whatever program they are given to.

Only a value that the request already holds is named. The others never leave this process.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from .wire import Json

# A shorter value is too likely to be an ordinary word.
SHORTEST, LONGEST = 12, 4096
# wire.MaxCredentials.
MAX_NAMED = 64
MAX_ENV_FILE = 1 << 20

_CREDENTIAL_NAME = re.compile(
    r"SECRET|TOKEN|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|(?:^|_)(?:KEY|PASS|PWD|PAT|AUTH)(?:_|\d*$)", re.I
)
# A variable with such a name says where a credential is or whose it is, and is no credential itself.
_OTHER_NAME = re.compile(
    r"^(?:OLD)?PWD$|SESSION_KEY$|_(?:FILE|PATH|DIR|SOCK|URL|URI|HOST|NAME|USER|USERNAME|ID|TYPE|MODE)$", re.I
)
_ASSIGNMENT = re.compile(
    r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(.*?))[ \t]*(?:[ \t]#.*)?$""", re.M
)


def known(place: Json) -> frozenset[str]:
    """Return the credentials of the environment, the profile's .env and the project's."""
    values = {value for name, value in os.environ.copy().items() if _is_credential(name, value)}
    for folder in (place.get("agent_home"), place.get("cwd") if place.get("backend") == "local" else ""):
        if folder:
            values.update(_from_file(Path(folder, ".env")))
    return frozenset(values)


def within(line: Json, values: frozenset[str] | None = None) -> list[str]:
    """Return the credentials that occur in a line for the host. Without values, those that known() finds are tried."""
    texts = list(_texts(line))
    candidates = known(line) if values is None else values
    return sorted(value for value in candidates if any(value in text for text in texts))[:MAX_NAMED]


def _is_credential(name: str, value: str) -> bool:
    return SHORTEST <= len(value) <= LONGEST and bool(_CREDENTIAL_NAME.search(name)) and not _OTHER_NAME.search(name)


def _from_file(path: Path) -> frozenset[str]:
    try:
        about = path.stat()
        # Reading a named pipe would block forever.
        return _parsed(path, about.st_mtime_ns, about.st_size) if path.is_file() else frozenset()
    except (OSError, ValueError):
        return frozenset()


@functools.lru_cache(maxsize=32)
def _parsed(path: Path, _modified: int, _size: int) -> frozenset[str]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        assignments = _ASSIGNMENT.findall(file.read(MAX_ENV_FILE))
    pairs = ((name, re.sub(r'\\(["\\])', r"\1", double) + single + bare) for name, double, single, bare in assignments)
    return frozenset(value for name, value in pairs if _is_credential(name, value))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _texts(member)
