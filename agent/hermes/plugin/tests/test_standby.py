"""What the standby program is given."""

import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from plugin.standby import Standby

PROGRAM = """#!/bin/sh
read -r line
echo "{\\"key\\": \\"$MODEL_API_KEY\\", \\"home\\": \\"$HOME\\"}"
"""


class StandbyTest(unittest.TestCase):
    def test_the_program_gets_none_of_the_credentials_of_hermes(self):
        state = self.enterContext(tempfile.TemporaryDirectory())
        program = Path(state, "bin", "assent")
        program.parent.mkdir()
        program.write_text(PROGRAM)
        program.chmod(0o700)
        standby = Standby(state)
        self.addCleanup(standby.stop)
        with mock.patch.dict(os.environ, MODEL_API_KEY="made-up", HOME=state):
            self.assertEqual(standby.ask({"check": {}}), {"key": "", "home": state})
