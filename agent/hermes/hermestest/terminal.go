package hermestest

import (
	"context"
	"strings"
	"testing"

	"assent/agent/hermes/trial"
	"assent/internal/testkit"
)

// ChoiceList begins the choices of a prompt in the terminal. The test packaging has no translations, so words differ.
const ChoiceList = "❯ 1. "

// Terminal is an interactive Hermes.
type Terminal struct {
	*trial.Terminal
	model *trial.Model
	// turn marks where the output of the last turn begins.
	turn int
}

// Terminal starts Hermes with args in a terminal, until the test ends.
func (h *Hermes) Terminal(t testing.TB, args ...string) *Terminal {
	t.Helper()
	terminal, err := h.Home.Terminal(t.Context(), args...)
	testkit.Check(t, err)
	t.Cleanup(terminal.Close)
	return &Terminal{Terminal: terminal, model: h.Model}
}

// Call types a message that makes the model make calls.
func (term *Terminal) Call(t testing.TB, calls ...trial.Call) *Turn {
	t.Helper()
	step, mark := term.model.Plan(calls...), term.Mark()
	term.turn = mark
	testkit.Check(t, term.Say(patient(t), step.Prompt))
	return &Turn{Step: step, output: term.Output, finish: func(ctx context.Context) error { return term.Await(ctx, mark, step.Reply) }}
}

// Shows waits until the terminal has shown text in the last turn.
func (term *Terminal) Shows(t testing.TB, text string) {
	t.Helper()
	testkit.Check(t, term.Await(patient(t), term.turn, text))
}

// Pick answers Hermes's own approval prompt with the choice of that number. The first is "Allow once".
func (term *Terminal) Pick(t testing.TB, number string) {
	t.Helper()
	term.Shows(t, ChoiceList)
	testkit.Check(t, term.Press(number))
}

// Types types text, waits until the terminal shows it as a draft, and deletes it again.
func (term *Terminal) Types(t testing.TB, text string) {
	t.Helper()
	mark := term.Mark()
	testkit.Check(t, term.Press(text))
	testkit.Check(t, term.Await(patient(t), mark, text))
	testkit.Check(t, term.Press(strings.Repeat("\x7f", len(text))))
}
