package suite

import (
	"bytes"
	"encoding/json"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/wire"
)

// Editor is a client of the Agent Client Protocol with one session, as a person uses it.
type Editor struct {
	// Session is the id of the session.
	Session string

	test  func() *testing.T
	cmd   *exec.Cmd
	input io.Writer

	mu       sync.Mutex
	received []Received
	sent     int
	// answered has the ids of the agent's requests to which the editor has responded.
	answered []string
}

// Received is a message from the agent's side.
type Received struct {
	ID, Result, Error json.RawMessage
	Method            string
	Params            struct {
		ToolCall struct{ ToolCallID string }
		Options  []struct{ OptionID, Kind string }
		Update   struct {
			SessionUpdate, ToolCallID, Status string
			Content                           json.RawMessage
		}
	}
}

// StartEditor starts an agent, and opens a session in the agent's folder. test returns the test that is running.
func StartEditor(test func() *testing.T, cmd *exec.Cmd) *Editor {
	t := test()
	t.Helper()
	e, errors := &Editor{test: test, cmd: cmd}, new(bytes.Buffer)
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = errors, &syscall.SysProcAttr{Setpgid: true}, time.Second
	e.input, _ = cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go e.read(output)
	t.Cleanup(func() {
		e.Kill()
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("the editor got %s\nthe agent's errors:\n%s", wire.Marshal(e.all()), errors)
		}
	})
	e.Response(e.request("initialize", object{"protocolVersion": 1, "clientCapabilities": object{}}))
	var opened struct{ SessionID string }
	response := e.Response(e.request("session/new", object{"cwd": cmd.Dir, "mcpServers": []object{}}))
	if json.Unmarshal(response.Result, &opened) != nil {
		t.Fatalf("no session was made: %s", response.Error)
	}
	e.Session = opened.SessionID
	return e
}

func (e *Editor) read(output io.Reader) {
	for messages := json.NewDecoder(output); ; {
		var message Received
		if messages.Decode(&message) != nil {
			return
		}
		e.mu.Lock()
		e.received = append(e.received, message)
		e.mu.Unlock()
	}
}

func (e *Editor) all() []Received {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.received)
}

func (e *Editor) write(message object) {
	message["jsonrpc"] = "2.0"
	if _, err := e.input.Write(append(wire.Marshal(message), '\n')); err != nil {
		e.test().Fatal(err)
	}
}

func (e *Editor) request(method string, params object) (id int) {
	e.sent++
	e.write(object{"id": e.sent, "method": method, "params": params})
	return e.sent
}

// Response waits for the response to a request.
func (e *Editor) Response(id int) (response Received) {
	rig.Eventually(e.test(), "the agent's response", func() bool {
		return slices.ContainsFunc(e.all(), func(m Received) bool {
			response = m
			return m.Method == "" && bytes.Equal(m.ID, wire.Marshal(id))
		})
	})
	return response
}

// Idle waits for the end of the editor's last turn.
func (e *Editor) Idle() Received { return e.Response(e.sent) }

// Send implements Session. As editors do, it waits for the end of the last turn.
func (e *Editor) Send(text string) {
	e.Idle()
	e.request("session/prompt", object{"sessionId": e.Session, "prompt": []object{{"type": "text", "text": text}}})
}

// Prompts returns the requests for permission that the editor still shows. An update of its call's status closes one.
func (e *Editor) Prompts() (open []Received) {
	for _, m := range e.all() {
		if m.Method == "session/request_permission" && !slices.Contains(e.answered, string(m.ID)) {
			open = append(open, m)
		}
		if update := m.Params.Update; update.Status != "" && update.Status != "pending" {
			open = slices.DeleteFunc(open, func(prompt Received) bool { return prompt.Params.ToolCall.ToolCallID == update.ToolCallID })
		}
	}
	return open
}

// Prompted implements Session.
func (e *Editor) Prompted() {
	rig.Eventually(e.test(), "one prompt in the editor", func() bool { return len(e.Prompts()) == 1 })
}

// Approve implements Session.
func (e *Editor) Approve() { e.Pick("allow_once") }

// Pick answers the prompt with its option of a kind.
func (e *Editor) Pick(kind string) {
	e.Prompted()
	prompt := e.Prompts()[0]
	for _, option := range prompt.Params.Options {
		if option.Kind == kind {
			e.answered = append(e.answered, string(prompt.ID))
			e.write(object{"id": prompt.ID, "result": object{"outcome": object{"outcome": "selected", "optionId": option.OptionID}}})
			return
		}
	}
	e.test().Fatalf("the prompt has no option of the kind %s", kind)
}

// Shows implements Session.
func (e *Editor) Shows(text string) {
	rig.Eventually(e.test(), "the editor to show "+text, func() bool {
		return slices.ContainsFunc(e.all(), func(m Received) bool { return strings.Contains(string(m.Params.Update.Content), text) })
	})
}

// Kill implements Session.
func (e *Editor) Kill() { _ = syscall.Kill(-e.cmd.Process.Pid, syscall.SIGKILL) }
