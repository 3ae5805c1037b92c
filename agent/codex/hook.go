package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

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

// ask returns the call as it is checked and shown. For a command, Codex gives the command's own folder as Dir.
func (u *toolUse) ask(adapter source.Adapter) wire.Ask {
	ask := wire.Ask{Kind: wire.KindApproval, Asker: adapter.AskerIn(u.Dir), Dir: u.Dir, Run: u.Session, Tool: &wire.Tool{Name: u.Tool}}
	var input struct{ Command string }
	_ = json.Unmarshal(u.Input, &input) // Any other input is shown whole, as a tool's.
	if u.Tool == toolPatch {
		ask.Edits = patch.Read(input.Command, patch.Codex)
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
	adapter := a.adapter()
	err := hookfile.Read(input, &use)
	if err == nil && (use.Event != eventToolUse || use.Tool == "") {
		err = fmt.Errorf("the event %q is unknown, or names no tool", use.Event)
	}
	if err != nil {
		adapter.Fault("Assent could not read Codex: %v", err)
		return nil, err
	}
	var refusal string
	ask := use.ask(adapter)
	switch checked := adapter.Gate(ctx, ask); {
	case checked.Action == wire.CheckDeny:
		refusal = source.Refusal(checked)
	case checked.Action == wire.CheckAsk && (checked.Binding || use.Mode != "bypassPermissions"):
		refusal, err = askLauncher(ctx, stoppedCall{use, checked})
		if err != nil {
			refusal = adapter.AskInstead(ctx, ask, checked)
		}
	}
	if refusal == "" {
		return nil, nil
	}
	return hookfile.Permission("deny", refusal), nil
}
