package session

import (
	"testing"
	"time"

	"assent/internal/testkit"
	"assent/wire"
)

var onceOrDeny = list(wire.ChoiceOnce, wire.ChoiceDeny)

func TestRolesDecideWhoSeesAndAnswers(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	a := w.ask(command("make", wire.RiskMedium))
	testkit.EqualNamed(t, "choices", list(a.card(pixel).Choices, a.card(helper).Choices, a.card(screen).Choices), list(every, onceOrDeny, []wire.Choice{}))
	testkit.EqualNamed(t, "an approver's always", a.answer(helper, wire.ChoiceAlways), wire.CodeChoice)
	testkit.EqualNamed(t, "an approver's grant", a.answer(helper, wire.ChoiceHour), wire.CodeChoice)
	testkit.EqualNamed(t, "a viewer, twice", list(a.answer(screen, wire.ChoiceOnce), a.answer(screen, wire.ChoiceOnce)), list(wire.CodeNotAllowed, wire.CodeNotAllowed))
	testkit.EqualNamed(t, "recorded once", list[any](len(w.entries), w.entries[0].Event), list[any](1, wire.EventRefused))
	testkit.EqualNamed(t, "a stranger", a.answer(device("Stranger", wire.Owner), wire.ChoiceOnce), wire.CodeNotPaired)

	sudo := w.ask(wire.Request{Ask: wire.Ask{Kind: wire.KindSudo}})
	testkit.EqualNamed(t, "a password card for an approver", sudo.card(helper).Request, "")
	testkit.EqualNamed(t, "its answer", sudo.answer(helper, wire.ChoiceSkip), wire.CodeNotAllowed)
	w.pass(time.Hour)
	testkit.EqualNamed(t, "its outcome", w.List(&helper, nil, list(sudo.ID)).Results, nil)
}

func TestALimitedDeviceIsSentOnlyItsBotsAndRooms(t *testing.T) {
	access := wire.Access{Role: wire.Approver, Bots: list("REV"), Rooms: list("Release")}
	for asker, want := range map[wire.Asker]bool{
		{Source: "hermes", Profile: "rev"}:              true,
		{Source: "hermes", Bot: "Ops", Room: "release"}: true,
		{Source: "hermes", Bot: "Ops"}:                  false,
		{Source: wire.SourceScript, Bot: "Rev"}:         false,
	} {
		testkit.EqualNamed(t, asker.Name(), Sees(access, wire.KindApproval, asker), want)
	}
}

func TestAQuorumNeedsThatManyDevicesAndOneDenyEndsIt(t *testing.T) {
	w := newWorld(t, wire.Rules{HighRiskQuorum: 2, BotQuorum: map[string]int{"ops": 3}})
	a := w.ask(command("rm -rf /srv", wire.RiskHigh))
	testkit.EqualNamed(t, "terms", list[any](a.card(pixel).Choices, a.card(pixel).Quorum, a.card(pixel).Grantable), list[any](onceOrDeny, 2, false))
	testkit.EqualNamed(t, "one device, twice", list(a.answer(pixel, wire.ChoiceOnce), a.answer(pixel, wire.ChoiceOnce)), list[wire.Code]("counted", "counted"))
	testkit.EqualNamed(t, "shown to others", a.card(screen).Approvals, list(wire.Voter{ID: pixel.ID, Name: "Pixel"}))
	testkit.EqualNamed(t, "the second", a.answer(helper, wire.ChoiceOnce), "")
	a.confirm()
	testkit.EqualNamed(t, "sentence", w.results[pixel.ID][0].Sentence(), "Approved on Pixel and Helper")

	ops := command("ls", wire.RiskLow)
	ops.Profile = "Ops"
	for _, verdict := range list(wire.VerdictApprove, wire.VerdictDefer) {
		testkit.EqualNamed(t, "automatic", Decide(Call{Ask: &ops.Ask, Review: &wire.Review{Verdict: verdict, Risk: wire.RiskLow}, Stage: Judging}, &w.policy, time.Time{}).Verdict, wire.VerdictEscalate)
	}
	b := w.ask(ops)
	b.answer(pixel, wire.ChoiceOnce)
	b.answer(tablet, wire.ChoiceDeny)
	b.confirm()
	testkit.EqualNamed(t, "denied", w.results[pixel.ID][1].Sentence(), "Denied on Tablet")

	ops.Quorum = 4
	_, err := w.try(ops)
	testkit.EqualNamed(t, "more than there are", wire.CodeOf(err), wire.CodeNotAllowed)
}

func TestAnAutomaticApprovalIsNeverWiderThanItsCommand(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	call := Call{Ask: new(command("ls", wire.RiskLow).Ask), Review: &wire.Review{Verdict: wire.VerdictApprove, Reasons: list("Only reads.")}, Stage: Judging}
	testkit.EqualNamed(t, "verdict", Decide(call, &w.policy, time.Time{}).Verdict, wire.VerdictApprove)
	call.Stage = JudgingPattern
	testkit.EqualNamed(t, "where it would cover a pattern", Decide(call, &w.policy, time.Time{}).Verdict, wire.VerdictDefer)
}

func TestARemovedDevicesApprovalStopsCounting(t *testing.T) {
	w := newWorld(t, wire.Rules{HighRiskQuorum: 2})
	a := w.ask(command("rm -rf /srv", wire.RiskHigh))
	a.answer(helper, wire.ChoiceOnce)
	next, _ := w.policy.Without(helper)
	w.SetPolicy(next)
	testkit.EqualNamed(t, "next approval", a.answer(pixel, wire.ChoiceOnce), "counted")
}

func TestAPasskeyGuardsHighRiskAndWhatLasts(t *testing.T) {
	w := newWorld(t, wire.Rules{Passkey: true})
	high, plain := w.ask(command("rm -rf /srv", wire.RiskHigh)), w.ask(command("make", wire.RiskMedium))
	testkit.EqualNamed(t, "high risk offers", high.card(pixel).Choices, onceOrDeny)
	for _, code := range list(high.answer(pixel, wire.ChoiceOnce), plain.answer(pixel, wire.ChoiceAlways), plain.answer(pixel, wire.ChoiceDay)) {
		testkit.EqualNamed(t, "without", code, wire.CodePasskey)
	}
	vote := high.vote(pixel, wire.ChoiceOnce)
	vote.PasskeyHolds = true
	testkit.EqualNamed(t, "with, and where none is needed", list(w.cast(vote), plain.answer(pixel, wire.ChoiceOnce)), list[wire.Code]("", ""))
}

func TestAGrantCoversOnlyTheSameCommandForItsTime(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	granted := func(change func(*wire.Request)) bool {
		request := command("make test", wire.RiskMedium)
		change(&request)
		a := w.ask(request)
		return len(a.handed()) == 1 && a.card(pixel).Request == ""
	}
	first := w.ask(command("make test", wire.RiskMedium))
	first.answer(pixel, wire.ChoiceHour)
	testkit.EqualNamed(t, "before it is confirmed", granted(func(*wire.Request) {}), false)
	first.confirm()
	testkit.EqualNamed(t, "the source gets", first.handed(), list(wire.ChoiceOnce))
	testkit.EqualNamed(t, "the same", granted(func(*wire.Request) {}), true)
	for name, change := range map[string]func(*wire.Request){
		"argument":  func(r *wire.Request) { r.Text += " " },
		"directory": func(r *wire.Request) { r.Dir = "/srv" },
		"bot":       func(r *wire.Request) { r.Profile = "ops" },
		"backend":   func(r *wire.Request) { r.Backend = "ssh" },
		"source":    func(r *wire.Request) { r.Source = wire.SourceScript },
		"uncertain": func(r *wire.Request) { r.Uncertain = true },
		"risk":      func(r *wire.Request) { r.Review.Risk = wire.RiskHigh },
		"quorum":    func(r *wire.Request) { r.Quorum = 2 },
	} {
		testkit.EqualNamed(t, name, granted(change), false)
	}
	w.pass(time.Hour)
	testkit.EqualNamed(t, "after an hour", granted(func(*wire.Request) {}), false)
}

func TestScriptsAskForSudoOnlyOnceAnOwnerAllows(t *testing.T) {
	for source, rules := range map[wire.Source]wire.Rules{wire.SourceScript: {AskSudo: true}, wire.SourceAskpass: {Askpass: true}} {
		request := wire.Request{Ask: wire.Ask{Kind: wire.KindSudo, Asker: wire.Asker{Source: source}}}
		_, err := newWorld(t, wire.Rules{}).try(request)
		testkit.EqualNamed(t, "by default", wire.CodeOf(err), wire.CodeNotAllowed)
		newWorld(t, rules).ask(request)
	}
}

func TestEditsNeedAnOwnerAndKeepOne(t *testing.T) {
	p := Policy{Devices: list(pixel, helper)}
	testkit.EqualNamed(t, "an approver", wire.CodeOf(p.MayEdit(&helper, &wire.Edit{Rules: &wire.RulesEdit{Passkey: new(false)}}, false, time.Now())), wire.CodeNotAllowed)
	testkit.EqualNamed(t, "two at once", wire.CodeOf(p.MayEdit(&helper, &wire.Edit{Leave: true, Invite: &wire.Access{}}, false, time.Now())), wire.CodeMalformed)
	testkit.EqualNamed(t, "passkeys on without one", wire.CodeOf(p.MayEdit(&pixel, &wire.Edit{Rules: &wire.RulesEdit{Passkey: new(true)}}, false, time.Now())), wire.CodePasskey)
	for name, edit := range map[string]wire.Edit{
		"leave":  {Leave: true},
		"remove": {Remove: &pixel.ID},
		"demote": {Device: &wire.DeviceEdit{ID: pixel.ID, Role: wire.Viewer}},
		"quorum": {Rules: &wire.RulesEdit{HighRiskQuorum: new(3)}},
	} {
		_, _, err := p.Edit(pixel, &edit)
		testkit.EqualNamed(t, name, wire.CodeOf(err), wire.CodeNotAllowed)
	}
	p.Rules.Passkey = true
	testkit.EqualNamed(t, "passkeys off without one", wire.CodeOf(p.MayEdit(&pixel, &wire.Edit{Rules: &wire.RulesEdit{Passkey: new(false)}}, false, time.Now())), wire.CodePasskey)
	testkit.EqualNamed(t, "a new passkey without one", wire.CodeOf(p.MayEdit(&pixel, &wire.Edit{AddPasskey: &wire.NewPasskey{}}, false, time.Now())), wire.CodePasskey)
	testkit.EqualNamed(t, "a taken name", p.FreeName("  pixel\n", helper.ID), "pixel 2")
}

func TestThisSessionIsNoWayPastAQuorumOrAPasskey(t *testing.T) {
	// Its pattern, such as "recursive delete", also covers the high-risk commands that follow.
	mild := command("rm -rf build", wire.RiskMedium)
	testkit.EqualNamed(t, "quorum", newWorld(t, wire.Rules{HighRiskQuorum: 2}).ask(mild).answer(pixel, wire.ChoiceSession), wire.CodeChoice)
	testkit.EqualNamed(t, "passkey", newWorld(t, wire.Rules{Passkey: true}).ask(mild).answer(pixel, wire.ChoiceSession), wire.CodePasskey)
	testkit.EqualNamed(t, "no rule", newWorld(t, wire.Rules{}).ask(mild).answer(pixel, wire.ChoiceSession), "")
}

func TestAChangeOfPolicySendsOnlyTheCardsThatItChanges(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	w.ask(command("make", wire.RiskMedium))
	w.ask(command("rm -rf /srv", wire.RiskHigh))
	sent := func(policy Policy, _ error) (counts []int) {
		clear(w.cards)
		w.SetPolicy(policy)
		for _, d := range policy.Devices {
			counts = append(counts, len(w.cards[d.ID]))
		}
		return counts
	}
	testkit.EqualNamed(t, "a new device", sent(w.policy.WithDevice(device("New", wire.Viewer))), list(0, 0, 0, 0, 2))
	testkit.EqualNamed(t, "a new role", sent(w.policy.WithDevice(device("Screen", wire.Approver))), list(0, 0, 0, 2, 0))
	next := w.policy
	next.Rules.HighRiskQuorum = 2
	testkit.EqualNamed(t, "a quorum", sent(next, nil), list(2, 2, 1, 1, 1))
}

func TestADeviceThatJoinsUnderThePasskeyRuleHasAnHourToMakeItsOwn(t *testing.T) {
	joined := tablet
	joined.Paired = time.Unix(1_800_000_000, 0)
	p, _ := Policy{Devices: list(pixel), Rules: wire.Rules{Passkey: true}}.WithDevice(joined)
	after := func(wait time.Duration) wire.Code {
		return wire.CodeOf(p.MayEdit(p.Device(joined.ID), &wire.Edit{AddPasskey: &wire.NewPasskey{}}, false, joined.Paired.Add(wait)))
	}
	testkit.EqualNamed(t, "soon, and late", list(after(firstPasskeyWindow-time.Second), after(firstPasskeyWindow)), list("", wire.CodePasskey))
}
