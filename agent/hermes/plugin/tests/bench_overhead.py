"""Prints what the plugin adds to a tool call that asks nothing. BenchmarkPluginOverhead runs it beside a real host."""

import statistics
import sys
import time
from unittest import mock

# Loads what a running Hermes has loaded, so that the plugin finds its tables and reads its settings.
import tools.file_tools
import tools.terminal_tool
from hermes_cli.profiles import get_active_profile_name

import plugin
from plugin.runs import Runs
from support import Context

ROUNDS = 300
CALLS = [
    ("terminal", {"command": "git status --short && go test ./... 2>&1 | tail -20"}),
    ("read_file", {"path": "main.go"}),
    ("write_file", {"path": "main.go", "content": "package main\n" * 200}),
    ("web_search", {"query": "the weather"}),
]


class HermesContext(Context):
    @property
    def profile_name(self):
        return get_active_profile_name()


def run(args):
    if "command" in args:
        tools.terminal_tool._check_all_guards(args["command"], "local")
    return '{"output": ""}'


def timed(function, samples):
    """Return a wrapper of function that adds the milliseconds of each call to samples."""

    def wrapper(*args):
        began = time.perf_counter()
        result = function(*args)
        samples.append((time.perf_counter() - began) * 1e3)
        return result

    return wrapper


def measure(ctx, tool, args):
    """Return the times of the check and of reporting the step. The check's time includes all but that report."""
    totals, steps = [], []
    with mock.patch.object(Runs, "step", timed(Runs.step, steps)):
        for _ in range(ROUNDS):
            # Real calls come far apart, so each one finds the plugin's threads asleep.
            time.sleep(0.01)
            result = timed(ctx.call, totals)(tool, args, run)
            if "BLOCKED" in result:
                sys.exit(result)
    return [total - step for total, step in zip(totals, steps, strict=True)], steps


def summary(times):
    cuts = statistics.quantiles(times, n=100)
    return f"first {times[0]:7.2f} ms  p50 {cuts[49]:.3f} ms  p99 {cuts[98]:.3f} ms"


# Hermes's own check of a command is no part of what the plugin adds.
tools.terminal_tool._check_all_guards = lambda *_: {"approved": True}
context = HermesContext()
plugin.register(context)
time.sleep(0.2)
# A call is reported as a step only within a turn.
context.hooks["pre_llm_call"](session_id="s", turn_id="turn", user_message="Run the tests.")
for tool_name, arguments in CALLS:
    check_times, step_times = measure(context, tool_name, arguments)
    print(f"{tool_name:10} host {sys.argv[1]:9}  check: {summary(check_times)}  step: {summary(step_times)}")
context.unload()
