package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"assent/agent/hookfile"
	"assent/agent/patch"
	"assent/source"
	"assent/wire"
)

const (
	eventToolUse = "PreToolUse"
	// toolUnreadable is the name under which a card shows a hook input that Assent does not understand.
	toolUnreadable = "unreadable_call"
	// unreadableRemedy tells the user how to go on if a new Codex has changed the form of every call.
	unreadableRemedy = " If every call is stopped like this, tell the user to update Assent, or to run `assent disconnect codex`."
)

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

// command returns the text of a shell command or a patch, or "" if the input has another form.
func (u *toolUse) command() string {
	var input struct{ Command string }
	_ = json.Unmarshal(u.Input, &input)
	return input.Command
}

// ask returns the call as it is checked and shown. For a command, Codex gives the command's own folder as Dir.
func (u *toolUse) ask(adapter source.Adapter) wire.Ask {
	ask := wire.Ask{Kind: wire.KindApproval, Asker: adapter.AskerIn(u.Dir), Dir: u.Dir, Run: u.Session, Tool: &wire.Tool{Name: u.Tool}}
	if u.Tool == toolPatch {
		ask.Edits = patch.Read(u.command(), patch.Codex)
	}
	switch {
	case u.Tool == toolShell:
		ask.Text = u.command()
	case len(ask.Edits) > 0:
		ask.Subject = wire.SubjectEdit
	default:
		ask.Subject, ask.Tool = wire.SubjectTool, hookfile.Tool(u.Tool, u.Input)
	}
	return ask
}

// read fills in as much as can be read of the hook's input, and returns an error if the call cannot be checked.
func (u *toolUse) read(message json.RawMessage) error {
	if err := json.Unmarshal(message, u); err != nil {
		return hookfile.Cause(err)
	}
	switch {
	case u.Event != eventToolUse || u.Tool == "":
		return fmt.Errorf("the event %q is unknown, or names no tool", u.Event)
	case u.Tool == toolShell && u.command() == "":
		return errors.New("a call of the shell has no command")
	}
	return nil
}

// Hook implements agent.Hooked. It never returns an error, because Codex would then run the call with no rule applied.
func (a Agent) Hook(ctx context.Context, input io.Reader) ([]byte, error) {
	if refusal := check(ctx, a.adapter(), input); refusal != "" {
		return hookfile.Permission("deny", refusal), nil
	}
	return nil, nil
}

// check returns "" if the call may go on, and otherwise what to tell the model.
func check(ctx context.Context, adapter source.Adapter, input io.Reader) (refusal string) {
	var message json.RawMessage
	if err := hookfile.Read(input, &message); err != nil {
		// There is nothing that a person could read and approve.
		adapter.Fault("Assent could not read Codex: %v", err)
		return source.Explain(source.Unchecked(err)) + "." + unreadableRemedy
	}
	var use toolUse
	if err := use.read(message); err != nil {
		adapter.Fault("Assent could not read Codex: %v", err)
		// Any field may be the one that says what will run, so the person is shown the whole message.
		use.Tool, use.Input = toolUnreadable, message
		refusal = askPerson(ctx, adapter, stoppedCall{use, source.Unchecked(err)})
		if refusal != "" {
			refusal += unreadableRemedy
		}
		return refusal
	}
	switch checked := adapter.Gate(ctx, use.ask(adapter)); {
	case checked.Action == wire.CheckDeny:
		return source.Refusal(checked)
	case checked.Action == wire.CheckAsk && (checked.Binding || use.Mode != "bypassPermissions"):
		return askPerson(ctx, adapter, stoppedCall{use, checked})
	}
	return ""
}

// askPerson waits for a person's answer, because Codex lets a hook refuse a call, but not raise a prompt.
func askPerson(ctx context.Context, adapter source.Adapter, call stoppedCall) (refusal string) {
	refusal, err := askLauncher(ctx, call)
	if err != nil {
		return adapter.AskInstead(ctx, call.Use.ask(adapter), call.Checked)
	}
	return refusal
}
