"""What no installable Hermes shows: the tables of newer versions, and a host that misbehaves."""

import json
import queue
import sys
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest import mock

from plugin import wire
from support import TIMEOUT_SECONDS, running


class Gateway:
    """The requests of `hermes gateway run` from 0.22.3, after its source. The first ones keep no method."""

    def __init__(self, early):
        self._open, self._lock, self.early = {}, threading.Lock(), early

    def _ask(self, method, params, timeout):
        about = {} if self.early else {"method": method, "params": params}
        pending = self._open["srq-1"] = SimpleNamespace(event=threading.Event(), result=None, locked={}, **about)
        pending.event.wait(timeout)
        return pending.result

    def resolve(self, frame):
        pending = self._open.pop(frame["id"])
        pending.result = frame["result"]
        pending.event.set()
        return True


class MirrorTest(unittest.TestCase):
    def setUp(self):
        self.pool = self.enterContext(ThreadPoolExecutor())

    def start(self, **modules):
        self.enterContext(mock.patch.dict(sys.modules, {n.replace("__", "."): m for n, m in modules.items()}))
        self.ctx, self.host = self.enterContext(running())

    def call(self, tool, args, run):
        return self.pool.submit(self.ctx.call, tool, args, lambda _: run())

    def answer(self, line, **answer):
        self.host.send({"ref": line["ref"], "answer": answer})

    def sudo_through(self, gateway):
        result = self.call("terminal", {"command": "sudo id"}, lambda: gateway._ask("sudo", {}, TIMEOUT_SECONDS))
        line = self.host.next()
        self.assertEqual((line["ask"]["kind"], line["ask"]["text"]), ("sudo", "sudo id"))
        self.assertTrue(0 < line["left"] <= TIMEOUT_SECONDS * 1000)
        self.answer(line, choice="answer", values={"value": "pw"})
        self.assertEqual(result.result(TIMEOUT_SECONDS), {"value": "pw"})
        self.assertTrue(self.host.next()["close"]["taken"])
        return line["ask"]

    def test_the_gateway_is_found_inside_one_package(self):
        gateway = Gateway(early=False)
        self.start(hermes_agent__gateway__session_server_requests=gateway)
        self.sudo_through(gateway)

    def test_the_first_gateways_are_answered(self):
        gateway = Gateway(early=True)
        self.start(gateway__session_sudo_prompt=gateway)
        self.sudo_through(gateway)

    def test_the_gateway_tells_its_own_clients_apart(self):
        gateway, policy = Gateway(early=False), SimpleNamespace()
        self.start(
            gateway__session_server_requests=gateway,
            gateway__session_context=SimpleNamespace(get_session_env={"HERMES_SESSION_PLATFORM": "local"}.get),
            gateway__session_policy=SimpleNamespace(active_policy=lambda: policy),
        )
        for platform, chat in (("desktop", "Desktop"), ("tui", "Terminal"), ("bot_room", "Room")):
            policy.platform = platform
            self.assertEqual(self.sudo_through(gateway)["chat"], chat)

    def test_a_one_off_secret_is_not_said_to_be_saved(self):
        gateway = Gateway(early=False)
        self.start(gateway__session_server_requests=gateway)
        params = {"env_var": "Door code", "prompt": "The code"}
        result = self.call("request_secure_input", {}, lambda: gateway._ask("secret", params, TIMEOUT_SECONDS))
        line = self.host.next()
        self.answer(line, choice="skip")
        self.assertIn("does not save it", line["ask"]["fate"])
        self.assertEqual(result.result(TIMEOUT_SECONDS), {"value": ""})

    def terminal_approval(self, choices):
        cli = SimpleNamespace(_sudo_state=None, _secret_state=None, _clarify_state=None, _approval_state=None)
        self.start()
        self.ctx._manager = SimpleNamespace(_cli_ref=cli)
        responses = queue.Queue()

        def prompt():
            own = responses
            cli._approval_deadline = time.monotonic() + TIMEOUT_SECONDS
            cli._approval_state = {"command": "x", "description": "", "choices": choices, "response_queue": own}
            return own.get(timeout=TIMEOUT_SECONDS)

        return responses, self.call("terminal", {"command": "rm -rf a"}, prompt)

    def test_a_choice_that_was_not_offered_never_reaches_hermes(self):
        responses, result = self.terminal_approval(["once", "deny", "view"])
        line = self.host.next()
        self.assertEqual((line["ask"]["text"], line["ask"]["choices"]), ("rm -rf a", ["once", "deny"]))
        self.answer(line, choice="always")
        self.host.send({"ref": line["ref"], "extend": 1})
        self.assertIn("update", self.host.next())
        responses.put("deny")
        self.assertEqual(result.result(TIMEOUT_SECONDS), "deny")
        self.assertEqual(self.host.next()["close"]["outcome"], "elsewhere")

    def test_a_line_too_long_for_the_host_does_not_end_the_connection(self):
        self.start()
        refusal = json.dumps({"error": "BLOCKED (hardline): fork bomb. More"})
        self.host.send({"state": {"paired": False}})
        unchecked = self.call("terminal", {"command": "x" * wire.MAX_FRAME}, lambda: "ran")
        self.assertIn("could not check this call", unchecked.result(TIMEOUT_SECONDS))
        self.call("terminal", {"command": "short"}, lambda: refusal).result(TIMEOUT_SECONDS)
        self.assertEqual(self.host.next()["report"]["text"], "short")

    def test_a_fault_in_following_a_call_leaves_the_call_alone_and_logs_no_value(self):
        self.start()
        with mock.patch("plugin.runs.Runs.step", side_effect=ValueError("hunter2")), self.assertLogs() as logs:
            self.assertEqual(self.ctx.call("terminal", {}, lambda _: "ran"), "ran")
        self.assertIn("ValueError", logs.output[0])
        self.assertNotIn("hunter2", logs.output[0])

    def test_a_revoke_reaches_grants_that_are_kept_by_profile(self):
        mine, other = {"recursive delete", "chmod"}, {"recursive delete"}
        granted = {("home", "chat"): mine, ("other home", "other chat"): other}
        grants = SimpleNamespace(_permanent_approved={"recursive delete"}, _session_approved=granted)
        grants._lock, grants._gateway_queues = threading.Lock(), {}
        self.start(tools__approval=grants)
        flag = {"command": "x", "description": "", "session_key": "chat"}
        self.ctx.call("terminal", {}, lambda _: self.ctx.hooks["pre_approval_request"](**flag))
        self.host.send({"revoke": {"profile": "default", "entry": "recursive delete"}})
        limit = time.monotonic() + TIMEOUT_SECONDS
        while "recursive delete" in mine and time.monotonic() < limit:
            time.sleep(0.01)
        self.assertEqual((grants._permanent_approved, mine, other), (set(), {"chmod"}, {"recursive delete"}))

    def review(self, release, verdict, own):
        reviewer = SimpleNamespace(_smart_approve=lambda *_: own)
        self.start(tools__approval_smart=reviewer, hermes_cli=SimpleNamespace(__version__=release))
        result = self.call("terminal", {"command": "rm -r a"}, lambda: reviewer._smart_approve("rm -r a", "delete"))
        line = self.host.next()
        self.host.send({"ref": line["ref"], **verdict})
        return line["check"]["refuse_only"], result.result(TIMEOUT_SECONDS)

    def test_the_host_may_only_refuse_where_an_approval_covers_the_whole_pattern(self):
        self.assertEqual(self.review("0.18.2", {"checked": {"action": "pass"}}, "deny"), (True, "deny"))

    def test_a_hung_host_with_no_standby_leaves_a_flagged_call_to_a_person(self):
        reviewer = SimpleNamespace(_smart_approve=lambda *_: "approve")
        with mock.patch.dict(sys.modules, {"tools.approval_smart": reviewer}), running("hung") as (ctx, host):
            connection, _ = host.listener.accept()
            with connection, mock.patch("plugin.host.STANDBY_SECONDS", 0.1), self.assertLogs():
                connection.recv(1)
                verdict = ctx.call("terminal", {}, lambda _: reviewer._smart_approve("rm -r a", ""))
                self.assertEqual(verdict, "escalate")

    def test_a_review_that_comes_late_goes_to_a_person(self):
        with mock.patch("plugin.host.REPLY_SECONDS", 0.01):
            self.assertEqual(self.review("0.22.2", {"ref": "another"}, "approve"), (False, "escalate"))

    def test_a_call_inside_another_shows_its_own_command(self):
        gateway = Gateway(early=False)
        self.start(gateway__session_server_requests=gateway)

        def terminal_tool(command):
            inner = {"command": command.replace("outer", "inner")}
            return self.ctx.call("terminal", inner, lambda _: gateway._ask("sudo", {}, TIMEOUT_SECONDS))

        self.call("terminal", {}, lambda: terminal_tool("sudo outer"))
        line = self.host.next()
        self.answer(line, choice="skip")
        self.assertEqual(line["ask"]["text"], "sudo inner")

    def test_a_review_that_the_host_refuses_goes_to_a_person(self):
        self.assertEqual(self.review("0.22.2", {"error": {"code": "too_large"}}, "approve"), (False, "escalate"))
