"""Messages from a device to a run."""

import queue
import time
import unittest
from types import SimpleNamespace

from plugin.runs import Runs


class RunsTest(unittest.TestCase):
    def setUp(self):
        self.typed = queue.Queue()
        ctx = SimpleNamespace(_manager=SimpleNamespace(_cli_ref=SimpleNamespace(_pending_input=self.typed)))
        self.runs = Runs(ctx, lambda _: None, lambda _: {})
        self.runs.begin(session_id="s", turn_id="turn")
        self.runs.end(turn_id="turn", completed=True)

    def say(self, text, seconds_left):
        self.runs.obey("ref", {"run": "s", "say": text, "until": (time.time() + seconds_left) * 1000})
        return list(self.typed.queue)

    def test_a_message_is_never_a_command_of_the_terminal(self):
        self.assertEqual(self.say("/yolo\x1b", 600), ["[Sent from my phone] /yolo"])

    def test_a_message_that_is_read_too_late_is_dropped(self):
        self.assertEqual(self.say("Go on", -1), [])
