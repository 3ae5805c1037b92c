"""What the plugin knows of the host, and the questions that it waits on."""

from __future__ import annotations

import contextlib
import logging
import os
import queue
import threading
import time
from typing import NamedTuple

from . import hermes
from .check import unchecked
from .link import Link
from .profiles import Profiles
from .standby import Standby
from .wire import KINDS, VERSION, Json, new_ref

# A host that does not answer Hello in this time is taken for hung, until it does.
HUNG_SECONDS = 3.0
# A reply that takes this long makes the plugin say Hello, and the standby answers if that takes STANDBY_SECONDS.
PROBE_SECONDS, STANDBY_SECONDS = 0.25, 1.0
# A review may ask a model. Hermes gives its own reviewer as long.
REPLY_SECONDS = 30.0
# The last thing that the host says about a ref.
REPLIES = {"checked", "noted", "ended", "error"}


class Awaited(NamedTuple):
    """A line that has been sent, and where its reply will arrive. None there means that none will."""

    ref: str
    replies: queue.SimpleQueue[Json | None]


class Host:
    """The far end of a link."""

    def __init__(self, link: Link, profiles: Profiles, state: str) -> None:
        self.link = link
        self._standby = Standby(state)
        self.paired = False
        self._profiles = profiles
        self._faults: list[str] = []
        # The faults as the host knows them, with that of the standby.
        self._told: list[str] = []
        self._greeted = False
        self._heard = threading.Event()
        self._asked_at = 0.0
        self._awaited: dict[str, queue.SimpleQueue[Json | None]] = {}

    @property
    def faulty(self) -> bool:
        """Whether this Hermes lacks something that the plugin uses."""
        return bool(self._faults)

    def send(self, line: Json) -> None:
        """Queue a line, unless Hello has yet to go first."""
        if self._greeted:
            self.link.send(line)

    def greet(self) -> None:
        """Say Hello, which the host answers with its state."""
        self._asked_at = time.monotonic()
        self._heard.clear()
        about = {"release": hermes.release(), "pid": os.getpid(), "profile": self._profiles.own}
        self.link.send(
            {"hello": {"version": VERSION, "source": "hermes", "kinds": KINDS, "faults": self._told, **about}}
        )
        self._greeted = self.link.up

    def check_faults(self) -> None:
        """Tell the host if the faults have changed. Hermes loads many of its parts late."""
        self._faults = hermes.faults(self._profiles.ctx)
        faults = self._faults + ([self._standby.fault] if self._standby.fault else [])
        if faults != self._told:
            self._told = faults
            self.greet()

    def lose(self) -> None:
        """Note that the connection has ended."""
        self._greeted = self.paired = False
        for waiting in list(self._awaited.values()):
            waiting.put(None)

    def hear(self, line: Json) -> None:
        """Take a line that is about no request."""
        if "state" in line:
            self.paired = bool(line["state"].get("paired"))
            self._heard.set()
        elif "revoke" in line:
            self._profiles.revoke(line["revoke"]["profile"], line["revoke"]["entry"])
        elif REPLIES.intersection(line) and (waiting := self._awaited.get(line.get("ref", ""))):
            waiting.put(line)

    def responds(self, within: float = HUNG_SECONDS) -> bool:
        """Report whether the host is running. A hung one costs one wait, and no more after."""
        if not self._greeted:
            return False
        if self._heard.is_set():
            self.greet()
        heard = self._heard.wait(max(0.0, self._asked_at + within - time.monotonic()))
        if not heard:
            logging.getLogger(__name__).warning("Assent's host does not respond, so Hermes goes on without it")
        return heard

    def check(self, call: Json) -> Json | None:
        """Return what is to happen to a tool call, from the host or else from its standby. None is no verdict."""
        line = {"ref": new_ref(), "check": call}
        reply = self.reply(self.submit(line))
        if reply and "checked" in reply:
            self._standby.stop()
        else:
            reply = self._standby.ask(line)
        if reply and "error" in reply:
            return unchecked(reply["error"].get("message", "It is too large."))
        checked: Json | None = reply and reply.get("checked")
        if checked and checked.get("fault"):
            logging.getLogger(__name__).warning(checked["fault"])
        return checked

    def submit(self, line: Json) -> Awaited:
        """Send a line whose reply is then taken with reply(), or given up with forget()."""
        awaited = Awaited(line["ref"], queue.SimpleQueue())
        self._awaited[awaited.ref] = awaited.replies
        late = not self._heard.is_set() and time.monotonic() - self._asked_at > STANDBY_SECONDS
        # A suspended host needs to hear of a request's end, and need not find every check waiting.
        if self._greeted and not (late and "check" in line):
            self.link.send(line)
        else:
            awaited.replies.put(None)
        return awaited

    def reply(self, awaited: Awaited) -> Json | None:
        """Wait for a reply for as long as the host responds. Return None if it is stopped, suspended or too slow."""
        deadline = time.monotonic() + REPLY_SECONDS
        try:
            while time.monotonic() < deadline:
                with contextlib.suppress(queue.Empty):
                    return awaited.replies.get(timeout=PROBE_SECONDS if self._heard.is_set() else 0)
                if not self.responds(STANDBY_SECONDS):
                    break
            return None
        finally:
            self.forget(awaited)

    def forget(self, awaited: Awaited) -> None:
        """Stop waiting for a reply."""
        self._awaited.pop(awaited.ref, None)

    def stop(self) -> None:
        """Disconnect for good."""
        self.link.stop()
        self._standby.stop()
