"""The state of the host as the plugin knows it, and the replies that the plugin waits for."""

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

# A host that does not answer a Hello in this time counts as hung until it answers.
HUNG_SECONDS = 3.0
# If a reply takes this long, the plugin sends a Hello to find out whether the host still runs.
PROBE_SECONDS = 0.25
# If that Hello goes unanswered for this long, the standby is asked instead.
STANDBY_SECONDS = 1.0
# A review may ask a model. Hermes gives its own reviewer the same time.
REPLY_SECONDS = 30.0
# The kinds of line that are the host's final reply to a ref.
REPLIES = {"checked", "noted", "ended", "error"}


class Awaited(NamedTuple):
    """A line that has been sent, and the queue for its reply. None in the queue means that no reply will come."""

    ref: str
    replies: queue.SimpleQueue[Json | None]


class Host:
    """Sends lines to the host, waits for its replies, and turns to the standby when it is away."""

    def __init__(self, link: Link, profiles: Profiles, state: str) -> None:
        self.link = link
        self._standby = Standby(state)
        self.paired = False
        self._profiles = profiles
        self._faults: list[str] = []
        # The faults that the host was last told, which include the standby's.
        self._reported_faults: list[str] = []
        self._greeted = False
        self._hello_answered = threading.Event()
        self._hello_sent_at = 0.0
        self._awaited: dict[str, queue.SimpleQueue[Json | None]] = {}

    @property
    def faulty(self) -> bool:
        """Whether this Hermes lacks something that the plugin uses."""
        return bool(self._faults)

    def send(self, line: Json) -> None:
        """Queue a line. Before the Hello of a connection has been sent, the line is dropped."""
        if self._greeted:
            self.link.send(line)

    def greet(self) -> None:
        """Say Hello, which the host answers with its state."""
        self._hello_sent_at = time.monotonic()
        self._hello_answered.clear()
        protocol = {"version": VERSION, "source": "hermes", "kinds": KINDS}
        about = {"release": hermes.release(), "pid": os.getpid(), "profile": self._profiles.own}
        self.link.send({"hello": {**protocol, **about, "faults": self._reported_faults}})
        self._greeted = self.link.up

    def check_faults(self) -> None:
        """Tell the host if the faults have changed. Hermes loads many of its parts late."""
        self._faults = hermes.faults(self._profiles.ctx)
        faults = self._faults + ([self._standby.fault] if self._standby.fault else [])
        if faults != self._reported_faults:
            self._reported_faults = faults
            self.greet()

    def on_disconnect(self) -> None:
        """Note that the connection has ended."""
        self._greeted = self.paired = False
        for waiting in list(self._awaited.values()):
            waiting.put(None)

    def receive(self, line: Json) -> None:
        """Handle a line from the host that is not about an open request."""
        if "state" in line:
            self.paired = bool(line["state"].get("paired"))
            self._hello_answered.set()
        elif "revoke" in line:
            self._profiles.revoke(line["revoke"]["profile"], line["revoke"]["entry"])
        elif REPLIES.intersection(line) and (waiting := self._awaited.get(line.get("ref", ""))):
            waiting.put(line)

    def responds(self, within: float = HUNG_SECONDS) -> bool:
        """Report whether the host is running. Only the first caller waits for a hung host."""
        if not self._greeted:
            return False
        if self._hello_answered.is_set():
            self.greet()
        heard = self._hello_answered.wait(max(0.0, self._hello_sent_at + within - time.monotonic()))
        if not heard:
            logging.getLogger(__name__).warning("Assent's host does not respond, so Hermes goes on without it")
        return heard

    def check(self, call: Json) -> Json | None:
        """Return what the host, or else the standby, says is to happen to a tool call. None means neither answered."""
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
        late = not self._hello_answered.is_set() and time.monotonic() - self._hello_sent_at > STANDBY_SECONDS
        # A suspended host must still learn that a request has ended, but checks are not left to pile up for it.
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
                    return awaited.replies.get(timeout=PROBE_SECONDS if self._hello_answered.is_set() else 0)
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
