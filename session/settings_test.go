package session

import (
	"strings"
	"testing"
	"time"

	"assent/internal/testkit"
	"assent/wire"
)

func (w *world) edit(edit wire.Edit) error {
	next, _, err := w.policy.Edit(pixel, &edit)
	if err == nil {
		w.SetPolicy(next)
	}
	return err
}

func TestAnEditChangesOnlyWhatItNames(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	for _, edit := range []wire.Edit{
		{Rules: &wire.RulesEdit{HighRiskQuorum: new(2), BotQuorum: map[string]int{"rev": 2, "Ops": 3}}},
		{Rules: &wire.RulesEdit{Askpass: new(true), BotQuorum: map[string]int{"ops": 1}}},
		{Device: &wire.DeviceEdit{ID: tablet.ID, Role: wire.Viewer, Bots: new(list("rev"))}},
		{Device: &wire.DeviceEdit{ID: tablet.ID, Name: "Kitchen"}},
		{Device: &wire.DeviceEdit{ID: tablet.ID, Rooms: new(list("release"))}},
	} {
		testkit.EqualNamed(t, "edit", w.edit(edit), nil)
	}
	testkit.EqualNamed(t, "rules", w.policy.Rules, wire.Rules{HighRiskQuorum: 2, BotQuorum: map[string]int{"rev": 2}, Askpass: true})
	testkit.EqualNamed(t, "device", *w.policy.Device(tablet.ID), wire.Device{ID: tablet.ID, Name: "Kitchen", Access: wire.Access{Role: wire.Viewer, Bots: list("rev"), Rooms: list("release")}})
}

func TestTheLastOwnerWithAPasskeyStaysOne(t *testing.T) {
	w := newWorld(t, wire.Rules{Passkey: true})
	w.policy.Devices[0].Passkey = &wire.Passkey{}
	for _, edit := range []wire.Edit{{Leave: true}, {Remove: &pixel.ID}, {Device: &wire.DeviceEdit{ID: pixel.ID, Role: wire.Approver}}} {
		if err := w.edit(edit); err == nil || !strings.Contains(err.Error(), "last owner that has a passkey") {
			t.Errorf("got %v", err)
		}
	}
	w.policy.Devices[1].Passkey = &wire.Passkey{}
	testkit.EqualNamed(t, "once another has one", w.edit(wire.Edit{Leave: true}), nil)
}

func grantedWorld(t *testing.T) (w *world, granted func() bool) {
	w = newWorld(t, wire.Rules{})
	first := w.ask(command("make test", wire.RiskMedium))
	first.answer(tablet, wire.ChoiceHour)
	first.confirm()
	return w, func() bool { return len(w.ask(command("make test", wire.RiskMedium)).handed()) == 1 }
}

func TestAGrantThatEndedNeverComesBack(t *testing.T) {
	w, granted := grantedWorld(t)
	_ = w.edit(wire.Edit{Device: &wire.DeviceEdit{ID: tablet.ID, Role: wire.Viewer}})
	_ = w.edit(wire.Edit{Device: &wire.DeviceEdit{ID: tablet.ID, Role: wire.Owner}})
	testkit.EqualNamed(t, "after a demotion and a promotion", granted(), false)

	w, granted = grantedWorld(t)
	w.policy.Devices[1].Role = wire.Viewer
	_ = w.edit(wire.Edit{Device: &wire.DeviceEdit{ID: tablet.ID, Role: wire.Owner}})
	testkit.EqualNamed(t, "one that was stored with a demoted maker", granted(), false)

	w, granted = grantedWorld(t)
	next, _ := w.Next()
	testkit.EqualNamed(t, "the host is woken for its end", next, w.clock.Add(time.Hour))
	w.pass(time.Hour)
	w.pass(-30 * time.Minute)
	testkit.EqualNamed(t, "after the clock is set back", granted(), false)
}

func TestSettingTheClockBackGivesNothingMoreTime(t *testing.T) {
	w, granted := grantedWorld(t)
	waiting := w.ask(command("make", wire.RiskMedium))
	w.pass(-24 * time.Hour)
	testkit.EqualNamed(t, "the grant still holds", granted(), true)
	w.pass(time.Minute)
	testkit.EqualNamed(t, "the request", waiting.outcomes(), list(wire.Expired))
	w.pass(time.Hour)
	testkit.EqualNamed(t, "the grant", granted(), false)

	w, granted = grantedWorld(t)
	w.Resume(w.clock.Add(2 * time.Hour))
	w.pass(0)
	testkit.EqualNamed(t, "set back while the host was stopped", granted(), false)
}

func TestLoweringAQuorumSettlesWhatHasEnoughApprovals(t *testing.T) {
	w := newWorld(t, wire.Rules{HighRiskQuorum: 3})
	enough, short := w.ask(command("rm -rf /a", wire.RiskHigh)), w.ask(command("rm -rf /b", wire.RiskHigh))
	enough.answer(pixel, wire.ChoiceOnce)
	enough.answer(helper, wire.ChoiceOnce)
	short.answer(pixel, wire.ChoiceOnce)
	_ = w.edit(wire.Edit{Rules: &wire.RulesEdit{HighRiskQuorum: new(2)}})
	testkit.EqualNamed(t, "handed", list(enough.handed(), short.handed()), list(list(wire.ChoiceOnce), nil))
	enough.confirm()
	testkit.EqualNamed(t, "sentence", w.results[screen.ID][0].Sentence(), "Approved on Pixel and Helper")
}

func TestAQuorumThatCannotBeMetIsWarnedAbout(t *testing.T) {
	w := newWorld(t, wire.Rules{HighRiskQuorum: 3, BotQuorum: map[string]int{"hermes/rev": 3, "ops": 3}})
	bots := list(wire.Bot{ID: "hermes/rev", Agent: "hermes", Profile: "rev", Title: "Rev"})
	warned := func() (starts []string) {
		for _, warning := range w.policy.Warnings(bots) {
			start, _, _ := strings.Cut(warning, ". ")
			starts = append(starts, start)
		}
		return starts
	}
	testkit.EqualNamed(t, "with enough devices", warned(), nil)
	_ = w.edit(wire.Edit{Device: &wire.DeviceEdit{ID: helper.ID, Bots: new(list("Rev"))}})
	testkit.EqualNamed(t, "with one limited", warned(), list(
		"High-risk commands need 3 approvals, but only 2 devices can approve for every bot", "The commands of ops need 3 approvals, but only 2 devices can approve",
	))
	w.policy.Rules = wire.Rules{HighRiskQuorum: 2, Passkey: true}
	w.policy.Devices[0].Passkey = &wire.Passkey{}
	testkit.EqualNamed(t, "without passkeys", warned(), list("High-risk commands need 2 approvals, but only 1 device with a passkey can approve"))
}

func TestAQuestionMayTakeOnlyItsChoices(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	a := w.ask(wire.Request{Ask: wire.Ask{Kind: wire.KindQuestion, Questions: list(wire.Question{Text: "Where?", Choices: list("eu", "us"), ChoicesOnly: true})}})
	reply := func(text string) wire.Code {
		vote := a.vote(pixel, wire.ChoiceAnswer)
		vote.Replies = list(list(text))
		return w.cast(vote)
	}
	testkit.EqualNamed(t, "a typo, then a choice", list(reply("ue"), reply("eu")), list(wire.CodeChoice, ""))
}
