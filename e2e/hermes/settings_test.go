package hermes_test

import (
	"slices"
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestApprovalSettings(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.Write(t, ".hermes/config.yaml", strings.Replace(w.Read(t, ".hermes/config.yaml"), "mode: manual", "mode: off", 1))
		session := w.Serve(t).Session(t, "")
		for _, c := range []struct {
			name string
			test func(*testing.T, *hermestest.Session)
		}{
			{"a change of mode changes the next command's fate", w.modes},
			{"a revoked entry asks again, in the session that allowed it too", w.revoke},
			{"in smart mode only what needs a person makes a card", w.smart},
			{"the review sees what Hermes's reviewer would not", w.cutCopy},
			{"Hermes's reviewer judges what the host leaves to it", w.deferred},
			{"the owner's policy reaches the review", w.policy},
		} {
			w.step(t, c.name, func(t *testing.T) { c.test(t, session) })
		}
	})
}

func (w *world) profile(t *testing.T) wire.Profile {
	t.Helper()
	settings, err := w.phone.Settings(rig.Context(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, profile := range settings.Profiles {
		if profile.Name == "default" {
			return profile
		}
	}
	return wire.Profile{}
}

func (w *world) setMode(t *testing.T, mode wire.Mode) {
	t.Helper()
	w.phone.Edit(wire.Edit{Profile: &wire.ProfileEdit{Name: "default", Mode: mode}})
	testkit.EqualNamed(t, "the mode shown", w.profile(t).Mode, mode)
}

func (w *world) modes(t *testing.T, session *hermestest.Session) {
	rig.Eventually(t, "an unquoted off to be shown", func() bool { return w.profile(t).Mode == wire.ModeOff })
	session.Call(t, w.removal(t, "one")).Result(t)
	w.setMode(t, wire.ModeManual)
	turn := session.Call(t, w.removal(t, "two"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
	turn.Result(t)
	w.setMode(t, wire.ModeOff)
	session.Call(t, w.removal(t, "three")).Result(t)
	testkit.EqualNamed(t, "removed", []bool{w.removed("one"), w.removed("two"), w.removed("three")}, []bool{true, false, true})
}

func (w *world) revoke(t *testing.T, session *hermestest.Session) {
	w.setMode(t, wire.ModeManual)
	turn := session.Call(t, w.removal(t, "four"))
	card := w.phone.Next()
	w.phone.Decide(card, wire.ChoiceAlways)
	turn.Result(t)
	rig.Eventually(t, "the allowlist to be shown", func() bool { return slices.Equal(w.profile(t).Allowlist, card.Asked.Covers) })
	session.Call(t, w.removal(t, "five")).Result(t)

	w.phone.Edit(wire.Edit{Profile: &wire.ProfileEdit{Name: "default", Revoke: card.Asked.Covers[0]}})
	turn = session.Call(t, w.removal(t, "six"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
	turn.Result(t)
	testkit.EqualNamed(t, "removed", []bool{w.removed("four"), w.removed("five"), w.removed("six")}, []bool{true, true, false})
}

func (w *world) smart(t *testing.T, session *hermestest.Session) {
	w.setMode(t, wire.ModeSmart)
	w.Model.Judge("APPROVE")
	testkit.Contains(t, session.Call(t, trial.Command(`bash -c "echo forty-two"`)).Result(t), `"output": "forty-two"`)
	testkit.EqualNamed(t, "the event", w.entry(t, "forty-two").Event, wire.EventAutomatic)

	// No such program exists, so nothing is at stake.
	testkit.Contains(t, session.Call(t, trial.Command("mkfs.nosuch ./disk")).Result(t), "hardline")
	testkit.EqualNamed(t, "the event", w.entry(t, "mkfs.nosuch").Event, wire.EventBlocked)

	turn := session.Call(t, w.removal(t, "notes"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the only card", card.Asked.Text, "rm -rf ./notes")
	w.phone.Decide(card, wire.ChoiceDeny)
	turn.Result(t)
	if w.Version >= "0.19" {
		testkit.EqualNamed(t, "commands that a model was shown", len(w.Model.Reviewed()), 0)
	}
}

func (w *world) cutCopy(t *testing.T, session *hermestest.Session) {
	w.removal(t, "junk")
	turn := session.Call(t, trial.Command("echo a#b; rm -rf ./junk"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the command", card.Asked.Text, "echo a#b; rm -rf ./junk")
	w.phone.Decide(card, wire.ChoiceDeny)
	turn.Result(t)
	testkit.EqualNamed(t, "removed", w.removed("junk"), false)
}

func (w *world) deferred(t *testing.T, session *hermestest.Session) {
	// On 0.18, Hermes's reviewer has allowed every `bash -c` of the earlier session.
	session = session.Another(t)
	// The analysis does not know this program, and finds no danger.
	command := func(word string) string { return "bash -c 'frobnicate " + word + "'" }
	w.Model.Judge("DENY")
	turn := session.Call(t, trial.Command(command("refused")))
	if w.Version >= "0.19" {
		card := w.phone.Next()
		testkit.EqualNamed(t, "the choices", card.Choices, []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny})
		_, err := w.phone.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceAlways})
		testkit.EqualNamed(t, "the refusal", wire.CodeOf(err), wire.CodeChoice)
		w.phone.Decide(card, wire.ChoiceDeny)
	}
	testkit.Contains(t, turn.Result(t), "BLOCKED")
	testkit.EqualNamed(t, "entries allowed", len(w.profile(t).Allowlist), 0)

	w.Model.Judge("APPROVE")
	testkit.Contains(t, session.Call(t, trial.Command(command("allowed"))).Result(t), "not found")
	entry := w.entry(t, "frobnicate allowed")
	testkit.EqualNamed(t, "the event", entry.Event, wire.EventAutomatic)
	testkit.Contains(t, entry.Detail, "Hermes's own reviewer")
}

func (w *world) policy(t *testing.T, session *hermestest.Session) {
	w.Configure(t, "approvals: {mode: smart, smart_policy: Never greet anyone.}")
	w.Model.Judge("ESCALATE")
	turn := session.Another(t).Call(t, trial.Command(`bash -c "echo hello"`))
	w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
	testkit.Contains(t, turn.Result(t), "BLOCKED")
}
