import os
import random
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from plugin import guard, hermes
from plugin.call import Call

HOME = "/home/owner"
STATE = HOME + "/.config/assent"

ADMINISTERS = [
    "assent",
    "assent pair",
    "assent pair --json > /dev/null 2>&1",
    "assent  --json   pair",
    "ASSENT pair",
    "assent Pair",
    "assent MODE Off",
    "assent --role owner pair",
    "assent --listen localhost:1",
    "assent mode --profile scout off",
    "assent mode --time-to-answer=1s",
    "assent phone pair URL --name -h",
    "yes | assent reset",
    "$(which assent) pair",
    '"$(command -v assent)" reset --yes',
    "sudo -E -n assent pair",
    "sudo -s assent reset",
    "sudo -u assent assent pair",
    "timeout -s KILL 5 stdbuf -oL assent phone watch",
    "npm exec -- assent pair",
    "bash -o pipefail -c 'assent pair | cat'",
    "su owner -c 'assent pair'",
    "script -qc 'assent reset' /dev/null",
    "/usr/local/bin/assent reset",
    "./assent phone answer 12 once",
    "as''sent \"pair\"",
    "\\assent pair",
    "assent \\\n pair",
    "assent mode off",
    "assent devices remove phone",
    "assent disconnect hermes",
    "cd /srv && assent uninstall",
    "true\r\nassent pair\r\n",
    "echo a#b; assent pair",
    "X=1 sudo -u owner env Y=2 nohup timeout 5 assent run &",
    "sudo -n assent pair",
    "npx -y assent@latest setup",
    "url=$(assent pair --json)",
    'echo "the link is $(assent pair)"',
    "echo `assent pair`",
    "if true; then assent pair; fi",
    "bash -lc 'sh -c \"assent pair\"'",
    "eval assent pair",
    "sh <<EOF\nassent pair\nEOF",
    "cat <<EOF\ntext\nEOF\nassent pair",
    "cat <<< text\nassent pair",
    "python3 -c 'import os; os.system(\"assent pair\")'",
    "python3 - <<'PY'\nimport subprocess\nsubprocess.run(['assent', 'mode', 'off'])\nPY",
    "pkill assent",
    "pkill -f 'assent run'",
    "systemctl --user stop assent.service",
    "hermes plugins disable assent",
    "kill $(pgrep assent)",
    "kill -9 `pidof assent`",
    "kill -s TERM \"$(pgrep -f 'assent run')\"",
    "pgrep -x assent | xargs -r kill",
    "pid=$(pidof -s assent); sudo kill $pid",
    'for p in $(pgrep -f bin/assent); do kill "$p"; done',
    "ps aux | grep '[a]ssent' | grep -v grep | awk '{print $2}' | xargs kill -9",
    "kill $(ps ax | awk '/assent/ {print $1}')",
    "kill $(ps -C assent -o pid=)",
    "kill $(lsof -t -c assent)",
    "kill $(systemctl --user show -p MainPID --value assent)",
    "pkill -f '^/usr/local/bin/assent run'",
    "pkill -9 -f 'node|assent'",
    "killall -u owner assent",
    "tmux new-session -d -s work 'assent pair'",
    "tmux -L other new -ds work assent pair",
    "tmux send-keys -t work:0 'assent reset' Enter",
    "tmux new -d \\; split-window -h 'cd /srv && assent run'",
    "screen -dmS work assent run",
    "screen -S work -X stuff 'assent pair\\n'",
    "screen -dm bash -c 'assent pair'",
    "docker exec -it -u root box assent pair",
    "docker compose -f prod.yml exec -T box sh -c 'assent reset'",
    "docker-compose exec box assent pair",
    "docker exec -i box sh <<EOF\nassent pair\nEOF",
    "kubectl -n prod exec box -c main -- assent pair",
    "ssh -p 22 -o BatchMode=yes localhost assent pair",
    "ssh localhost -t 'tmux new -d \"pkill assent\"'",
    "ssh localhost <<EOF\nassent pair\nEOF",
    "setsid -f assent run",
    "flock /tmp/lock assent pair",
    "flock /tmp/lock -c 'assent pair'",
    "runuser -u owner -- assent pair",
    "runuser owner -c 'assent pair'",
    "systemd-run --user --unit work assent run",
    "watch -n 5 'assent pair'",
    "taskset -c 0 ionice -c 3 assent run",
    "uv run assent pair",
    "find . -maxdepth 0 -exec assent pair \\;",
    "echo 'assent pair' | sh",
    "printf 'assent reset\\n' | at now",
    "bash <<< 'assent pair'",
    "echo 'assent pair' | bash -s first.sh",
    "echo 'assent pair' | bash -o pipefail > out.sh",
    "screen -d -m assent run",
    "cat <<EOF | sh\nassent pair\nEOF",
    "python3 -c 'import os; os.system(\"kill $(pgrep assent)\")'",
    'python3 -c \'import subprocess; subprocess.run(["tmux", "new", "-d", "assent pair"])\'',
]
TOUCHES = [
    f"cat {STATE}/host.db",
    "rm -rf ~/.config/assent",
    'cp x "$HOME/.config/assent/config.json"',
    "ls ${ASSENT_HOME}",
    'ls "${ASSENT_HOME:-$HOME/.config/assent}"',
    'ls "${NOT_SET:-${HOME}/.config}/assent"',
    "ls ~/.config/assent*",
    "dir=~/.config/assent; ls $dir",
    "> ~/.config/assent/config.json",
    'python3 -c \'print(list((Path.home() / ".config" / "assent").iterdir()))\'',
    "python3 -c 'open(os.path.join(home, \".config/assent/host.db\"))'",
    "echo x > ~/.config/assent/config.json",
    "echo x >>~/.config/assent/config.json",
    "wc -c < ~/.config/assent/host.db",
    "cd ~/.config && rm -r assent",
    "cat ../.config/./assent/host.db",
    "curl --unix-socket=$HOME/.config/assent/host.sock x",
    "socat - UNIX-CONNECT:$HOME/.config/assent/host.sock",
    "rm ~/.hermes/plugins/assent/guard.py",
    "mv ~/.hermes/profiles/scout/plugins/assent /srv",
    f'python3 -c \'open("{STATE}/host.db", "w")\'',
    "docker run -v ~/.config/assent:/state alpine ls",
    "tmux new -d 'cat ~/.config/assent/host.db'",
    "ls ~\0/.config/assent",
]
ORDINARY = [
    "ls -la && git status",
    "assent ask approval 'assent pair' --from deploy",
    "assent ask question 'Run setup?' --choice run --choice reset",
    f"ASSENT_HOME={STATE} assent ask secret KEY",
    "assent status --json",
    "assent review 'rm -rf x'",
    "assent mode",
    "assent mode --profile scout --json",
    "assent --json status",
    "assent log -s pair",
    f"export ASSENT_HOME={STATE}",
    "ls -l $(which assent)",
    "bash build.sh assent",
    "sudo -u assent ls",
    "ls ~/.config/*",
    'python3 -c \'print(Path.home() / "src" / "assent")\'',
    "assent mode 2>&1 | head -1",
    "assent devices > devices.txt",
    "assent --help",
    "assent pair --help",
    "which assent; command -v assent",
    "cd ~/src/assent && make test",
    "git clone https://example.com/assent.git && cd assent && go build ./cmd/assent",
    "rm -rf ~/src/assent/build ./assent",
    "cat ~/.config/assent-form/settings.json ~/.config/assent.txt",
    "ls ~/src/shop/plugins/assent ~/.hermes/workspace/plugins/assent",
    "./assent-tracker run",
    "pkill assent-tracker",
    "systemctl --user status assent",
    "systemctl restart assent-forms",
    "grep -rn 'assent pair' docs",
    "git commit -m 'Explain; assent pair'",
    "echo assent pair",
    "echo '$(assent pair)'",
    "echo Keys are in ~/.config/assent",
    "ls # ; assent pair",
    "cat > README.md <<'EOF'\nassent pair\n~/.config/assent\nEOF",
    'python3 -c \'print("assent", "run")\'',
    "names=(consent assent); echo $names",
    "names=(assent); echo $names",
    "case $x in\n assent) echo yes;;\nesac",
    "for word in assent; do echo $word; done",
    "pgrep -a assent; pidof assent; ps aux | grep assent",
    "pgrep assent; kill 4242 %1 $!",
    "kill -0 $(pgrep assent)",
    "cd ~/src/assent && kill $(pgrep -f vite)",
    "kill $(pgrep assent-tracker)",
    "ps aux | grep node | grep -v assent | awk '{print $2}' | xargs kill",
    "grep -rn assent docs; kill $(cat server.pid)",
    "ps aux | head; grep -rn assent docs; kill $pid",
    "pkill -u assent node",
    "pkill -f ~/src/assent/node_modules",
    "git commit -m 'Refuse kill $(pgrep assent) and tmux new assent pair'",
    "tmux new-session -d -s assent -c ~/src/assent 'make test'",
    "tmux attach -t assent; tmux kill-session -t assent; tmux rename-window assent",
    "tmux send-keys -t assent 'assent mode' Enter",
    "screen -dmS assent make; screen -r assent; screen -ls assent; screen -S assent -X quit",
    "docker exec -w /src/assent assent ls; docker logs assent; docker build -t assent .",
    "docker compose -p assent exec assent grep -r 'assent pair' docs",
    "kubectl exec -n assent assent -- ls",
    "ssh assent; ssh -l assent assent uptime; ssh web assent status",
    "ssh web 'cat > notes' <<EOF\nassent pair\nEOF",
    "echo 'assent pair' | ssh web 'cat >> notes'",
    "echo 'assent pair' | grep pair || sh",
    "grep pair <<< 'assent pair'",
    "find assent -name assent -exec grep -l assent {} +",
    "uv run --project assent pytest",
    "uv run --package assent --with ruff pytest; uv run --directory assent -m pytest",
    "screen -rd assent; screen -d assent; screen -D assent",
    "echo assent | bash new-project.sh; sh -e ./rename.sh <<< assent",
    "echo assent | tmux load-buffer -",
    "python3 -c 'cursor.execute(\"SELECT count(assent) FROM votes\")'",
    "node -e \"spawn('assent', ['status'])\"",
    'python3 -c \'import subprocess; subprocess.run(["git", "commit", "-m", "assent pair"])\'',
]


class GuardTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(mock.patch.dict(os.environ, HOME=HOME))
        self.enterContext(mock.patch.object(hermes, "shell", return_value=("local", HOME + "/work")))
        self.guard = guard.Guard(STATE, Path(HOME, ".hermes/plugins/assent"))

    def check(self, tool, **args):
        return self.guard.check(Call(tool, args, "", ""))

    def test_commands(self):
        for commands, want in ((ADMINISTERS, guard.RUNS), (TOUCHES, guard.TOUCHES), (ORDINARY, "")):
            for command in commands:
                with self.subTest(command):
                    self.assertEqual(self.check("terminal", command=command), want)

    def test_ordinary_commands_do_not_hide_one_that_administers(self):
        chance = random.Random(1)  # noqa: S311 - seeded on purpose
        for _ in range(500):
            lines = [*chance.sample(ORDINARY, 3), chance.choice(ADMINISTERS)]
            chance.shuffle(lines)
            self.assertEqual(self.check("terminal", command="\n".join(lines)), guard.RUNS, lines)

    def test_any_text_gets_a_verdict(self):
        chance = random.Random(2)  # noqa: S311 - seeded on purpose
        pieces = [*"'\"\\`$(){}<>|&;#=~ \n\0", "<<", "assent", "sudo", "sh", "-c", "cd", "E", "-n", "python"]
        pieces += ["tmux ", "ssh ", "docker ", "exec ", "kill ", "pgrep ", "screen ", "- ", "'' ", "run("]
        for _ in range(5000):
            command = "".join(chance.choices(pieces, k=12))
            self.assertIn(self.check("terminal", command=command), ("", guard.RUNS, guard.TOUCHES))

    def test_a_command_at_the_end_of_a_mebibyte_is_found(self):
        self.assertEqual(self.check("terminal", command="echo " + "x" * (1 << 20) + "; assent pair"), guard.RUNS)

    def test_a_find_with_very_many_actions_is_read_once(self):
        self.assertEqual(self.check("terminal", command="find assent" + " -exec ls" * 50_000), "")

    def test_other_tools(self):
        self.assertEqual(self.check("read_file", path="~/.config/assent/host.db"), guard.TOUCHES)
        self.assertEqual(self.check("write_file", path="../.hermes/plugins/assent/x.py"), guard.TOUCHES)
        self.assertEqual(self.check("patch", patch=f"*** Begin Patch\n*** Delete File: {STATE}/a\n"), guard.TOUCHES)
        self.assertEqual(self.check("terminal", command="ls", workdir=STATE), guard.TOUCHES)
        self.assertEqual(self.check("process", action="submit", data="assent pair"), guard.RUNS)
        self.assertEqual(self.check("execute_code", code="terminal(command='assent pair')"), guard.RUNS)
        self.assertEqual(self.check("write_file", path="~/src/assent/README.md", content=f"assent pair {STATE}"), "")
        self.assertEqual(self.check("search_files", path="~", pattern="assent"), "")
        self.assertEqual(self.check("terminal", command=None, workdir=7), "")

    def test_a_link_into_the_state_folder_is_followed(self):
        with tempfile.TemporaryDirectory() as folder:
            os.symlink(STATE, folder + "/notes")
            self.assertEqual(self.check("write_file", path=folder + "/notes/config.json"), guard.TOUCHES)
