"""Runs the copy of Assent in the state folder, which answers checks and stores reports while the host is away."""

from __future__ import annotations

import contextlib
import json
import logging
import os
import socket
import subprocess
import threading
import time
from typing import BinaryIO, NamedTuple

from .wire import MAX_FRAME, Json

# The review gives up after five seconds.
ANSWER_SECONDS = 15.0
# A program that hangs is left alone for this long, so that it does not hold up every call.
RETRY_SECONDS = 60.0
# All that the review needs. The rest of Hermes's environment holds credentials.
VARIABLES = ("HOME", "PATH", "XDG_CONFIG_HOME", "TMPDIR")


class _Running(NamedTuple):
    process: subprocess.Popen[bytes]
    sock: socket.socket
    lines: BinaryIO


class Standby:
    """Starts the program for the first line, and reuses it for later lines. The program ends when its input does."""

    def __init__(self, state: str) -> None:
        self._state = state
        self._program = os.path.join(state, "bin", "assent")
        self._lock = threading.Lock()
        self._running: _Running | None = None
        self._retry_at = 0.0
        # Why the latest line got no answer. It is empty if that line was answered.
        self.fault = ""

    def ask(self, line: Json) -> Json | None:
        """Return the reply to a line, or None if the program gives no reply."""
        encoded = json.dumps(line).encode() + b"\n"
        if len(encoded) > MAX_FRAME:
            return {"error": {"code": "too_large"}}
        with self._lock:
            # A program that was already running may have been ended since, so it gets a second try.
            for _ in range(2 if self._running else 1):
                if time.monotonic() >= self._retry_at and (reply := self._exchange(encoded)):
                    self.fault = ""
                    return reply
            logging.getLogger(__name__).warning(self.fault)
            return None

    def stop(self) -> None:
        """End the program, unless it is in use."""
        if self._running and self._lock.acquire(blocking=False):
            try:
                self._end()
            finally:
                self._lock.release()

    def _exchange(self, encoded: bytes) -> Json | None:
        try:
            running = self._running = self._running or self._start()
            running.sock.sendall(encoded)
            return dict(json.loads(running.lines.readline(MAX_FRAME)))
        except (OSError, ValueError, TypeError) as error:
            if isinstance(error, TimeoutError):
                self._retry_at = time.monotonic() + RETRY_SECONDS
            cause = error.strerror if isinstance(error, OSError) and error.strerror else "it gave no answer"
            self.fault = (
                f"With the host away, {self._program} could not check a tool call ({cause}), so the safety net "
                "and your rules did not apply. The host renews that file when it starts."
            )
            self._end()
            return None

    def _start(self) -> _Running:
        ours, theirs = socket.socketpair()
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.callback(ours.close)
            process = subprocess.Popen(  # noqa: S603 - it is Assent's own program
                [self._program, "hook", "check", "--home", self._state],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={name: os.environ[name] for name in VARIABLES if name in os.environ},
                # Ctrl-C in Hermes's terminal must not reach it.
                start_new_session=True,
            )
            on_failure.pop_all()
        ours.settimeout(ANSWER_SECONDS)
        return _Running(process, ours, ours.makefile("rb"))

    def _end(self) -> None:
        running, self._running = self._running, None
        if running:
            running.lines.close()
            running.sock.close()
            running.process.kill()
            with contextlib.suppress(subprocess.TimeoutExpired):
                running.process.wait(1)
