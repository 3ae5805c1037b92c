package source

import (
	"context"
	"errors"
	"path/filepath"

	"assent/internal/home"
	"assent/wire"
)

// Adapter has the steps that the adapters of all agents share. None of its methods returns an error:
// a fault is kept for `assent status`, and the decision is left to the agent's own prompt.
type Adapter struct {
	State home.Dir
	// Asker has the agent's name in Source, and its title in Bot.
	wire.Asker
}

// AskerIn returns the agent as it asks from a working directory, whose name stands for the chat.
func (a Adapter) AskerIn(dir string) wire.Asker {
	if dir != "" {
		a.Chat = filepath.Base(dir)
	}
	return a.Asker
}

// Mirror shows one of the agent's prompts on the devices as well, and returns a device's answer, or nil.
// It sets q.Timeout itself. Unless q.AwaitHost is set, it returns at once if the host is stopped or no device is paired.
func (a Adapter) Mirror(ctx context.Context, q Question) *wire.Handover {
	var err error
	q.Timeout, err = agentWait()
	if err != nil {
		a.Fault("%s cannot be read: %v", AgentWaitVariable, err)
	}
	if !q.AwaitHost {
		q.Unpaired = func() error { return ErrUnpaired }
	}
	q.Ask.Credentials = CredentialsIn(q.Ask.Dir, q.Ask)
	response, err := Ask(ctx, a.State, q)
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrNotRunning) && !errors.Is(err, ErrUnpaired) {
		a.Fault("A prompt stayed on the computer: %v", err)
	}
	return response.Answer
}

// Gate checks a tool call against the rules, the safety net and the guard, and records the call if they refuse it.
func (a Adapter) Gate(ctx context.Context, call wire.Ask) wire.Checked {
	call.Kind, call.Edits = wire.KindApproval, pathsOnly(call.Edits)
	checked, err := Check(ctx, a.State, wire.Check{ReviewAsk: wire.ReviewAsk{Ask: call}})
	if err != nil {
		a.Fault("A tool call could not be checked against your rules: %v", err)
		return Unchecked(err)
	}
	if checked.Action == wire.CheckDeny {
		a.recordRefusal(ctx, call, checked)
	}
	return checked
}

// Unchecked is the result for a call that cannot be checked. The call needs a person in every mode, since a rule may cover it.
func Unchecked(cause error) wire.Checked {
	return wire.Checked{Action: wire.CheckAsk, Binding: true, Why: "Assent could not check this call", Reason: cause.Error()}
}

// pathsOnly leaves out the content of edits, which no check reads and which may be of any size.
func pathsOnly(edits []wire.FileEdit) (paths []wire.FileEdit) {
	for _, e := range edits {
		paths = append(paths, wire.FileEdit{Path: e.Path, Delete: e.Delete, MoveTo: e.MoveTo, Overwrite: e.Overwrite || e.Content != nil && len(e.Replacements) == 0})
	}
	return paths
}

// AskInstead asks only the devices about a call that needs a person, where the agent cannot show a prompt of its own.
// It returns "" if a device approves the call, and otherwise what to tell the model.
func (a Adapter) AskInstead(ctx context.Context, call wire.Ask, checked wire.Checked) (refusal string) {
	call = WithReason(call, checked)
	call.Choices, call.Covers, call.TakesNote = []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny}, nil, true
	switch answer := a.Mirror(ctx, Question{Ask: call}); {
	case answer == nil:
		a.recordRefusal(ctx, call, checked)
		return Explain(checked) + " It needs the user's approval, and nobody could answer."
	case answer.Choice != wire.ChoiceOnce:
		return Denial(answer)
	}
	return ""
}

func (a Adapter) recordRefusal(ctx context.Context, call wire.Ask, checked wire.Checked) {
	call.Edits = pathsOnly(call.Edits)
	report := wire.SourceReport{Event: wire.EventBlocked, Ask: call, Detail: Explain(checked), Risk: checked.Risk, Rule: checked.Rule}
	report.Credentials = CredentialsIn(call.Dir, report)
	if err := Report(ctx, a.State, report); err != nil {
		a.Fault("A call is missing from the record: %v", err)
	}
}
