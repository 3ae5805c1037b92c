"""An answer from a device loses to one that Hermes already has, and counts only once Hermes has taken it."""

import math
import queue
import threading
import unittest
from types import SimpleNamespace

from plugin import wire
from plugin.approvals import QueuedApproval
from plugin.call import Call, Flag
from plugin.terminal import TerminalPrompt


class AnswersTest(unittest.TestCase):
    def setUp(self):
        self.call = Call("terminal", {"command": "rm -r a"}, "", "")
        self.flag = Flag("rm -r a", "delete", [], "session", in_terminal=False, deadline=-math.inf)
        self.entry = SimpleNamespace(data={}, event=threading.Event(), result=None)
        table = SimpleNamespace(_gateway_queues={"session": [self.entry]}, _lock=threading.Lock())
        self.queued = QueuedApproval(self.call, self.flag, table, self.entry)

    def test_a_key_press_in_the_terminal_that_came_first_wins(self):
        keys = queue.Queue()
        state = {"response_queue": keys}
        prompt = TerminalPrompt(self.call, SimpleNamespace(_approval_state=state), "approval", state)
        keys.put("deny")
        self.assertEqual((prompt.write({"choice": "once"}), list(keys.queue)), (False, ["deny"]))

    def test_an_answer_to_a_queued_approval_that_came_first_wins(self):
        self.entry.result = "deny"
        self.entry.event.set()
        self.assertEqual((self.queued.write({"choice": "once"}), self.entry.result), (False, "deny"))

    def test_an_approval_that_hermes_read_too_late_has_expired(self):
        self.assertTrue(self.queued.write({"choice": "once"}))
        self.queued.choice, self.flag.choice = "once", "timeout"
        self.assertEqual(self.queued.ending(), wire.ended(wire.EXPIRED))
