package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"

	"assent/agent/hookfile"
	"assent/agent/patch"
	"assent/source"
	"assent/wire"
)

const eventToolUse = "PreToolUse"

// toolUse is the hook's input.
type toolUse struct {
	Event   string          `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Turn    string          `json:"turn_id"`
	ID      string          `json:"tool_use_id"`
	Dir     string          `json:"cwd"`
	Mode    string          `json:"permission_mode"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
}

// stoppedCall is what the hook asks the launcher to put to a person.
type stoppedCall struct {
	Turn, Item string
	Ask        wire.Ask
}

func (u *toolUse) ask() wire.Ask {
	ask := wire.Ask{Kind: wire.KindApproval, Asker: asker(u.Dir), Dir: u.Dir, Run: u.Session, Tool: &wire.Tool{Name: u.Tool}}
	var input struct{ Command string }
	_ = json.Unmarshal(u.Input, &input) // Any other input is shown whole, as a tool's.
	if u.Tool == toolPatch {
		ask.Edits = patch.Read(input.Command)
	}
	switch {
	case u.Tool == toolShell && input.Command != "":
		ask.Text = input.Command
	case len(ask.Edits) > 0:
		ask.Subject = wire.SubjectEdit
	default:
		ask.Subject, ask.Tool = wire.SubjectTool, hookfile.Tool(u.Tool, u.Input)
	}
	return ask
}

// Hook implements agent.Hooked. Codex lets a hook refuse a call, but not raise a prompt, so the hook waits for a person itself.
func (a Agent) Hook(ctx context.Context, input io.Reader) ([]byte, error) {
	var use toolUse
	assent := a.adapter()
	err := hookfile.Read(input, &use)
	if err == nil && (use.Event != eventToolUse || use.Tool == "") {
		err = fmt.Errorf("the event %q is unknown, or names no tool", use.Event)
	}
	if err != nil {
		assent.Fault("Assent could not read Codex: %v", err)
		return nil, err
	}
	ask, refusal := use.ask(), ""
	switch checked := assent.Gate(ctx, ask); {
	case checked.Action == wire.CheckDeny:
		refusal = source.Refusal(checked)
	case checked.Action == wire.CheckAsk && (checked.Binding || use.Mode != "bypassPermissions"):
		stopped := stoppedCall{use.Turn, use.ID, ask}
		stopped.Ask.Why = checked.Why + "."
		if refusal, err = askLauncher(ctx, stopped); err != nil {
			refusal = assent.AskInstead(ctx, ask, checked)
		}
	}
	if refusal == "" {
		return nil, nil
	}
	return hookfile.Permission("deny", refusal), nil
}

// askLauncher has `assent codex` show a prompt in the terminal as well as on the devices. It returns "" if the call is approved.
func askLauncher(ctx context.Context, call stoppedCall) (refusal string, err error) {
	socket := os.Getenv(socketVariable)
	if socket == "" {
		return "", errors.New("there is no launcher")
	}
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://launcher/ask", bytes.NewReader(wire.Marshal(call)))
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch response.StatusCode {
	case http.StatusNoContent:
		return "", nil
	case http.StatusForbidden:
		return cmp.Or(strings.TrimSpace(string(text)), denied), nil
	}
	return "", errors.Join(errors.New(response.Status), err)
}
