"""How sudo refuses a password, in the words of several versions and languages."""

import json
import sys
import unittest
from types import SimpleNamespace
from unittest import mock

from plugin import sudo
from plugin.call import Call


class SudoTest(unittest.TestCase):
    def test_only_a_refused_password_is_forgotten(self):
        for output, refused in {
            "Sorry, try again.\n\nsudo: no password was provided\nsudo: 1 incorrect password attempt": True,
            "building\nsudo: 1 Fehlversuch bei der Passwort-Eingabe": True,
            "sudo: 1 次错误密码尝试": True,
            "sudo-rs: Authentication failed, try again.": True,
            "sudo: nosuch: command not found": False,
            "sudo: unable to resolve host desk": False,
            "Jan 4 desk sudo: ann : 1 incorrect password attempt ; TTY=pts/0": False,
        }.items():
            kept = ["pw"]
            cache = SimpleNamespace(_get_cached_sudo_password=kept[-1].strip, _set_cached_sudo_password=kept.append)
            call = Call("terminal", {"command": "sudo true"}, "", "")
            with self.subTest(output), mock.patch.dict(sys.modules, {"tools.terminal_tool_sudo": cache}):
                sudo.forget_if_refused(call, json.dumps({"output": output}))
                self.assertEqual(kept[-1], "" if refused else "pw")
                self.assertEqual(["wrong" in sudo.problem(call) for _ in range(2)], [refused, False])
