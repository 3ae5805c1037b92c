"""Prints what the plugin adds to a tool call that asks nothing. The budget is 1 ms."""

import statistics
import time

# Loads what a running Hermes has loaded, so that the plugin finds its tables and reads its settings.
import tools.terminal_tool  # noqa: F401

from support import running

ROUNDS = 300
CALLS = [
    ("terminal", "terminal", {"command": "git status --short && make test"}),
    # The guard reads a command only if it has the word in it.
    ("a mention", "terminal", {"command": "cd ~/src/assent && tmux new -d -s assent 'make test | tee log'"}),
    ("read_file", "read_file", {"path": "src/main.go"}),
]


def added_microseconds(ctx, tool, args):
    samples = []
    for _ in range(ROUNDS):
        # Calls come far apart, so each one finds the plugin's threads asleep.
        time.sleep(0.01)
        began = time.perf_counter()
        ctx.call(tool, args, lambda _: '{"output": ""}')
        samples.append((time.perf_counter() - began) * 1e6)
    return statistics.quantiles(samples, n=100)


for state in ("up", "down", "hung"):
    with running(state) as (context, _):
        for name, tool_name, arguments in CALLS:
            cuts = added_microseconds(context, tool_name, arguments)
            print(f"plugin adds to {name:9} with the host {state:4}  p50 {cuts[49]:5.0f} µs  p99 {cuts[98]:5.0f} µs")
