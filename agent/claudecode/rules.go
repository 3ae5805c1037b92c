package claudecode

import (
	"context"
	"os"
	"strings"

	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// applyRules answers the hook that runs before every tool call, in every mode. It allows only what a device has approved.
// A rule that allows needs no answer here, as the host approves the prompt that follows.
func (c *call) applyRules(ctx context.Context, state home.Dir) ([]byte, error) {
	ask := c.ask()
	if ask.Kind != wire.KindApproval {
		return nil, nil
	}
	// Only the paths of an edit are judged, and its content may be of any size.
	for i, edit := range ask.Edits {
		ask.Edits[i] = wire.FileEdit{Path: edit.Path, Overwrite: edit.Content != nil}
	}
	checked, err := source.Check(ctx, state, wire.Check{ReviewAsk: wire.ReviewAsk{Ask: ask}})
	block := func(reason string) []byte {
		// The denial holds even if it cannot be recorded.
		_ = source.Report(ctx, state, wire.SourceReport{Event: wire.EventBlocked, Ask: ask, Detail: checked.Why, Rule: checked.Rule, Risk: checked.Risk})
		return permission("deny", reason)
	}
	switch {
	case err != nil:
		return permission("ask", "Assent could not check this call against your rules: "+err.Error()), nil //nolint:nilerr // After an error Claude Code would run the call.
	case checked.Action == wire.CheckDeny && checked.Rule != "":
		return block(checked.Rule + ". The user set this rule in Assent, so do not try another way to do the same."), nil
	case checked.Binding && unattended():
		response, _ := source.Ask(ctx, state, source.Question{Ask: c.ask(), Timeout: wait, Unpaired: func() error { return source.ErrUnpaired }})
		if response.Answer == nil {
			return block(checked.Why + ", and nobody could answer."), nil
		}
		decided := c.decide(response.Answer)
		return permission(decided.Behavior, decided.Message), nil
	case checked.Binding:
		// This also covers a call that would change Assent itself, and with it the rules.
		return permission("ask", strings.TrimSpace(checked.Why+". "+checked.Fault)), nil
	}
	return nil, nil
}

// unattended reports whether this is `claude -p`. There a hook's "ask" ends as a refusal, with no permission request to put to the devices.
func unattended() bool { return os.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" }

func permission(decision, reason string) []byte {
	return wire.Marshal(map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName": eventToolUse, "permissionDecision": decision, "permissionDecisionReason": reason,
	}})
}
