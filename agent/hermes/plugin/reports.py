"""Gets each report into the record: through the host, or else through the spool that the host reads later."""

from __future__ import annotations

import atexit
import contextlib
import queue
import threading

from . import credentials
from .host import Awaited, Host
from .link import contained
from .standby import Standby
from .wire import Json, new_ref

# Past this many waiting reports, a new one is dropped.
WAITING_REPORTS = 2000
# How long Hermes's exit waits for the last reports.
EXIT_SECONDS = 3.0


class Reports:
    """Delivers reports in the background. A report that reaches both the host and the spool is recorded once."""

    def __init__(self, host: Host, state: str) -> None:
        # Reports have their own standby process, so that a slow disk delays no check.
        self._host, self._standby = host, Standby(state)
        self._waiting: queue.Queue[tuple[Awaited, Json] | None] = queue.Queue(WAITING_REPORTS)
        self._thread = threading.Thread(target=self._deliver, name="assent-reports", daemon=True)

    def start(self) -> None:
        """Begin to deliver."""
        self._thread.start()
        atexit.register(self.stop)

    def stop(self) -> None:
        """Deliver what still waits, and end."""
        atexit.unregister(self.stop)
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait(None)
        self._thread.join(EXIT_SECONDS)

    def add(self, ask: Json, event: str, detail: str) -> None:
        """Report a call that ran, or was refused, with nobody asked."""
        self.send(
            {
                "ref": new_ref(),
                "report": {**ask, "credentials": credentials.within(ask), "event": event, "detail": detail},
            }
        )

    def send(self, line: Json, report: Json | None = None) -> None:
        """Send a line that the host confirms once it is recorded. Without a confirmation, the report is spooled."""
        awaited = self._host.submit(line)
        try:
            self._waiting.put_nowait((awaited, {"ref": line["ref"], "report": report or line["report"]}))
        except queue.Full:
            self._host.forget(awaited)

    def _deliver(self) -> None:
        while item := self._waiting.get():
            with contained("to record a call"):
                if self._host.reply(item[0]) is None:
                    self._standby.ask(item[1])
                else:
                    self._standby.stop()
        self._standby.stop()
