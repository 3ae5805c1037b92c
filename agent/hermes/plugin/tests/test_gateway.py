"""The gateway of Hermes 0.22.3 and later, which cannot be installed. These mocks follow its source."""

import queue
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

from plugin import gateway, hermes
from support import TIMEOUT_SECONDS, running

SESSION, ROUTE, GENERATION = "local-1", "agent:main:local:dm:local-1", 7


class Controls:
    """gateway/session_pending_controls.py: it says that a prompt is settled only when it is asked to look."""

    def __init__(self, publish, waiting):
        self.pending, self.publish, self.waiting = {}, publish, waiting

    def register(self, kind, prompt_id):
        self.pending[prompt_id] = (ROUTE, {"kind": kind, "prompt_id": prompt_id, "execution_generation": GENERATION})
        self.publish(f"{kind}.request", prompt_id)

    def snapshot(self, session_id, generation):
        for prompt_id, (_, prompt) in list(self.pending.items()):
            if session_id == SESSION and (generation != GENERATION or not self.waiting(prompt_id)):
                del self.pending[prompt_id]
                self.publish(prompt["kind"] + ".settled", prompt_id)


class Gateway:
    """One profile's authority with one session, the tables that it shares with older versions, and its rooms."""

    def __init__(self):
        self.events = queue.Queue()
        self.approvals = SimpleNamespace(_gateway_queues={}, _lock=threading.Lock())
        self.questions = SimpleNamespace(_entries={}, resolve_gateway_clarify=self._resolve_question)
        self.controls = Controls(self.publish, self._waiting)
        self.policy = SimpleNamespace(platform="cli")
        self.rooms = SimpleNamespace(member_rpcs={}, db_path="state.db", _pending_actions={})
        own = SimpleNamespace(sessions={SESSION: SimpleNamespace(controls=self.controls)})
        # A room belongs to one profile, and has members of others.
        self.authorities = [own, SimpleNamespace(sessions={}, hosted_room_service=self.rooms)]

    def modules(self):
        session = {"HERMES_SESSION_PLATFORM": "local", "HERMES_SESSION_CHAT_ID": SESSION}
        names = {("state.db", "r1"): {"name": "Launch plan"}}
        return {
            "gateway.run": SimpleNamespace(_gateway_runner_ref=lambda: self),
            "gateway.session_authorities": SimpleNamespace(all_authorities=lambda runner: runner.authorities),
            "gateway.session_context": SimpleNamespace(get_session_env=session.get),
            "gateway.session_policy": SimpleNamespace(active_policy=lambda: self.policy),
            "gateway.hosted_rooms": SimpleNamespace(room_state=lambda path, room_id: names[path, room_id]),
            "tools.approval": self.approvals,
            "tools.clarify_gateway": self.questions,
        }

    def publish(self, kind, prompt_id):
        self.events.put({"method": "event", "params": {"type": kind, "payload": {"prompt_id": prompt_id}}})

    def published(self):
        return [(frame["params"]["type"], frame["params"]["payload"]["prompt_id"]) for frame in self.events.queue]

    def _waiting(self, prompt_id):
        queued = [entry.data["request_id"] for entry in self.approvals._gateway_queues.get(ROUTE, ())]
        return prompt_id in queued or prompt_id in self.questions._entries

    def approval(self, ctx, prompt_id):
        flag = {"command": f"rm -r {prompt_id}", "description": "delete", "session_key": ROUTE, "surface": "gateway"}
        entry = SimpleNamespace(data={**flag, "request_id": prompt_id}, event=threading.Event(), result=None)
        self.approvals._gateway_queues.setdefault(ROUTE, []).append(entry)
        ctx.hooks["pre_approval_request"](**flag)
        self.controls.register("approval", prompt_id)
        entry.event.wait(TIMEOUT_SECONDS)
        ctx.hooks["post_approval_response"](**flag, choice=entry.result)
        return entry.result

    def question(self):
        event = threading.Event()
        entry = SimpleNamespace(clarify_id="q", question="Which?", choices=None, event=event, response=None)
        self.questions._entries["q"] = entry
        self.controls.register("clarify", "q")
        event.wait(TIMEOUT_SECONDS)
        return self.questions._entries.pop("q").response

    def _resolve_question(self, prompt_id, response):
        entry = self.questions._entries[prompt_id]
        entry.response = response
        entry.event.set()
        return True


class Client:
    """hermes_cli/gateway_agent.py, in a build that reads no event while its prompt is open."""

    def __init__(self, events):
        self.connection = SimpleNamespace(events=events)
        self.terminal = SimpleNamespace(**{f"_{name}_state": None for name in hermes.TERMINAL_PROMPTS})

    def _on_approval(self, payload):
        keys = queue.Queue()
        self.terminal._approval_state = {"response_queue": keys}
        return payload["prompt_id"], keys.get(timeout=TIMEOUT_SECONDS)


class GatewayTest(unittest.TestCase):
    def setUp(self):
        self.pool = self.enterContext(ThreadPoolExecutor())
        self.gateway = Gateway()
        self.enterContext(mock.patch.object(hermes, "noticed_losses", set()))
        self.enterContext(mock.patch.dict(sys.modules, self.gateway.modules()))
        self.ctx, self.host = self.enterContext(running())

    def ask_approval(self, prompt_id):
        result = self.pool.submit(self.ctx.call, "terminal", {}, lambda _: self.gateway.approval(self.ctx, prompt_id))
        return self.host.next(), result

    def answer(self, line, result, **answer):
        self.host.send({"ref": line["ref"], "answer": answer})
        self.assertTrue(self.host.next()["close"]["taken"])
        return result.result(TIMEOUT_SECONDS)

    def test_clients_hear_of_the_approval_that_a_device_answered_and_of_no_other(self):
        first, second = self.ask_approval("a"), self.ask_approval("b")
        self.assertEqual(self.answer(*second, choice="once"), "once")
        self.assertEqual(
            [event for event in self.gateway.published() if "settled" in event[0]], [("approval.settled", "b")]
        )
        self.assertEqual(self.answer(*first, choice="deny"), "deny")
        self.assertEqual(self.gateway.controls.pending, {})

    def test_clients_hear_of_a_question_that_a_device_answered(self):
        result = self.pool.submit(self.ctx.call, "clarify", {}, lambda _: self.gateway.question())
        self.assertEqual(self.answer(self.host.next(), result, choice="answer", replies=[["This"]]), "This")
        self.assertEqual(self.gateway.published()[-1], ("clarify.settled", "q"))

    def test_a_card_from_the_terminal_promises_neither_more_time_nor_asking_again(self):
        line, result = self.ask_approval("a")
        self.answer(line, result, choice="deny")
        ask = line["ask"]
        self.assertEqual((ask["chat"], ask.get("extendable", False), ask["repeatable"]), ("Terminal", False, False))

    def test_a_room_has_its_name(self):
        self.gateway.policy.platform = "bot_room"
        self.gateway.rooms.member_rpcs = {
            ("r0", "m1", "scout", "owner", "home"): SimpleNamespace(),
            ("r0", "m2", "default", "owner", "home"): SimpleNamespace(ref=SimpleNamespace(session_id="another")),
            ("r1", "m1", "default", "owner", "home"): SimpleNamespace(ref=SimpleNamespace(session_id=SESSION)),
        }
        self.gateway.rooms._pending_actions["r1", "m1"] = {"request_id": "a"}
        line, result = self.ask_approval("a")
        self.answer(line, result, choice="once")
        self.assertEqual((line["ask"]["room"], line["ask"]["chat"]), ("Launch plan", "Room"))
        self.assertEqual((self.gateway.rooms._pending_actions, hermes.noticed_losses), ({}, set()))

    def test_a_room_whose_name_cannot_be_found_is_a_fault(self):
        self.gateway.policy.platform = "bot_room"
        line, result = self.ask_approval("a")
        self.answer(line, result, choice="once")
        while "limited to that room" not in " ".join(self.host.hellos.get(timeout=TIMEOUT_SECONDS)["faults"]):
            pass

    def test_a_terminal_that_reads_no_events_is_released_by_its_own_approval_only(self):
        client = Client(self.gateway.events)
        self.ctx._manager = SimpleNamespace(_cli_ref=client.terminal)
        self.gateway.publish("approval.settled", "earlier")
        result = self.pool.submit(client._on_approval, {"prompt_id": "a"})
        while not client.terminal._approval_state:
            time.sleep(0.01)
        gateway.close_settled_approval(self.ctx)
        self.assertEqual(client.terminal._approval_state["response_queue"].unfinished_tasks, 0)

        sys.modules["hermes_cli.gateway_agent"] = SimpleNamespace(GatewayAgent=Client)
        self.answer(*self.ask_approval("a"), choice="once")
        self.assertEqual(result.result(TIMEOUT_SECONDS), ("a", gateway.ANSWERED_ELSEWHERE))
