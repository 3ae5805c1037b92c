"""Tells the host what each conversation is doing, and carries out orders to stop it or to give it a message."""

from __future__ import annotations

import contextvars
import re
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from . import credentials, hermes
from .link import contained
from .turns import Turn
from .wire import Json

# How many conversations are remembered, as on the host.
MAX_RUNS = 200
# The host shortens these texts further. These limits only bound the size of a line.
LONGEST_TEXT, LONGEST_STEP = 32 << 10, 2 << 10
# Hermes's terminal runs a line that starts with ! in a shell, and one that starts with / as its own command.
MESSAGE_PREFIX = "[Sent from my phone] "
# The arguments that say what a tool acts on. The first that a call has names its step.
STEP_ARGUMENTS = ("command", "path", "pattern", "url", "query", "question", "goal", "name", "action")
NO_INJECTION = (
    "Hermes does not let plugins send it messages. To allow that, run `assent connect hermes --allow-replies`."
)
TOO_OLD = "Outside its terminal, this version of Hermes takes no messages. Hermes 0.22 does."
IN_A_ROOM = "In a room, a bot takes a message only while it works. Write to the room instead."
IN_AN_EDITOR = "In an editor, Hermes takes a message only while it works. Write in the editor instead."
_REASONING = re.compile(r"<(think|thinking|reasoning)>.*?(</\1>|$)", re.DOTALL)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(eq=False)
class Run:
    """One conversation. `report` holds its whole state, which a host gets when it connects."""

    report: Json
    since: float = 0.0
    turn: Turn | None = None
    # Whether the running turn takes a message.
    steerable: bool = False
    # A function that starts the next turn with a message.
    starter: Callable[[str], object] | None = None
    # Why the run takes no message, for the times when it takes none.
    no_reply: str = ""
    stopping: bool = False
    # The model's last error in this turn, unless a reply has come since.
    error: str = ""
    secrets: frozenset[str] = field(default_factory=frozenset)


class Runs:
    """The runs of this copy of the plugin. No method waits for the host."""

    def __init__(self, ctx: Any, send: Callable[[Json], None], who: Callable[[str], Json]) -> None:
        self._ctx, self._send, self._who = ctx, send, who
        self._by_session: dict[str, Run] = {}
        # Each turn's run, and whether the turn is a delegated task's. Such a turn belongs to its parent's run.
        self._by_turn: dict[str, tuple[Run, bool]] = {}
        self._lock = threading.RLock()

    @property
    def working(self) -> bool:
        """Whether any turn is under way."""
        return any(run.turn for run in list(self._by_session.values()))

    def context_of(self, turn_id: str, session_id: str) -> Json:
        """Return the run that a tool call belongs to, and what the person last said in it."""
        run = self._by_turn.get(turn_id, (None, False))[0] or self._by_session.get(session_id)
        return {"run": run.report["id"], "said": run.report.get("task", "")} if run else {}

    def begin(self, *, session_id: str = "", turn_id: str = "", user_message: Any = "", **about: Any) -> None:
        """Note that a turn begins."""
        with self._lock:
            if about.get("platform") == "subagent":
                if parent := self._by_session.get(about.get("parent_session_id") or hermes.session_key()):
                    _store_newest(self._by_session, session_id, parent)
                    _store_newest(self._by_turn, turn_id, (parent, True))
                return
            turn = Turn.find(turn_id)
            if turn and turn.unseen():
                return
            run = self._by_session.get(session_id) or Run({"id": session_id})
            self._notice_end(run)
            _store_newest(self._by_session, session_id, run)
            _store_newest(self._by_turn, turn_id, (run, False))
            who = self._who(about.get("task_id") or "")
            run.turn, run.stopping, run.error, run.secrets = turn, False, "", credentials.known(who)
            self._note_how_to_send(run)
            task = hermes.persons_words(user_message).removeprefix(MESSAGE_PREFIX) or run.report.get("task", "")
            run.report = {"id": run.report["id"], **who, "quiet": hermes.reports_by_itself()}
            self._enter(run, "working", task=_shortened(task))

    def _note_how_to_send(self, run: Run) -> None:
        starter, context = hermes.turn_starter(self._ctx), contextvars.copy_context()
        run.starter = (lambda text: context.copy().run(starter, text)) if starter else None
        allowed = hermes.injection_allowed(self._ctx)
        run.steerable = bool(run.turn and (starter or allowed))
        between_turns = IN_AN_EDITOR if hermes.in_editor() else IN_A_ROOM
        run.no_reply = TOO_OLD if allowed is None else between_turns if allowed else NO_INJECTION

    def step(self, turn_id: str, tool: str, args: Json) -> None:
        """Note that a tool call begins. What the tool returns is never sent."""
        run, delegated = self._by_turn.get(turn_id, (None, False))
        if run:
            target = next((args[name] for name in STEP_ARGUMENTS if isinstance(args.get(name), str)), "")
            step = target if tool == "terminal" else f"{tool} {target}"
            self._tell(run, {"step": ("Delegated: " if delegated else "") + step[:LONGEST_STEP]})

    def model_replied(
        self, *, turn_id: str = "", assistant_message: Any = None, assistant_response: Any = "", **_: Any
    ) -> None:
        """Note what the model has said, beside its tool calls or to end the turn."""
        run, delegated = self._by_turn.get(turn_id, (None, False))
        if not run or delegated:
            return
        run.error = run.error if assistant_response else ""
        said = str(assistant_response or getattr(assistant_message, "content", "") or "")
        words = _shortened(_REASONING.sub("", said).strip())
        if words and words != run.report.get("words"):
            run.report["words"] = words
            self._tell(run, {"words": words})

    def model_failed(self, *, turn_id: str = "", error: Json | None = None, status_code: Any = None, **_: Any) -> None:
        """Note a model's error. Hermes may yet try again."""
        run, delegated = self._by_turn.get(turn_id, (None, False))
        if run and not delegated:
            message = str((error or {}).get("message") or "The model did not answer.")
            if status_code and "HTTP" not in message:
                message = f"HTTP {status_code}: {message}"
            run.error = _shortened(message)

    def end(self, *, turn_id: str = "", **ending: Any) -> None:
        """Note that a turn ends."""
        with self._lock:
            run, delegated = self._by_turn.pop(turn_id, (None, False))
            if run and not delegated and run.report["state"] == "working":
                if run.turn and run.stopping and not ending.get("interrupted"):
                    run.turn.forget_interrupt()
                self._finish(run, ending)

    def close(self, *, session_id: str = "", **_: Any) -> None:
        """Note that a conversation takes no more turns, as after /new."""
        with self._lock:
            run = self._by_session.pop(session_id, None)
            if run and run not in self._by_session.values():
                self._tell(run, {"state": "gone"})

    def notice_ends(self) -> None:
        """Note the turns that have returned without a hook."""
        with self._lock:
            for run in list(self._by_session.values()):
                self._notice_end(run)

    def _notice_end(self, run: Run) -> None:
        if run.turn and not run.turn.running():
            self._finish(run, run.turn.result() or {"interrupted": run.stopping, "completed": False})

    def _finish(self, run: Run, ending: Json) -> None:
        # Compressing a long conversation gives it a new session.
        if session := getattr(run.turn and run.turn.agent, "session_id", ""):
            _store_newest(self._by_session, session, run)
        run.turn = None
        if ending.get("interrupted"):
            self._enter(run, "stopped")
        elif ending.get("failed") or run.error or not ending.get("completed"):
            reason = _shortened(str(ending.get("error") or ending.get("turn_exit_reason") or ""))
            self._enter(run, "failed", cause=run.error or reason or "Hermes ended the turn before it was done.")
        else:
            self._enter(run, "finished")

    def _enter(self, run: Run, state: str, **more: str) -> None:
        reply = run.steerable if state == "working" else bool(run.starter)
        controls = {"stop": "interrupt" if run.turn else "", "reply": reply, "no_reply": "" if reply else run.no_reply}
        run.report |= {"state": state, "controls": controls, **more}
        run.since = time.monotonic()
        self._tell(run, run.report)

    def _tell(self, run: Run, news: Json) -> None:
        found = credentials.within(news, run.secrets)
        self._send({"run": {"id": run.report["id"], "listen": True, "credentials": found, **news}})

    def repeat(self) -> None:
        """Send the state of every run to a host that has just connected."""
        with self._lock:
            for run in dict.fromkeys(self._by_session.values()):
                self._tell(run, {**run.report, "age": max(round((time.monotonic() - run.since) * 1000), 1)})

    def obey(self, ref: str, order: Json) -> None:
        """Carry out an order, and tell the host if that cannot be done."""
        fault = "Hermes could not do that. Its log says why."
        with self._lock, contained("to obey an order"):
            run = next((run for run in self._by_session.values() if run.report["id"] == order["run"]), None)
            if run:
                self._notice_end(run)
                fault = self._stop(run) if order.get("stop") else self._say(run, order)
            else:
                fault = "Hermes no longer has this conversation."
        self._send({"ref": ref, "obeyed": {"fault": fault}})

    def _stop(self, run: Run) -> str:
        if run.turn:
            run.stopping = True
            run.turn.interrupt()
        return ""

    def _say(self, run: Run, order: Json) -> str:
        text = MESSAGE_PREFIX + _CONTROLS.sub("", order["say"])
        if time.time() * 1000 > order["until"]:
            return "Hermes read the message too late, and dropped it."
        if run.turn and run.stopping:
            return "Hermes is stopping. Send the message once it has stopped."
        if run.turn:
            taken = run.steerable and run.turn.steer(text)
        else:
            shown = self._by_session.get(getattr(hermes.terminal(self._ctx), "session_id", ""), run)
            taken = bool(shown is run and run.starter and run.starter(text))
        if taken and run.turn:
            run.report["task"] = _shortened(order["say"])
            self._tell(run, {"task": run.report["task"]})
        return "" if taken else "Hermes did not take the message: its conversation is no longer open."


def _store_newest(table: dict[str, Any], key: str, value: Any) -> None:
    """Store a value as the newest, and drop the oldest of too many."""
    table.pop(key, None)
    table[key] = value
    if len(table) > MAX_RUNS:
        del table[next(iter(table))]


def _shortened(text: str) -> str:
    """Shorten a long text to its start and its end."""
    half = LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]}\n…\n{text[-half:]}"
