import os
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from plugin import credentials

ENV_FILE = (
    "\ufeffexport BMC_PASSWORD = 'correct horse battery' # of the rack\r\n"
    'STRIPE_KEY="quoted-\\"value\\"-here"\r\n'
    "db_pass=bare-value-of-twelve#kept # dropped\r\n"
    "# OLD_TOKEN=commented-out-value\r\n"
    "SHORT_TOKEN=elevenchars\r\n"
    "KEY_FILE=name-of-the-key-file\r\n"
    "KEYBOARD=united-states-intl\r\n"
    "UNUSED_SECRET=never-in-a-command\r\n"
)


class CredentialsTest(unittest.TestCase):
    def test_only_credentials_that_a_request_holds_are_named(self):
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as project:
            Path(home, ".env").write_bytes(ENV_FILE.encode())
            Path(project, ".env").write_text("GITHUB_PAT=value-of-the-project")
            wanted = ["correct horse battery", 'quoted-"value"-here', "bare-value-of-twelve#kept"]
            wanted += ["value-of-the-project", "from-the-environment"]
            others = ["commented-out-value", "elevenchars", "name-of-the-key-file", "united-states-intl"]
            ask = {"agent_home": home, "cwd": project, "backend": "local", "tool": {"input": {"a": wanted + others}}}
            with mock.patch.dict(os.environ, {"MY_APIKEY": "from-the-environment", "PWD": project}, clear=True):
                self.assertEqual(credentials.within(ask), sorted(wanted))

    def test_an_env_file_that_cannot_be_read_costs_nothing(self):
        with tempfile.TemporaryDirectory() as home:
            os.mkfifo(Path(home, ".env"))
            self.assertEqual(credentials.within({"agent_home": home, "cwd": "a\0b", "backend": "local"}), [])
