"""Once the user's folder has a file named impatient, `hermes acp` waits for its editor for only a second."""

import importlib
from pathlib import Path


def register(_ctx):
    server = importlib.import_module("acp_adapter.server")
    own = server.make_approval_callback

    def make_approval_callback(*args, **kwargs):
        if (Path.home() / "impatient").exists():
            kwargs["timeout"] = 1
        return own(*args, **kwargs)

    server.make_approval_callback = make_approval_callback
