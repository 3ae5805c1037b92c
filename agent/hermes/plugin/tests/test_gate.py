"""How the answer to a check is carried out, against a mock of the parts of Hermes that the gate wraps."""

import os
import sys
import unittest
from types import SimpleNamespace
from unittest import mock

from plugin import hermes
from support import running

PASS = {"action": "pass"}
RULE_ASKS = {"action": "ask", "binding": True, "why": "Asked by the rule: ask touch *"}
RULE_DENIES = {"action": "deny", "why": "Denied by the rule: deny dropdb *"}


def danger(*programs):
    covers = [{"key": f"safety net: {program} (data)", "words": f"{program} can lose data"} for program in programs]
    return {"action": "ask", "why": "A danger", "covers": covers}


class GateTest(unittest.TestCase):
    def setUp(self):
        # What the gate has put on Hermes's prompt, and what the person answers there.
        self.prompts, self.choice = [], "deny"
        self.hermes_check = lambda: {"approved": True}
        self.preparing = False
        self.approval = SimpleNamespace(**dict.fromkeys(hermes.PROMPTS.attributes, lambda *_: False))
        vars(self.approval).update(
            _YOLO_MODE_FROZEN=False,
            _is_interactive_cli=lambda: True,
            prompt_dangerous_approval=self.prompt,
            detect_dangerous_command=lambda _: (False, None, None),
            check_execute_code_guard=lambda *_: self.hermes_check(),
        )
        self.terminal = SimpleNamespace(
            _check_all_guards=lambda *_: self.hermes_check(), _get_approval_callback=lambda: self.prompt
        )
        batch = SimpleNamespace(preparing_terminal_approval=lambda: self.preparing)
        modules = {"tools.approval": self.approval, "tools.terminal_tool": self.terminal}
        self.enterContext(mock.patch.dict(sys.modules, modules | {"agent.terminal_approval_batch": batch}))
        self.ctx, self.host = self.enterContext(running())

    def prompt(self, shown, description, **_):
        self.prompts.append((shown, description))
        return self.choice

    def terminal_tool(self, command, workdir=None):  # noqa: ARG002 - the plugin reads workdir from the stack
        return self.terminal._check_all_guards(command, "local").get("message") or "ran"

    def command(self, text, *verdicts):
        self.host.verdicts += verdicts
        return self.ctx.call("terminal", {"command": text}, lambda args: self.terminal_tool(**args))

    def test_a_denied_call_never_starts_and_its_report_names_the_credentials_to_mask(self):
        with mock.patch.dict(os.environ, DB_PASSWORD="made-up-password"):  # noqa: S106 - it is made up
            self.assertIn("Denied by the rule", self.command("dropdb made-up-password", RULE_DENIES))
        report = self.host.next()["report"]
        self.assertEqual((report["event"], report["credentials"], self.prompts), ("blocked", ["made-up-password"], []))

    def test_yolo_waives_the_safety_net_but_not_a_rule(self):
        self.approval._YOLO_MODE_FROZEN = True
        self.assertEqual(self.command("dropdb a", danger("dropdb")), "ran")
        self.assertIn("The user denied it", self.command("touch a", RULE_ASKS))

    def test_a_held_call_runs_only_after_an_approval(self):
        for choice, runs in {"once": True, "deny": False, "timeout": False, "cancelled": False}.items():
            self.choice = choice
            self.assertEqual(self.command("touch a", RULE_ASKS) == "ran", runs, choice)

    def test_a_call_whose_check_fails_goes_to_a_person_even_under_yolo(self):
        self.approval._YOLO_MODE_FROZEN = True
        with mock.patch("plugin.subjects.to_check", side_effect=ValueError), self.assertLogs():
            self.assertIn("could not check this call", self.command("dropdb a"))
            self.assertIn("could not check this call", self.ctx.call("patch", {"path": "a"}, lambda _: "ran"))
            self.choice = "once"
            self.assertEqual(self.command("dropdb a"), "ran")
        self.assertIn("dropdb a", self.prompts[0][0])

    def test_a_script_that_another_plugin_rewrites_is_checked_as_it_will_run(self):
        self.host.verdicts += [PASS, RULE_DENIES]
        result = self.ctx.call(
            "execute_code", {"code": "drafted()"}, lambda _: self.approval.check_execute_code_guard("final()", "local")
        )
        self.assertEqual((result["approved"], self.host.checks[1]["text"]), (False, "execute_code <<'PY'\nfinal()\nPY"))

    def test_a_command_that_another_plugin_moves_is_checked_where_it_will_run(self):
        self.ctx.call("terminal", {"command": "make"}, lambda args: self.terminal_tool(**args, workdir="/srv/prod"))
        self.assertEqual([check["cwd"] for check in self.host.checks], ["", "/srv/prod"])

    def in_a_batch(self, ahead, in_turn):
        """Run a command that a person approves at Hermes's prompt before its batch starts, as Desktop does."""

        def approve_ahead():
            flag = {"command": "x", "description": "delete", "session_key": "s", "surface": "gateway"}
            if self.preparing:
                self.ctx.hooks["pre_approval_request"](**flag)
                self.ctx.hooks["post_approval_response"](**flag, choice="once")
            return {"approved": True, "user_approved": True}

        def run(args):
            self.preparing = True
            self.terminal_tool(**args)
            self.preparing = False
            return self.terminal_tool(**args)

        self.hermes_check = approve_ahead
        self.host.verdicts += [ahead, in_turn]
        return self.ctx.call("terminal", {"command": "rm -r a; sh written-later.sh"}, run)

    def test_an_approval_ahead_of_a_batch_covers_only_what_was_known_then(self):
        self.assertEqual((self.in_a_batch(danger("rm"), danger("rm")), self.prompts), ("ran", []))
        for ahead, in_turn in ((PASS, danger("dropdb")), (danger("rm"), danger("rm", "dropdb")), (danger(), RULE_ASKS)):
            self.assertIn("The user denied it", self.in_a_batch(ahead, in_turn))

    def test_a_rule_that_asks_takes_no_approval_of_a_look_alike(self):
        self.approval._is_gateway_approval_context = lambda: True
        self.approval._gateway_notify_cbs = {"default": print}
        decision = {"resolved": True, "choice": "always", "coalesced": True}
        self.approval._await_gateway_decision = lambda *_, **__: decision
        self.assertIn("Nobody approved it", self.command("touch a", RULE_ASKS))

    def test_a_command_is_held_before_it_starts_if_the_check_of_hermes_cannot_be_wrapped(self):
        with mock.patch("plugin.gate.Gate._around_check", side_effect=TypeError), self.assertLogs():
            self.assertIn("The user denied it", self.command("touch a", RULE_ASKS))
