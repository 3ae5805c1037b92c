package hermes_test

import (
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/wire"
)

// mangled are values that Hermes would change when it saves or loads them, each with a word of the reason for refusing it.
var mangled = map[string]string{
	"pässwörd-€1": "outside ASCII",
	"пароль":      "outside ASCII",
	"-----BEGIN KEY-----\nAAAA\n-----END KEY-----": "line breaks",
	"a${HOME}b":  "variable",
	"a\vb":       "control character",
	`two words\`: "backslash",
}

// refusesMangled checks that the host, like a device, refuses each of those values for a field, and leaves the card open.
func (w *world) refusesMangled(t *testing.T, card client.Card, field string) {
	t.Helper()
	for value, reason := range mangled {
		_, err := w.phone.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{field: value}})
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Fatalf("%q: got %v, want a refusal about %s", value, err, reason)
		}
	}
}

func (w *world) wrongSudo(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, trial.Command("sudo apt install vim"))
	card := w.phone.NextOf(wire.KindSudo)
	same(t, "the problem", card.Asked.Problem, "")
	w.give(card, hermestest.WrongPassword)
	holds(t, turn.Result(t), "1 incorrect password attempt", "asked again")
}

func (w *world) unsavedSecret(t *testing.T, place hermestest.Place) {
	// Hermes refuses to write this variable to its .env.
	turn := place.Call(t, w.Secret(t, "LD_PRELOAD"))
	decision := client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{wire.ValueField: "k3y"}}
	receipt, err := w.phone.Answer(rig.Context(t), w.phone.NextOf(wire.KindSecret), decision)
	same(t, "the outcome", receipt.Outcome, wire.Failed)
	same(t, "the error", wire.CodeOf(err), wire.CodeFailed)
	holds(t, turn.Result(t), `"setup_needed": true`)
}
