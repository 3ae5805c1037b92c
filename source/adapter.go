package source

import (
	"context"
	"errors"
	"strings"

	"assent/internal/home"
	"assent/wire"
)

// Adapter is what the adapters of all agents do alike. None of its methods fails: a fault is kept
// for `assent status`, and leaves the decision to the agent's own prompt.
type Adapter struct {
	State home.Dir
	// Asker names the agent in Source, and has its title in Bot.
	wire.Asker
}

// Mirror puts a prompt that the agent shows to the devices as well, and returns a device's answer, or nil.
// It sets the question's Timeout, unless that is given. Without AwaitHost it returns at once when nobody could answer.
func (a Adapter) Mirror(ctx context.Context, q Question) *wire.Handover {
	if q.Timeout == 0 {
		var err error
		if q.Timeout, err = agentWait(); err != nil {
			a.Fault("%s cannot be read: %v", AgentWaitVariable, err)
		}
	}
	if !q.AwaitHost {
		q.Unpaired = func() error { return ErrUnpaired }
	}
	response, err := Ask(ctx, a.State, q)
	if err != nil && ctx.Err() == nil && !errors.Is(err, ErrNotRunning) && !errors.Is(err, ErrUnpaired) {
		a.Fault("A prompt stayed on the computer: %v", err)
	}
	return response.Answer
}

// Gate returns the verdict of the rules, the safety net and the guard on a tool call, and records a
// refusal. A call that cannot be checked is put to a person, since a rule may cover it.
func (a Adapter) Gate(ctx context.Context, call wire.Ask) wire.Checked {
	call.Kind, call.Edits = wire.KindApproval, pathsOnly(call.Edits)
	checked, err := Check(ctx, a.State, wire.Check{ReviewAsk: wire.ReviewAsk{Ask: call}})
	if err != nil {
		a.Fault("A tool call could not be checked against your rules: %v", err)
		return wire.Checked{Action: wire.CheckAsk, Why: "Assent could not check this call", Reason: err.Error()}
	}
	if checked.Action == wire.CheckDeny {
		a.Record(ctx, call, checked)
	}
	return checked
}

// pathsOnly leaves out the content of edits, which is not judged and may be of any size.
func pathsOnly(edits []wire.FileEdit) (paths []wire.FileEdit) {
	for _, e := range edits {
		paths = append(paths, wire.FileEdit{Path: e.Path, Delete: e.Delete, MoveTo: e.MoveTo, Overwrite: e.Overwrite || e.Content != nil && len(e.Replacements) == 0})
	}
	return paths
}

// AskInstead asks only the devices about a call that its check has stopped, where the agent can show no
// prompt. It returns "" if one approves, and otherwise what to tell the model.
func (a Adapter) AskInstead(ctx context.Context, call wire.Ask, checked wire.Checked) (refusal string) {
	call.Why = strings.TrimSpace(checked.Why + ". " + call.Why)
	call.Choices, call.Covers, call.TakesNote = []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny}, nil, true
	switch answer := a.Mirror(ctx, Question{Ask: call}); {
	case answer == nil:
		call.Edits = pathsOnly(call.Edits)
		a.Record(ctx, call, checked)
		return Explain(checked) + " It needs the user's approval, and nobody could answer."
	case answer.Choice != wire.ChoiceOnce:
		return Denial(answer)
	}
	return ""
}

// Record puts into the record a call that its check has refused or allowed.
func (a Adapter) Record(ctx context.Context, call wire.Ask, checked wire.Checked) {
	report := wire.SourceReport{Event: wire.EventBlocked, Ask: call, Detail: Explain(checked), Risk: checked.Risk, Rule: checked.Rule}
	if checked.Action == wire.CheckAllow {
		report.Event = wire.EventAutomatic
	}
	if err := Report(ctx, a.State, report); err != nil {
		a.Fault("A call is missing from the record: %v", err)
	}
}

// Explain says in whole sentences why a check came out as it did.
func Explain(checked wire.Checked) string {
	if checked.Why == "" {
		return checked.Reason
	}
	return strings.TrimSpace(strings.TrimSuffix(checked.Why, ".") + ". " + checked.Reason)
}

// Denial is what a model is told when a device has denied its call.
func Denial(answer *wire.Handover) string {
	if answer.Choice == wire.ChoiceSkip {
		return "The user skipped the question."
	}
	return strings.TrimSpace("The user denied this. " + answer.Note)
}

// Refusal is what a model is told when a check has denied its call.
func Refusal(checked wire.Checked) string {
	return Explain(checked) + " Do not try another way to do the same: tell the user what you need."
}

// OnComputer turns ask into a card that only says what the agent waits for, as no device can answer that.
func OnComputer(ask wire.Ask, text string) wire.Ask {
	ask.Kind, ask.WatchOnly = wire.KindQuestion, true
	ask.Questions = []wire.Question{{Text: "Waiting at the computer: " + wire.Shorten(text, wire.MaxContext)}}
	return ask
}

// AddChoice gives a question a choice. What the choice means goes under the question's text.
func AddChoice(question *wire.Question, label, description string) {
	question.Choices = append(question.Choices, label)
	if description != "" {
		question.Text += "\n" + label + ": " + description
	}
}
