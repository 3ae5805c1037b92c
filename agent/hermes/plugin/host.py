"""What the plugin knows of the host, and the questions that it waits on."""

from __future__ import annotations

import logging
import os
import queue
import threading
import time

from . import hermes
from .link import Link
from .profiles import Profiles
from .wire import KINDS, VERSION, Json, new_ref

# A host that does not answer Hello in this time is taken for hung, until it does.
HUNG_SECONDS = 3.0
# A review may ask a model. Hermes gives its own reviewer as long.
REVIEW_SECONDS = 30.0


class Host:
    """The far end of a link."""

    def __init__(self, link: Link, profiles: Profiles) -> None:
        self.link = link
        self.paired = False
        self._profiles = profiles
        self._faults: list[str] = []
        self._greeted = False
        self._heard = threading.Event()
        self._asked_at = 0.0
        self._reviews: dict[str, queue.SimpleQueue[Json | None]] = {}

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
            {"hello": {"version": VERSION, "source": "hermes", "kinds": KINDS, "faults": self._faults, **about}}
        )
        self._greeted = self.link.up

    def check_faults(self) -> None:
        """Tell the host if the faults have changed. Hermes loads many of its parts late."""
        faults = hermes.faults(self._profiles.ctx)
        if faults != self._faults:
            self._faults = faults
            self.greet()

    def lose(self) -> None:
        """Note that the connection has ended."""
        self._greeted = self.paired = False
        for waiting in list(self._reviews.values()):
            waiting.put(None)

    def hear(self, line: Json) -> None:
        """Take a line that is about no request."""
        if "state" in line:
            self.paired = bool(line["state"].get("paired"))
            self._heard.set()
        elif "revoke" in line:
            self._profiles.revoke(line["revoke"]["profile"], line["revoke"]["entry"])
        elif waiting := self._reviews.get(line.get("ref", "")):
            waiting.put(line)

    def responds(self) -> bool:
        """Report whether the host is running. A hung one costs one wait, and no more after."""
        if not self._greeted:
            return False
        if self._heard.is_set():
            self.greet()
        heard = self._heard.wait(max(0.0, self._asked_at + HUNG_SECONDS - time.monotonic()))
        if not heard:
            logging.getLogger(__name__).warning("Assent's host does not respond, so Hermes goes on without it")
        return heard

    def review(self, ask: Json) -> str | None:
        """Return the host's verdict on a command, or None if the host is down or hung.

        A host that has just responded, and then is late, may have been about to refuse. So a person is asked.
        """
        if not self.responds():
            return None
        ref = new_ref()
        waiting = self._reviews[ref] = queue.SimpleQueue()
        try:
            self.send({"ref": ref, "review": ask})
            line = waiting.get(timeout=REVIEW_SECONDS)
        except queue.Empty:
            return "escalate"
        finally:
            del self._reviews[ref]
        return None if line is None else str(line.get("verdict", {}).get("verdict", "escalate"))
