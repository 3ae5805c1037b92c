"""The profiles that this copy of the plugin serves: their names, titles and grants."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import os
from pathlib import Path
from typing import Any, NamedTuple

from . import hermes, settings


class _Profile(NamedTuple):
    # Hermes keeps one allowlist for the process's own profile and one for a profile that a session
    # names, even if both are the same profile. The first context and the latest between them reach both lists.
    contexts: list[contextvars.Context]
    # The sessions that have asked for an approval, and so may hold a grant.
    sessions: set[str]


@functools.lru_cache(maxsize=64)
def _title(path: str, _modified: int, _size: int) -> str:
    """Return the title in a profile.yaml. Every check needs it, so each version of the file is parsed once."""
    about = hermes.parse_yaml(Path(path).read_text(encoding="utf-8"))
    return str(about.get("ui_meta", {}).get("hermes-bots", {}).get("title") or about.get("display_name") or "")


class Profiles:
    """Hermes tells profiles apart by context, so a context is kept for each profile."""

    def __init__(self, ctx: Any) -> None:
        self.ctx = ctx
        self._known: dict[str, _Profile] = {}
        self._name_by_home: dict[str, str] = {}
        self.own = self.current()
        self.note()

    def current(self) -> str:
        """Return the name of the profile in whose context this runs."""
        # Every check needs the name, and Hermes resolves several paths each time that it is asked for it.
        home = hermes.home()
        if home not in self._name_by_home:
            name = str(self.ctx.profile_name)
            # "custom" is Hermes's name for a home outside ~/.hermes.
            self._name_by_home[home] = "default" if name == "custom" else name
        return self._name_by_home[home]

    def note(self, session: str | None = None) -> None:
        """Remember the current profile, and one of its sessions."""
        context = contextvars.copy_context()
        profile = self._known.setdefault(self.current(), _Profile([context], set()))
        profile.contexts[1:] = [context]
        if session is not None:
            profile.sessions.add(session)

    def title(self) -> str:
        """Return what the current profile's bot is called."""
        # A profile.yaml that is absent, broken or of another shape only costs the title.
        with contextlib.suppress(Exception):
            path = os.path.join(hermes.home(), "profile.yaml")
            about = os.stat(path)
            if title := _title(path, about.st_mtime_ns, about.st_size):
                return title
        name = self.current()
        return "Hermes" if name == "default" else name

    def follow_allowlist(self) -> None:
        """Revoke the entries that have been removed from the current profile's config.yaml. This needs no host."""
        for entry in settings.unlisted():
            self.note()
            self.revoke(self.current(), entry)

    def revoke(self, name: str, entry: str) -> None:
        """Forget an allowlist entry. Hermes caches the list, and Always also grants it to the session."""
        profile, grants = self._known.get(name), hermes.GRANTS.find()
        if not profile or not grants:
            return
        aliases = hermes.invoke("tools.approval", "_approval_key_aliases", entry) or {entry}
        with grants._lock:
            for context in list(profile.contexts):
                context.copy().run(settings.forget, entry)
            for key, granted in grants._session_approved.items():
                # Newer versions pair the session with its profile.
                if profile.sessions.intersection(key if isinstance(key, tuple) else (key,)):
                    granted.difference_update(aliases)
