"""Finds the prompts of running tool calls, tells the host about them, and gives Hermes the host's answers."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from . import approvals, chat, credentials, gateway, hermes, mcp, rooms, serve, terminal, values, watch, wire
from .call import Call
from .host import Host
from .link import Link, contained
from .profiles import Profiles
from .prompt import Prompt
from .reports import Reports
from .runs import Runs
from .wire import Json

TABLES = (terminal.find, approvals.find, serve.find, chat.find, mcp.find, watch.find_typed_secret)

# Hermes announces only approvals, so the tables are read on a timer while a call is open. Prompts
# come early in a call, and the pause grows with the time since anything happened.
SHORTEST_PAUSE, LONGEST_PAUSE, PAUSE_PER_SECOND = 0.003, 0.1, 0.02
# With no call open, this is how often Hermes is checked for parts that it has loaded since.
IDLE_SECONDS = 10.0
# With no call open, this is how often a turn is checked for its end, and a client of the gateway for its prompt.
TURN_SECONDS = 0.25
# Each report of progress gives Hermes longer to confirm an answer.
PROGRESS_SECONDS = 2.0
# How many of the latest requests can be asked again.
REPEATABLE = 100
AGAIN = "I missed your last request, and it expired. Please try that step again, so that I can answer."


@dataclass
class _Request:
    prompt: Prompt
    ask: Json
    # The deadline that the host knows.
    deadline: float
    # Whether the host may still answer.
    answerable: bool = True
    # Whether the host waits for a Close.
    open: bool = True
    # When progress was last reported.
    reported: float = 0.0
    # For a secret that Hermes has taken, this gives the Close once it is known whether it was saved.
    save_check: Callable[[], Json | None] | None = None


class Mirror:
    """The open calls and their requests. The lock is never held while waiting, nor taken by a call with no prompt."""

    def __init__(self, link: Link, profiles: Profiles, state: str) -> None:
        self.host = Host(link, profiles, state)
        self.reports = Reports(self.host, state)
        self.profiles = profiles
        self.runs = Runs(profiles.ctx, self.host.send, self._place_of_turn)
        self._calls: list[Call] = []
        self._latest_call: contextvars.ContextVar[Call | None] = contextvars.ContextVar("assent_call", default=None)
        self._requests: dict[str, _Request] = {}
        self._repeats: deque[tuple[str, Callable[[], object]]] = deque(maxlen=REPEATABLE)
        self._lock = threading.RLock()
        self._wake = threading.Event()
        self._last_activity = 0.0
        self._stopped = False

    def start(self) -> None:
        """Connect to the host, and begin to watch."""
        self.host.link.start(self._on_connect, self._on_line, self.host.on_disconnect)
        self.reports.start()
        threading.Thread(target=self._watch, name="assent-mirror", daemon=True).start()

    def stop(self) -> None:
        """End the plugin's threads."""
        self._stopped = True
        self.reports.stop()
        self.host.stop()
        self.look_soon()

    def look_soon(self) -> None:
        """Have the tables read soon, because a prompt is likely to open or close."""
        self._last_activity = time.monotonic()
        self._wake.set()

    def begin(self, call: Call) -> None:
        """Watch for the prompts of a call."""
        self._calls.append(call)
        self._latest_call.set(call)
        self.look_soon()

    def end(self, call: Call) -> None:
        """Stop watching a call, and close its remaining requests."""
        for child in [other for other in list(self._calls) if other.parent is call]:
            self.end(child)
        call.done = True
        if self._latest_call.get() is call:
            self._latest_call.set(None)
        # A child can be ended by its parent and by its own thread at once.
        with contextlib.suppress(ValueError):
            self._calls.remove(call)
        if call.asked:
            self.report_changes()

    def current_call(self) -> Call | None:
        """Return the innermost call on this thread. Desktop's batches would lose a context variable."""
        return self._innermost(threading.get_ident())

    def adopt_thread(self) -> Call | None:
        """Watch this thread for an approval that it raises outside any tool call."""
        parent = self._latest_call.get()
        if held := hermes.held_call(threading.get_ident()):
            call = Call(*held, turn="", adopted=True)
        elif parent and not parent.done:
            # That is how an MCP server's question is asked.
            call = Call(parent.tool, parent.args, parent.task, parent.turn, parent.session, parent=parent, adopted=True)
        else:
            return None
        self.begin(call)
        return call

    def _innermost(self, thread: int) -> Call | None:
        return next((call for call in reversed(list(self._calls)) if call.thread == thread), None)

    def _bot(self) -> Json:
        """Return who asks. It depends on the profile, so it runs in the context of a tool call or a turn."""
        return {
            "profile": self.profiles.current(),
            "bot": self.profiles.title(),
            "chat": hermes.chat(self.profiles.ctx),
            "agent_home": hermes.home(),
            "user_home": os.environ.get("HOME", ""),
        }

    def _place_of_turn(self, task: str) -> Json:
        backend, directory = hermes.shell(task)
        place = {**self._bot(), "backend": backend, "cwd": directory}
        with contained("to name a room"):
            place["room"] = rooms.name()
        return place

    def identify(self, call: Call, card: Json) -> Json:
        """Add to a request or a check which bot asks, and where the call would run."""
        ask = call.within(self._bot)
        if card["kind"] in ("approval", "sudo"):
            ask |= call.place(list(self._calls))
        return {**ask, **card, "source": "hermes"}

    def describe(self, call: Call, card: Json) -> Json:
        """Add to a request all that a card says of who asks, and where."""
        ask = {**self.identify(call, card), **self.runs.context_of(call.turn, call.session)}
        with contained("to name a room"):
            ask["room"] = call.within(rooms.name)
        with contained("to find credentials"):
            ask["credentials"] = credentials.within(ask)
        return ask

    def open(self, prompt: Prompt) -> None:
        """Tell the host of a prompt."""
        with self._lock:
            call = prompt.call
            call.asked = True
            # The request is stored before it is described, so that a prompt whose description fails is not retried.
            request = self._requests[prompt.ref] = _Request(prompt, {}, 0.0, answerable=False, open=False)
            starter = call.within(hermes.turn_starter, self.profiles.ctx)
            request.ask = {**self.describe(call, prompt.ask()), "repeatable": bool(starter)}
            request.answerable = request.open = True
            if starter:
                self._repeats.append((prompt.ref, functools.partial(call.context.copy().run, starter, AGAIN)))
            self._send(request)

    def answered(self, prompt: Prompt) -> bool:
        """Report whether a device's answer has been written to a prompt."""
        with self._lock:
            return prompt.choice is not None

    def report_changes(self) -> None:
        """Tell the host about each open request that has ended, has a new deadline or has made progress."""
        with self._lock:
            for request in list(self._requests.values()):
                with contained("to follow a prompt"):
                    self._follow(request)

    def _watch(self) -> None:
        while not self._stopped:
            client = hermes.GATEWAY_CLIENT.find()
            pause = TURN_SECONDS if client or self.runs.working else IDLE_SECONDS
            self._wake.wait(0 if self._calls or self._requests else pause)
            self._wake.clear()
            quiet = time.monotonic() - self._last_activity
            time.sleep(SHORTEST_PAUSE)
            with contained("to check Hermes"):
                self.host.check_faults()
                self.runs.notice_ends()
                if client:
                    gateway.close_settled_approval(self.profiles.ctx)
            self.report_changes()
            self._discover()
            self._wake.wait(min(quiet * PAUSE_PER_SECOND, LONGEST_PAUSE))

    def _discover(self) -> None:
        ctx = self.profiles.ctx
        for call in list(self._calls):
            for find in TABLES:
                with contained("to read a prompt"), self._lock:
                    self._open_new(find(ctx, call))
            if self.host.faulty or (call.flag and not (call.flag.in_terminal and hermes.terminal(ctx))):
                with contained("to show a prompt"), self._lock:
                    self._open_new(watch.find(call))

    def _open_new(self, prompts: Iterable[Prompt]) -> None:
        for prompt in prompts:
            # A prompt belongs to the innermost call of its thread, which may have begun while the tables were read.
            own = self._innermost(prompt.call.thread) is prompt.call
            if own and all(known.prompt.key != prompt.key for known in self._requests.values()):
                self.open(prompt)

    def _send(self, request: _Request) -> None:
        request.deadline = request.prompt.deadline()
        self.host.send(
            {"ref": request.prompt.ref, "ask": request.ask, "left": wire.millis(request.deadline - time.monotonic())}
        )

    def _follow(self, request: _Request) -> None:
        prompt, now = request.prompt, time.monotonic()
        ending = prompt.ending()
        if ending == wire.taken() and request.save_check:
            ending = request.save_check()
        if ending:
            del self._requests[prompt.ref]
            if not ending.get("taken"):
                prompt.call.note = ""
            if request.open:
                self._close(request, ending)
            self.look_soon()
        elif request.open and prompt.deadline() != request.deadline:
            self._send_deadline(request)
        elif request.open and prompt.progress() and now - request.reported > PROGRESS_SECONDS:
            request.reported = now
            self.host.send({"ref": prompt.ref, "update": {"progress": prompt.progress()}})

    def _close(self, request: _Request, ending: Json) -> None:
        prompt = request.prompt
        line = {"ref": prompt.ref, "close": ending}
        if request.answerable:
            checked = prompt.call.check.for_record() if prompt.call.check and request.ask["kind"] == "approval" else {}
            self.reports.send(line, {**request.ask, **checked, **ending, "event": "request"})
        else:
            # Nothing needs spooling, since the host recorded the answer before it sent it.
            self.host.send(line)

    def _send_deadline(self, request: _Request) -> None:
        request.deadline = request.prompt.deadline()
        self.host.send(
            {"ref": request.prompt.ref, "update": {"left": wire.millis(request.deadline - time.monotonic())}}
        )

    def _on_connect(self) -> None:
        with self._lock:
            self.host.greet()
            self.runs.repeat()
            for request in self._requests.values():
                request.open = request.answerable
                if request.open:
                    self._send(request)

    def _on_line(self, line: Json) -> None:
        request = self._requests.get(line.get("ref", ""))
        if line.get("again"):
            self._again(line["ref"])
        elif order := line.get("order"):
            self.runs.obey(line["ref"], order)
            if order.get("stop"):
                self._end_prompts(order["run"])
        elif request:
            with self._lock:
                self._obey(request, line)
            self.look_soon()
        else:
            self.host.receive(line)

    def _obey(self, request: _Request, line: Json) -> None:
        prompt = request.prompt
        if "answer" in line and request.answerable:
            request.answerable = False
            self._write_answer(request, line["answer"])
        elif "extend" in line:
            prompt.extend(time.monotonic() + line["extend"] / 1000)
            self._send_deadline(request)
        elif "ended" in line or "error" in line:
            request.answerable = request.open = False
            prompt.abandon()

    def _write_answer(self, request: _Request, answer: Json) -> None:
        prompt, choice = request.prompt, answer["choice"]
        # Only an offered choice is passed on, because Hermes treats any word but "deny" as an approval.
        if choice in request.ask.get("choices", ("answer", "skip")) and prompt.write(answer):
            prompt.choice = choice
            request.save_check = values.save_check(prompt.call, request.ask, answer)
            prompt.call.note = answer.get("note", "") if choice == "deny" else ""

    def _end_prompts(self, run: str) -> None:
        """Deny or skip the prompts of a stopped run, since Hermes would go on waiting at some of them."""
        with self._lock:
            for request in list(self._requests.values()):
                if request.ask.get("run") == run and request.answerable:
                    request.answerable = False
                    request.prompt.write({"choice": "deny" if request.ask["kind"] == "approval" else "skip"})
        self.look_soon()

    def _again(self, ref: str) -> None:
        for repeat in list(self._repeats):
            if repeat[0] == ref:
                self._repeats.remove(repeat)
                repeat[1]()
