package opencode

import (
	"context"
	"encoding/json"
	"runtime"
	"time"

	"assent/agent/jsonrpc"
	"assent/source"
	"assent/wire"
)

// mark makes OpenCode ask about a command, through the rule that plugin.js adds. The mark is a line that does nothing.
// It starts with a variable, so that no "Allow always" in OpenCode covers it.
const mark = "ASSENT_ASKS=1 true\n"

// A toast in OpenCode's terminal says that a call is held. It comes after a moment, since a rule may answer at once.
const toastAfter, toastFor = 300 * time.Millisecond, 30 * time.Second

// call is one tool call of the present turn. The bridge's lock guards the fields after ask.
type call struct {
	tool    string
	session *session
	ask     wire.Ask

	// checked is the result of the call's check.
	checked wire.Checked
	// promptAnswered says that a person has answered OpenCode's own prompt for the call's command.
	promptAnswered bool
	// approved says that a device approved the call while it was held.
	approved bool
}

// beginCall takes note of a tool call. The caller holds the lock.
func (b *bridge) beginCall(p *properties) *call {
	c := &call{session: b.session(p.SessionID)}
	_ = json.Unmarshal(p.Tool, &c.tool) // The check refuses a tool with no name.
	c.ask = b.newAsk(c.session)
	describe(&c.ask, c.tool, p.Args)
	c.session.calls[p.CallID] = c
	b.report(c.session, wire.RunReport{Step: source.Step(c.ask)})
	return c
}

// check runs before each tool call. A plugin cannot raise OpenCode's prompt, so a call that needs
// a person gets the mark if it is a command. Any other call, and a command in auto mode, is held until a device answers.
func (b *bridge) check(ctx context.Context, c *call) verdict {
	checked := b.adapter.Gate(ctx, c.ask)
	b.mu.Lock()
	c.checked = checked
	b.mu.Unlock()
	switch {
	case checked.Action == wire.CheckDeny:
		return verdict{Refusal: source.Refusal(checked)}
	case checked.Action != wire.CheckAsk:
		return verdict{}
	case c.ask.Subject.IsCommand() && runtime.GOOS != "windows" && !b.auto:
		return verdict{Command: mark + c.ask.Text}
	}
	return b.hold(ctx, c)
}

// beforeShell runs after OpenCode's own prompt. It holds a marked command that OpenCode's settings or its auto mode have let through unasked.
func (b *bridge) beforeShell(ctx context.Context, c *call) verdict {
	b.mu.Lock()
	missed := c != nil && c.checked.Action == wire.CheckAsk && !c.promptAnswered && !c.approved
	b.mu.Unlock()
	if missed {
		return b.hold(ctx, c)
	}
	return verdict{}
}

// hold keeps a call waiting until a device answers or the turn ends.
func (b *bridge) hold(ctx context.Context, c *call) verdict {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b.mu.Lock()
	c.session.holds = append(c.session.holds, cancel)
	checked := c.checked
	b.mu.Unlock()
	toast := time.AfterFunc(toastAfter, func() {
		// This fails if OpenCode has no terminal.
		_ = b.post("/tui/show-toast", jsonrpc.Object{"title": "Waiting for your phone", "message": source.Explain(checked), "variant": "warning", "duration": wire.ToMillis(toastFor)})
	})
	defer toast.Stop()
	if refusal := b.adapter.AskInstead(ctx, c.ask, checked); refusal != "" {
		return verdict{Refusal: refusal}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	c.approved = true
	return verdict{}
}
