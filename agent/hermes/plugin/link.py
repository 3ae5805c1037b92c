"""The connection to the host. Only its own threads touch the socket, so no caller ever blocks."""

from __future__ import annotations

import contextlib
import json
import logging
import os
import queue
import socket
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from .wire import MAX_FRAME, Json

RETRY_SECONDS = 0.5
# Twice the requests that a host keeps open. A full outbox means that the host has stopped reading.
# The connection is then dropped, and the open requests are sent again on the next connection.
OUTBOX_LINES = 2000

Outbox = queue.Queue[Json | None]


def find_host(installed: Path) -> tuple[str, str]:
    """Return the host's state folder and its socket."""
    if state := os.environ.get("ASSENT_HOME", "").strip():
        state = os.path.abspath(os.path.expanduser(state))
        return state, os.path.join(state, "host.sock")
    try:
        address = json.loads((installed / "assent.json").read_bytes())
        return str(address["home"]), str(address["socket"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise RuntimeError(f"cannot read {installed / 'assent.json'}: run `assent connect hermes`") from error


@contextlib.contextmanager
def contained(doing: str) -> Iterator[None]:
    """Keep an exception from reaching Hermes. Its message may hold a secret, so only its type and place are logged."""
    try:
        yield
    except Exception as error:
        trace = error.__traceback__
        while trace and trace.tb_next:
            trace = trace.tb_next
        place = f"{trace.tb_frame.f_code.co_filename}:{trace.tb_lineno}" if trace else ""
        logging.getLogger(__name__).warning("Assent failed %s: %s at %s", doing, type(error).__name__, place)


class Link:
    """Lines of JSON to and from the host, over a connection that is reopened whenever it is lost."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._stopped = threading.Event()
        self._connection: tuple[socket.socket, Outbox] | None = None

    @property
    def up(self) -> bool:
        """Whether a host has accepted the connection. It may still be hung."""
        return self._connection is not None

    def start(
        self, on_connect: Callable[[], None], on_line: Callable[[Json], None], on_loss: Callable[[], None]
    ) -> None:
        """Begin to connect. The callbacks run on the link's threads."""
        self._on_connect, self._on_line, self._on_loss = on_connect, on_line, on_loss
        if hasattr(socket, "AF_UNIX"):
            threading.Thread(target=self._stay_connected, name="assent-link", daemon=True).start()
        else:
            logging.getLogger(__name__).warning("Assent needs Unix sockets, which this Python lacks: use WSL")

    def stop(self) -> None:
        """Disconnect for good."""
        self._stopped.set()
        if connection := self._connection:
            _shut(connection[0])

    def send(self, line: Json) -> None:
        """Queue a line. With no host it is dropped."""
        if connection := self._connection:
            try:
                connection[1].put_nowait(line)
            except queue.Full:
                _shut(connection[0])

    def _stay_connected(self) -> None:
        while not self._stopped.is_set():
            with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as sock:
                sock.connect(self._path)
                self._talk(sock)
            self._stopped.wait(RETRY_SECONDS)

    def _talk(self, sock: socket.socket) -> None:
        # Hermes may have set a default timeout for all sockets.
        sock.settimeout(None)
        outbox: Outbox = queue.Queue(OUTBOX_LINES)
        writer = threading.Thread(target=self._write, args=(sock, outbox), name="assent-write", daemon=True)
        writer.start()
        self._connection = sock, outbox
        try:
            with contained("to greet the host"):
                self._on_connect()
            with sock.makefile("rb") as lines:
                while line := lines.readline(MAX_FRAME):
                    with contained("to follow the host"):
                        self._on_line(json.loads(line))
        finally:
            self._connection = None
            _shut(sock)
            outbox.put(None)
            writer.join()
            self._on_loss()

    def _write(self, sock: socket.socket, outbox: Outbox) -> None:
        while (line := outbox.get()) is not None:
            with contained("to write to the host"), contextlib.suppress(OSError):
                encoded = json.dumps(line).encode() + b"\n"
                if len(encoded) <= MAX_FRAME:
                    sock.sendall(encoded)
                else:
                    # The host would hang up, and every other request would be withdrawn.
                    self._on_line({"ref": line.get("ref"), "error": {"code": "too_large"}})


def _shut(sock: socket.socket) -> None:
    with contextlib.suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)
