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
	call.Kind = wire.KindApproval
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
