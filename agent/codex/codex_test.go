package codex

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"assent/internal/home"
	"assent/internal/must"
	"assent/wire"
)

func TestOnlyTheScriptOfASystemShellIsUnwrapped(t *testing.T) {
	for command, want := range map[string]string{
		`/bin/bash -lc 'make all'`:           "make all",
		`/bin/zsh -c "echo 'a' \"b\" "'$X*'`: `echo 'a' "b" $X*`,
		`/bin/bash -lc pwd`:                  "pwd",
		`./bash -lc 'make all'`:              "",
		`/bin/bash -lc 'make' all`:           "",
		`/bin/bash -lc "make $X"`:            "",
		`/bin/bash -lc 'make'; reboot`:       "",
	} {
		if got := unwrapped(command); got != want && (want != "" || got != command) {
			t.Errorf("%s is shown as %s", command, got)
		}
	}
}

func TestTheServerGetsOnlyTheSettings(t *testing.T) {
	if got := strings.Join(serverArgs(strings.Fields("resume -m a -c b=1 --enable=c -- -c d")), " "); got != "app-server -c b=1 --enable=c" {
		t.Error(got)
	}
}

func TestEachRequestBecomesACardOrAFault(t *testing.T) {
	b := newBridge(t.Context(), Agent{State: home.Dir(t.TempDir())}.adapter())
	defer b.runs.Close()
	var passed []string
	b.terminal.open(func(line []byte) error {
		passed = append(passed, string(line))
		return nil
	})
	lines := []string{
		`{"method":"item/started","params":{"threadId":"t","item":{"type":"mcpToolCall","id":"i","server":"db","tool":"drop","arguments":{"table":"a"}}}}`,
		`{"id":1,"method":"mcpServer/elicitation/request","params":{"threadId":"t","serverName":"db","_meta":{"codex_approval_kind":"mcp_tool_call"}}}`,
		`{"id":2,"method":"mcpServer/elicitation/request","params":{"threadId":"t","serverName":"db","message":"Your name?"}}`,
		`{"id":3,"method":"item/permissions/requestApproval","params":{"threadId":"t","permissions":{"network":{"enabled":true}}}}`,
		`{"id":4,"method":"item/commandExecution/requestApproval","params":{"threadId":"t","networkApprovalContext":{"host":"example.org"}}}`,
		`{"id":5,"method":"item/fileChange/requestApproval","params":{"threadId":"t","itemId":"unseen"}}`,
		`{"id":6,"method":"item/tool/requestUserInput","params":{"threadId":"t","questions":[{"question":"Token?","isSecret":true}]}}`,
		`{"id":7,"method":"item/sneeze/requestApproval","params":{}}`,
		`{"id":8,"method":"item/commandExecution/requestApproval","params":{"command":["quince"]}}`,
		`not JSON`,
	}
	for _, line := range lines {
		b.fromServer([]byte(line))
	}
	if fmt.Sprint(passed) != fmt.Sprint(lines) {
		t.Errorf("the terminal got %v", passed)
	}
	for id, want := range map[string]string{
		"1": "db: drop\ntable = a", "2": "Waiting at the computer: db: Your name?", "3": "request_permissions\nnetwork := {\"enabled\":true}",
		"4": "network_access\nhost = example.org", "5": "Waiting at the computer", "6": "Waiting at the computer: Token?",
	} {
		p := must.Get(b.readPrompt(must.Get(decode(lines[must.Get(strconv.Atoi(id))]))))
		must.Do(p.ask.Tidy())
		if !strings.HasPrefix(p.ask.Text, want) || p.ask.WatchOnly != strings.HasPrefix(want, "Waiting") || b.prompts[id] == nil {
			t.Errorf("request %s gives %+v", id, p.ask)
		}
	}
	faults := string(wire.Marshal(b.assent.Faults()))
	if len(b.prompts) != 6 || !strings.Contains(faults, "item/sneeze") || !strings.Contains(faults, "unknown form") || strings.Contains(faults, "quince") {
		t.Errorf("%d prompts, and the faults %s", len(b.prompts), faults)
	}
}

func decode(line string) (m *message, err error) {
	err = json.Unmarshal([]byte(line), &m)
	return m, err
}
