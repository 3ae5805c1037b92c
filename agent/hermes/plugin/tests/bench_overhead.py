"""Prints what the plugin adds to a tool call that asks nothing. BenchmarkPluginOverhead runs it beside a real host."""

import statistics
import sys
import time

# Loads what a running Hermes has loaded, so that the plugin finds its tables and reads its settings.
import tools.file_tools
import tools.terminal_tool

import plugin
from support import Context

ROUNDS = 300
CALLS = [
    ("terminal", {"command": "git status --short && go test ./... 2>&1 | tail -20"}),
    ("read_file", {"path": "main.go"}),
    ("write_file", {"path": "main.go", "content": "package main\n" * 200}),
    ("web_search", {"query": "the weather"}),
]


def run(args):
    if "command" in args:
        tools.terminal_tool._check_all_guards(args["command"], "local")
    return '{"output": ""}'


def added_milliseconds(ctx, tool, args):
    samples = []
    for _ in range(ROUNDS):
        # Calls come far apart, so each one finds the plugin's threads asleep.
        time.sleep(0.01)
        began = time.perf_counter()
        result = ctx.call(tool, args, run)
        samples.append((time.perf_counter() - began) * 1e3)
        if "BLOCKED" in result:
            sys.exit(result)
    return samples


# Hermes's own check of a command is no part of what the plugin adds.
tools.terminal_tool._check_all_guards = lambda *_: {"approved": True}
context = Context()
plugin.register(context)
time.sleep(0.2)
# Within a turn, each call is also reported as a step of its run.
context.hooks["pre_llm_call"](session_id="s", turn_id="turn", user_message="Run the tests.")
for tool_name, arguments in CALLS:
    times = added_milliseconds(context, tool_name, arguments)
    cuts = statistics.quantiles(times, n=100)
    print(
        f"{tool_name:10} host {sys.argv[1]:9}  first {times[0]:7.2f} ms  p50 {cuts[49]:.2f} ms  p99 {cuts[98]:.2f} ms"
    )
context.unload()
