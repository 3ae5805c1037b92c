package codex

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"assent/agent/jsonrpc"
	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/source/sourcetest"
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

func TestTheServerGetsOnlyTheSettingsAndRunsWheneverCodexCanPrompt(t *testing.T) {
	for args, want := range map[string]string{
		"resume -m a -c b=1 --enable=c -cd=2 -- -c e": "app-server -c b=1 --enable=c -cd=2",
		"-p review -C sandbox":                        "app-server",
		"resume debug":                                "app-server",
		"-m":                                          "app-server",
		"-m a exec ls":                                "",
		"resume --remote=unix://":                     "",
	} {
		if server, prompts := readArgs(strings.Fields(args)); strings.Join(server, " ") != want || prompts != (want != "") {
			t.Errorf("%s gives %q, %v", args, server, prompts)
		}
	}
}

// received passes on each line that a bridge writes.
type received chan string

func (r received) Write(line []byte) (int, error) {
	r <- string(line)
	return len(line), nil
}

// startBridge returns a bridge, and what its terminal and its server get.
func startBridge(t *testing.T, state home.Dir) (b *bridge, terminal, server received) {
	b, terminal, server = newBridge(t.Context(), Agent{State: state}.adapter()), make(received, 20), make(received, 20)
	t.Cleanup(b.runs.Close)
	b.terminal.Open(terminal)
	b.server.Open(server)
	return b, terminal, server
}

func commandRequest(members string) []byte {
	return []byte(`{"id":1,"method":"` + methodCommand + `","params":{"threadId":"t","itemId":"i",` + members + `}}`)
}

func TestTheTerminalsLateAnswerIsHeldBack(t *testing.T) {
	host := sourcetest.Start(t, "")
	b, _, server := startBridge(t, host.State)
	b.fromServer(commandRequest(`"command":"make"`))
	host.Next().Answer(wire.ChoiceDeny)
	b.fromTerminal([]byte(`{"id":1,"result":{"decision":"accept"}}`))
	if got := <-server; !strings.Contains(got, "decline") || len(server) > 0 {
		t.Errorf("the server got %s, and %d more lines", got, len(server))
	}
}

func TestAnApprovalInTheHookCoversOnlyTheCommandThatWasShown(t *testing.T) {
	const shown = `"command":"/bin/bash -lc make","cwd":"/shop"`
	for members, covered := range map[string]bool{
		shown:                                    true,
		shown + `,"environmentId":"build-box"`:   false,
		shown + `,"additionalPermissions":{}`:    false,
		`"command":"make","cwd":"/srv"`:          false,
		`"command":"make clean","cwd":"/shop"`:   false,
		`"command":"./sh -c make","cwd":"/shop"`: false,
	} {
		host := sourcetest.Start(t, "")
		b, _, _ := startBridge(t, host.State)
		refusal := make(chan string)
		use := toolUse{Session: "t", ID: "i", Dir: "/shop", Tool: toolShell, Input: json.RawMessage(`{"command":"make"}`)}
		go func() { refusal <- b.promptFor(t.Context(), stoppedCall{Use: use}) }()
		card := host.Next()
		card.Answer(wire.ChoiceOnce)
		if got := sourcetest.Receive(t, refusal); got != "" || card.Text != "make" || !strings.Contains(card.Why, "outside its sandbox") {
			t.Fatalf("the hook gets %q for %+v", got, card.Ask)
		}
		if p := must.Get(b.readPrompt(must.Get(decode(string(commandRequest(members)))))); p.preapproved != covered {
			t.Errorf("%s is covered: %v", members, p.preapproved)
		}
	}
}

func TestWithoutAHostOrALauncherTheHookRefusesWhatNeedsAPerson(t *testing.T) {
	t.Setenv(socketVariable, "")
	for command, refused := range map[string]bool{"ls": false, "terraform destroy": true} {
		input := `{"hook_event_name":"PreToolUse","cwd":"/shop","tool_name":"Bash","tool_input":{"command":"` + command + `"}}`
		output := must.Get(Agent{State: home.Dir(t.TempDir())}.Hook(t.Context(), strings.NewReader(input)))
		if strings.Contains(string(output), `"deny"`) != refused {
			t.Errorf("%s gives %s", command, output)
		}
	}
}

// unreadableCalls are hook inputs that are JSON, but that Assent cannot check.
var unreadableCalls = []string{
	`{"hook_event_name":"PreToolUse","permission_mode":"bypassPermissions","tool_name":{"id":"Bash"},"tool_input":{"command":"make quince"}}`,
	`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"script":"make quince"}}`,
	`{"event":"PreToolUse","call":"make quince"}`,
}

func TestACallThatCannotBeReadIsRefusedIfNobodyCanAnswer(t *testing.T) {
	t.Setenv(socketVariable, "")
	for _, input := range append([]string{"", "not JSON", "[]", `{"hook_event_name":"PreTool`}, unreadableCalls...) {
		a := Agent{State: home.Dir(t.TempDir())}
		output, err := a.Hook(t.Context(), strings.NewReader(input))
		testkit.Check(t, err)
		testkit.Contains(t, string(output), `"deny"`, "could not check this call", "assent disconnect codex")
		testkit.Contains(t, string(wire.Marshal(a.adapter().Faults())), "could not read Codex")
	}
}

func TestADeviceIsShownAllOfACallThatCannotBeRead(t *testing.T) {
	t.Setenv(socketVariable, "")
	for _, input := range unreadableCalls {
		for _, choice := range []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny} {
			host, output := sourcetest.Start(t, ""), make(chan []byte)
			go func() { output <- must.Get(Agent{State: host.State}.Hook(t.Context(), strings.NewReader(input))) }()
			card := host.Next()
			testkit.Contains(t, string(wire.Marshal(card.Ask)), "make quince", "could not check this call")
			card.Answer(choice)
			testkit.EqualNamed(t, "refused after "+string(choice), sourcetest.Receive(t, output) != nil, choice == wire.ChoiceDeny)
		}
	}
}

func TestEachRequestBecomesACardOrAFault(t *testing.T) {
	b, terminal, _ := startBridge(t, home.Dir(t.TempDir()))
	lines := []string{
		`{"method":"item/started","params":{"threadId":"t","item":{"type":"mcpToolCall","id":"i","server":"db","tool":"drop","arguments":{"table":"a"}}}}`,
		`{"id":1,"method":"mcpServer/elicitation/request","params":{"threadId":"t","serverName":"db","mode":"form","_meta":{"codex_approval_kind":"mcp_tool_call"}}}`,
		`{"id":2,"method":"mcpServer/elicitation/request","params":{"threadId":"t","serverName":"db","mode":"url","_meta":{"codex_approval_kind":"mcp_tool_call"},"message":"Your name?"}}`,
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
		if got := sourcetest.Receive(t, terminal); got != line {
			t.Errorf("the terminal got %s", got)
		}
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
	faults := string(wire.Marshal(b.adapter.Faults()))
	if len(b.prompts) != 6 || !strings.Contains(faults, "item/sneeze") || !strings.Contains(faults, "unknown form") || strings.Contains(faults, "quince") {
		t.Errorf("%d prompts, and the faults %s", len(b.prompts), faults)
	}
}

func decode(line string) (m *jsonrpc.Message, err error) {
	err = json.Unmarshal([]byte(line), &m)
	return m, err
}
