package claudecode

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"assent/agent/hookfile"
	"assent/source"
	"assent/wire"
)

// The events that run a hook.
const (
	eventPrompt     = "PermissionRequest"
	eventToolUse    = "PreToolUse"
	eventToolRan    = "PostToolUse"
	eventToolFailed = "PostToolUseFailure"
	eventToolsDone  = "PostToolBatch"
	eventNotice     = "Notification"
	eventTurn       = "UserPromptSubmit"
	eventFinished   = "Stop"
	eventFailed     = "StopFailure"
	eventClosed     = "SessionEnd"
)

// background makes Claude Code go on without waiting for a hook.
var background = map[string]any{"async": true}

var hooks = []hookfile.Hook{
	{Event: eventPrompt},
	{Event: eventToolUse},
	{Event: eventToolRan, Options: background},
	{Event: eventToolFailed, Options: background},
	{Event: eventToolsDone, Options: background},
	{Event: eventNotice, Matcher: "permission_prompt|agent_needs_input|elicitation_dialog", Options: background},
	{Event: eventTurn},
	{Event: eventTurn, Listens: true, Options: map[string]any{"asyncRewake": true, "rewakeMessage": messageLead, "rewakeSummary": "Message from your phone"}},
	{Event: eventFinished},
	{Event: eventFailed},
	{Event: eventClosed, Options: map[string]any{"timeout": 5}},
}

// call is a hook's input. Each event has some of these fields.
type call struct {
	Event   string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Dir     string `json:"cwd"`
	Mode    string `json:"permission_mode"`
	// Agent names the subagent that makes a tool call.
	Agent string `json:"agent_id"`
	Tool  string `json:"tool_name"`
	// ID names the tool call. A permission request does not have it.
	ID          string                     `json:"tool_use_id"`
	Input       map[string]json.RawMessage `json:"tool_input"`
	Suggestions []update                   `json:"permission_suggestions"`
	Batch       []struct {
		ID string `json:"tool_use_id"`
	} `json:"tool_calls"`
	// Prompt is the person's message, Words is the model's last message, and Message is the text of a notification.
	Prompt  string `json:"prompt"`
	Words   string `json:"last_assistant_message"`
	Message string `json:"message"`
}

// readCall returns as much as it could read, even with an error.
func readCall(input io.Reader) (*call, error) {
	c := &call{Input: map[string]json.RawMessage{}}
	switch err := hookfile.Read(input, c); {
	case err != nil:
		return c, err
	case !slices.ContainsFunc(hooks, func(h hookfile.Hook) bool { return h.Event == c.Event }):
		return c, errors.New("the event is unknown")
	case c.Tool == "" && (c.Event == eventPrompt || c.Event == eventToolUse):
		return c, errors.New("it names no tool")
	}
	return c, nil
}

func (c *call) asker() wire.Asker {
	return Agent{}.adapter().AskerIn(c.Dir)
}

// unattended reports whether Claude Code runs with no prompt of its own, as with -p.
func unattended() bool {
	return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0" || os.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli"
}

// hook is one process that Claude Code has started for an event.
type hook struct {
	*call
	adapter source.Adapter
	session session
}

// Hook implements agent.Hooked. When it prints nothing, Claude Code goes on as it would have.
func (a Agent) Hook(ctx context.Context, input io.Reader) ([]byte, error) {
	c, err := readCall(input)
	h := hook{c, a.adapter(), sessionOf(a.State, c.Session)}
	if err != nil {
		h.adapter.Fault("Assent could not read Claude Code's message %q: %v", c.Event, err)
		if c.Event == eventToolUse {
			// After an error, Claude Code would make the call with no rule applied.
			return hookfile.Permission("ask", "Assent could not check this call against your rules."), nil
		}
		return nil, err
	}
	switch c.Event {
	case eventPrompt:
		return h.mirrorPrompt(ctx), nil
	case eventToolUse:
		return h.checkTool(ctx), nil
	case eventToolRan, eventToolFailed:
		h.session.endCall(c.ID, true)
	case eventToolsDone:
		for _, done := range c.Batch {
			h.session.endCall(done.ID, false)
		}
	case eventNotice:
		h.announceWait(ctx)
	default:
		h.reportTurn(ctx)
	}
	return nil, nil
}
