package trial

import (
	"context"
	"slices"
	"strings"
	"sync"

	"assent/agent/scripted"
)

// These aliases let code that drives Hermes import only this package.
type (
	// Call is a tool call for the model to make.
	Call = scripted.Call
	// Step is one turn of the script.
	Step = scripted.Step
	// Output is what a program has printed.
	Output = scripted.Output
	// Terminal is an interactive Hermes.
	Terminal = scripted.Terminal
)

// Idle is what the model says to a message that begins no step.
const Idle = scripted.Idle

// Follow collects a program's output.
var Follow = scripted.Follow

// Command is a call of the terminal tool.
func Command(text string) Call { return Call{Tool: "terminal", Args: map[string]any{"command": text}} }

// Model is a scripted model that also plays Hermes's smart reviewer.
type Model struct {
	*scripted.Model

	mu       sync.Mutex
	verdict  string
	reviewed []string
}

// StartModel starts a model with an empty script.
func StartModel(ctx context.Context) (*Model, error) {
	model, err := scripted.StartModel(ctx)
	if err != nil {
		return nil, err
	}
	m := &Model{Model: model, verdict: "ESCALATE"}
	model.OnAside(m.review)
	return m, nil
}

// Judge sets what the model tells Hermes's smart reviewer: APPROVE, DENY or, at first, ESCALATE.
func (m *Model) Judge(verdict string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.verdict = verdict
}

// Reviewed returns the commands that Hermes's smart reviewer has shown the model.
func (m *Model) Reviewed() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.reviewed)
}

func (m *Model) review(last string) string {
	_, rest, isReview := strings.Cut(last, "<command>\n")
	if !isReview {
		return "Trial"
	}
	command, _, _ := strings.Cut(rest, "\n</command>")
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reviewed = append(m.reviewed, command)
	return m.verdict
}
