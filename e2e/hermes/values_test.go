package hermes_test

import (
	"encoding/json"
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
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
	testkit.EqualNamed(t, "the problem", card.Asked.Problem, "")
	w.give(card, hermestest.WrongPassword)
	testkit.Contains(t, turn.Result(t), "1 incorrect password attempt", "asked again")
}

func (w *world) unsavedSecret(t *testing.T, place hermestest.Place) {
	// Hermes refuses to write this variable to its .env.
	turn := place.Call(t, w.Secret(t, "LD_PRELOAD"))
	decision := client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{wire.ValueField: "k3y"}}
	receipt, err := w.phone.Answer(rig.Context(t), w.phone.NextOf(wire.KindSecret), decision)
	testkit.EqualNamed(t, "the outcome", receipt.Outcome, wire.Failed)
	testkit.EqualNamed(t, "the error", wire.CodeOf(err), wire.CodeFailed)
	testkit.Contains(t, turn.Result(t), `"setup_needed": true`)
}

func TestThePhoneCommandSaysWhyASecretWasNotSaved(t *testing.T) {
	t.Parallel()
	w, phone := unpaired(t, hermestest.Versions()[0]), rig.NewHome(t)
	phone.Must("phone", "pair", w.host.Invite(wire.Access{Role: wire.Owner}))
	turn := w.Terminal(t).Call(t, w.Secret(t, "LD_PRELOAD"))
	var cards []struct{ ID string }
	rig.Eventually(t, "the card", func() bool {
		return json.Unmarshal([]byte(phone.Must("phone", "list", "--json")), &cards) == nil && len(cards) > 0
	})
	fails := func(value, reason string) {
		result := phone.Feed(value+"\n", "phone", "answer", cards[0].ID).Wait()
		testkit.EqualNamed(t, "succeeded", result.Status == 0, false)
		testkit.Contains(t, result.Err, reason)
	}
	for value, reason := range mangled {
		fails(value, reason)
	}
	fails("k3y", "the answer arrived, but Hermes did not save the secret")
	turn.Result(t)
	testkit.Contains(t, w.host.Must("log"), "failed (answer on Terminal)")
}
