"""The plugin with no Hermes around it, and a host that a test scripts."""

import contextlib
import json
import os
import queue
import socket
import tempfile
import threading
from unittest import mock

import plugin

TIMEOUT_SECONDS = 60


class Context:
    """What Hermes gives to register()."""

    profile_name = "default"

    def __init__(self):
        self.hooks = {}

    def register_middleware(self, name, function):
        self.hooks[name] = function

    register_hook = register_middleware

    def inject_message(self, text):
        raise AssertionError(text)

    def on_unload(self, function):
        self.unload = function

    def call(self, tool, args, run):
        about = {"session_id": "s", "task_id": "t", "turn_id": "turn"}
        return self.hooks["tool_execution"](tool_name=tool, args=args, next_call=run, **about)


class Host:
    """It answers Hello and unflagged checks, and keeps every other line. If it is hung it reads nothing."""

    def __init__(self, path, hung=False):
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(path)
        self.listener.listen()
        self.lines = queue.SimpleQueue()
        self.hellos = queue.SimpleQueue()
        # Each unflagged check is kept, and gets the next of the verdicts. Once they are used up, calls pass.
        self.checks, self.verdicts = [], []
        if not hung:
            threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        with contextlib.suppress(OSError):
            self.connection, _ = self.listener.accept()
            with self.connection, self.connection.makefile() as lines:
                for line in map(json.loads, lines):
                    if "hello" in line:
                        self.send({"state": {"paired": True}})
                        self.hellos.put(line["hello"])
                    elif "check" in line and not line["check"].get("flagged"):
                        self.checks.append(line["check"])
                        verdict = self.verdicts.pop(0) if self.verdicts else {"action": "pass"}
                        self.send({"ref": line["ref"], "checked": verdict})
                    else:
                        self.lines.put(line)

    def send(self, line):
        self.connection.sendall(json.dumps(line).encode() + b"\n")

    def next(self):
        return self.lines.get(timeout=TIMEOUT_SECONDS)


@contextlib.contextmanager
def running(host="up"):
    """Yield the registered plugin, and a host that is up, hung or down (None)."""
    with tempfile.TemporaryDirectory() as state, contextlib.ExitStack() as cleanup:
        server = None if host == "down" else Host(os.path.join(state, "host.sock"), hung=host == "hung")
        if server:
            cleanup.callback(server.listener.close)
        ctx = Context()
        with mock.patch.dict(os.environ, ASSENT_HOME=state):
            plugin.register(ctx)
        # The scripted host confirms no report, which unloading would wait for.
        cleanup.enter_context(mock.patch("plugin.reports.EXIT_SECONDS", 0))
        cleanup.callback(ctx.unload)
        if host == "up":
            server.hellos.get(timeout=TIMEOUT_SECONDS)
        yield ctx, server
