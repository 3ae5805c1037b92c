package session

import (
	"strings"
	"testing"
	"time"

	"assent/internal/testkit"
	"assent/wire"
)

func TestAnAnswerSettlesOnlyTheRequestThatWasShown(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	a, b := w.ask(command("rm -rf a", wire.RiskMedium)), w.ask(command("rm -rf b", wire.RiskMedium))
	crossed := b.vote(pixel, wire.ChoiceOnce)
	crossed.ID = a.ID
	testkit.EqualNamed(t, "another's digest", w.cast(crossed), wire.CodeChanged)
	testkit.EqualNamed(t, "answer", b.answer(pixel, wire.ChoiceOnce), "")
	testkit.EqualNamed(t, "repeat while handed", b.answer(pixel, wire.ChoiceOnce), "")
	b.confirm()
	testkit.EqualNamed(t, "repeat after", b.answer(pixel, wire.ChoiceOnce), "")
	testkit.EqualNamed(t, "b's source", b.handed(), list(wire.ChoiceOnce))
	testkit.EqualNamed(t, "a's source", a.lines, nil)
	testkit.EqualNamed(t, "waiting", w.IDs(), list(a.ID))
}

func TestNoOutcomeUntilTheSourceConfirms(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	a := w.ask(command("ls", wire.RiskLow))
	a.answer(pixel, wire.ChoiceOnce)
	testkit.EqualNamed(t, "results before", len(w.results), 0)
	testkit.EqualNamed(t, "intent", w.intents[0].Outcome, wire.Unconfirmed)
	a.confirm()
	testkit.EqualNamed(t, "sentence on another device", w.results[tablet.ID][0].Sentence(), "Approved on Pixel")
	testkit.EqualNamed(t, "record", w.entries[0].Outcome, wire.Approved)
	testkit.EqualNamed(t, "devices that were told before the record had it", w.toldUnrecorded, 0)
}

func TestEachWayToEnd(t *testing.T) {
	closeWith := func(word wire.Close) func(*asked) { return func(a *asked) { a.w.Close(a.ID, word) } }
	abandon := func(a *asked) { a.w.Abandon(list(a.ID)) }
	for name, c := range map[string]struct {
		choice wire.Choice
		then   func(*asked)
		want   wire.Outcome
	}{
		"silence":                    {"", func(a *asked) { a.w.pass(time.Minute) }, wire.Expired},
		"denied":                     {wire.ChoiceDeny, (*asked).confirm, wire.Denied},
		"no confirmation":            {wire.ChoiceOnce, func(a *asked) { a.w.pass(confirmWithin) }, wire.Unconfirmed},
		"source lost while waiting":  {"", abandon, wire.Withdrawn},
		"source lost with an answer": {wire.ChoiceOnce, abandon, wire.Unconfirmed},
		"its own prompt won a race":  {wire.ChoiceOnce, closeWith(wire.Close{Outcome: wire.Elsewhere}), wire.Elsewhere},
		"taken with nothing handed":  {"", (*asked).confirm, wire.Withdrawn},
		"a source claims approval":   {"", closeWith(wire.Close{Outcome: wire.Approved}), wire.Withdrawn},
	} {
		t.Run(name, func(t *testing.T) {
			a := newWorld(t, wire.Rules{}).ask(command("make", wire.RiskMedium))
			if c.choice != "" {
				a.answer(pixel, c.choice)
			}
			c.then(a)
			a.confirm()
			a.w.pass(time.Hour)
			testkit.EqualNamed(t, "outcomes", a.outcomes(), list(c.want))
			decided := c.want == wire.Denied || c.want == wire.Unconfirmed
			testkit.EqualNamed(t, "names a device", len(a.w.results[screen.ID][0].By) > 0, decided)
		})
	}
}

func TestALateAnswerFindsTheRequestExpiredEvenBeforeTheAlarm(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	a := w.ask(command("make", wire.RiskMedium))
	w.clock = w.clock.Add(time.Minute)
	a.answer(pixel, wire.ChoiceOnce)
	testkit.EqualNamed(t, "handed", a.handed(), nil)
	testkit.EqualNamed(t, "outcome", a.outcomes(), list(wire.Expired))
}

func TestFirstAnswerWins(t *testing.T) {
	a := newWorld(t, wire.Rules{}).ask(command("make", wire.RiskMedium))
	a.answer(pixel, wire.ChoiceDeny)
	testkit.EqualNamed(t, "another device", a.answer(tablet, wire.ChoiceOnce), wire.CodeTaken)
	testkit.EqualNamed(t, "the opposite tap", a.answer(pixel, wire.ChoiceOnce), wire.CodeTaken)
	testkit.EqualNamed(t, "handed", a.handed(), list(wire.ChoiceDeny))
}

func TestAChoiceThatIsNotOfferedIsRefusedAndTheRequestWaits(t *testing.T) {
	request := command("make", wire.RiskMedium)
	request.Choices = list(wire.ChoiceOnce, wire.ChoiceDeny)
	a := newWorld(t, wire.Rules{}).ask(request)
	for _, choice := range list(wire.ChoiceAlways, wire.ChoiceSession, wire.ChoiceAnswer, "Deny", "") {
		testkit.EqualNamed(t, string(choice), a.answer(pixel, choice), wire.CodeChoice)
	}
	testkit.EqualNamed(t, "source", a.lines, nil)
	testkit.EqualNamed(t, "then once", a.answer(pixel, wire.ChoiceOnce), "")
}

func TestNeitherADeviceNorARuleAnswersARequestThatIsOnlyWatched(t *testing.T) {
	request := reviewed(wire.Ask{Text: "frob", Dir: project(t)})
	request.WatchOnly = true
	for _, rule := range list("ask make *", "allow frob", "deny frob") {
		a := newWorld(t, wire.Rules{List: list(ruleOf(rule))}).ask(request)
		testkit.EqualNamed(t, "the choices", a.card(pixel).Choices, []wire.Choice{})
		testkit.EqualNamed(t, "an answer", a.answer(pixel, wire.ChoiceOnce), wire.CodeChoice)
		testkit.EqualNamed(t, "handed under the rule "+rule, a.handed(), nil)
	}
}

func TestCardsCarryTimeLeftOnTheHostsClock(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	request := command("make", wire.RiskMedium)
	request.Extendable, request.Repeatable = true, true
	a := w.ask(request)
	w.pass(45 * time.Second)
	testkit.EqualNamed(t, "left", w.List(&pixel, w.IDs(), nil).Cards[0].Left, 15_000)
	w.Extend(&screen, a.ID)
	w.Extend(&pixel, a.ID)
	w.Extend(&pixel, a.ID)
	testkit.EqualNamed(t, "extensions", a.lines, list(wire.HostLine{Extend: 120_000}))
	w.Update(a.ID, wire.Update{Left: 120_000})
	w.pass(119 * time.Second)
	testkit.EqualNamed(t, "still waits", a.outcomes(), nil)
	w.pass(time.Second)
	testkit.EqualNamed(t, "known", w.List(&pixel, w.IDs(), list(a.ID)).Results[0].Outcome, wire.Expired)
	testkit.EqualNamed(t, "again by a viewer", wire.CodeOf(w.Again(&screen, a.ID)), wire.CodeGone)
	testkit.EqualNamed(t, "again", w.Again(&pixel, a.ID), nil)
	testkit.EqualNamed(t, "again twice", wire.CodeOf(w.Again(&pixel, a.ID)), wire.CodeGone)
}

func TestAFullDiskApprovesNothingAndLosesNoOutcome(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	a := w.ask(command("make", wire.RiskMedium))
	w.full = true
	testkit.EqualNamed(t, "approve", a.answer(pixel, wire.ChoiceOnce), wire.CodeStorage)
	testkit.EqualNamed(t, "deny", a.answer(pixel, wire.ChoiceDeny), "")
	a.confirm()
	testkit.EqualNamed(t, "handed", a.handed(), list(wire.ChoiceDeny))
	w.full = false
	w.Note(wire.Entry{Event: wire.EventChange})
	testkit.EqualNamed(t, "record", list(string(w.entries[0].Outcome), string(w.entries[1].Event)), list("denied", "change"))
}

func TestTheRecordHoldsNoValueReplyOrCredential(t *testing.T) {
	const marker = "hunter2-marker"
	w := newWorld(t, wire.Rules{})
	secret := w.ask(wire.Request{Ask: wire.Ask{Kind: wire.KindSecret, Name: "KEY"}})
	question := w.ask(wire.Request{Ask: wire.Ask{Kind: wire.KindQuestion, Text: "Which?"}})
	approval := w.ask(command("psql postgres://app:"+marker+"@db/app", wire.RiskMedium))
	testkit.EqualNamed(t, "on the banner", strings.Contains(w.banners[pixel.ID].Text, marker), false)
	testkit.EqualNamed(t, "on the card", strings.Contains(approval.card(pixel).Request, marker), true)
	for _, a := range list(secret, question) {
		vote := a.vote(pixel, wire.ChoiceAnswer)
		vote.Values, vote.Replies = []byte(marker), [][]string{{marker}}
		testkit.EqualNamed(t, "answer", w.cast(vote), "")
		testkit.EqualNamed(t, "the source has it", strings.Contains(string(wire.Marshal(a.lines)), marker), true)
		a.confirm()
	}
	w.pass(time.Hour)
	testkit.EqualNamed(t, "entries", len(w.entries), 3)
	testkit.EqualNamed(t, "kept", strings.Contains(string(wire.Marshal(list[any](w.entries, w.intents))), marker), false)
}

func TestLimitsRefuseAndWhatWaitsIsKept(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	big := w.ask(command("echo "+strings.Repeat("\x01", 1<<20), wire.RiskHigh))
	_, err := w.try(command(strings.Repeat("\x01", 2<<20), wire.RiskHigh))
	testkit.EqualNamed(t, "too large to send", wire.CodeOf(err), wire.CodeTooLarge)
	small := w.ask(command("ls", wire.RiskLow))
	first := w.List(&pixel, w.IDs(), nil)
	testkit.EqualNamed(t, "a small card comes first", list[any](len(first.Cards), first.Cards[0].Request == small.text, first.Rest), list[any](1, true, list(big.ID)))
	testkit.EqualNamed(t, "and a large one whole", w.List(&pixel, first.Rest, nil).Cards[0].Request == big.text, true)
}

func TestWhatABannerMayApprove(t *testing.T) {
	for _, c := range []struct {
		text string
		risk wire.Risk
		want wire.BannerApprove
	}{
		{"ls", wire.RiskLow, wire.ApproveDirect},
		{"make deploy", wire.RiskMedium, wire.ApproveUnlocked},
		{"rm -rf ~", wire.RiskHigh, ""},
		{"ls\nls", wire.RiskLow, ""},
		{"ls \u202e", wire.RiskLow, ""},
		{"ls " + strings.Repeat("a", wholeText), wire.RiskLow, ""},
		{"psql postgres://app:hunter2@db/app", wire.RiskLow, ""},
	} {
		w := newWorld(t, wire.Rules{})
		a := w.ask(command(c.text, c.risk))
		testkit.EqualNamed(t, c.text, w.banners[pixel.ID].Approve, c.want)
		testkit.EqualNamed(t, "title and deny", list[any](w.banners[pixel.ID].Title, w.banners[pixel.ID].Digest), list[any]("Rev needs approval", a.digest))
		testkit.EqualNamed(t, "a viewer's", list[any](w.banners[screen.ID].Approve, w.banners[screen.ID].Digest), list[any](wire.BannerApprove(""), wire.Hash{}))
	}
}

func TestABannerNeedsAnUnlockedPhoneToApproveWhatARuleAsksAbout(t *testing.T) {
	w := newWorld(t, wire.Rules{List: list(ruleOf("ask ls *"))})
	w.ask(reviewed(wire.Ask{Text: "ls", Dir: project(t)}))
	testkit.EqualNamed(t, "the button", w.banners[pixel.ID].Approve, wire.ApproveUnlocked)
}

func TestDeadlinesGoOnWhileTheComputerSleeps(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	w.clock = time.Now()
	w.ask(command("make", wire.RiskMedium))
	deadline, _ := w.Next()
	testkit.EqualNamed(t, "it has a reading of the monotonic clock, which stops in sleep", strings.Contains(deadline.String(), "m="), false)
}

func TestAnOutcomeThatAFullDiskRefusedIsWrittenOnceThereIsRoom(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	w.ask(command("make", wire.RiskMedium))
	w.full = true
	w.pass(time.Minute)
	_, again := w.Next()
	w.full = false
	w.Tick()
	_, after := w.Next()
	testkit.EqualNamed(t, "tried again, written, mended, at rest", list(again, len(w.entries) == 1, w.Fault() == nil, !after), list(true, true, true, true))
}

func TestAnAnswerThatWasTakenCanFail(t *testing.T) {
	w := newWorld(t, wire.Rules{})
	failure := wire.Close{Taken: true, Outcome: wire.Failed, Detail: "the setup failed"}
	setup := w.ask(wire.Request{Ask: wire.Ask{Kind: wire.KindMCP, Name: "demo"}})
	setup.answer(pixel, wire.ChoiceAnswer)
	w.Close(setup.ID, failure)
	result := w.results[tablet.ID][0]
	testkit.EqualNamed(t, "the result", list(string(result.Outcome), result.By[0].Name, result.Sentence()), list("failed", "Pixel", "This request failed"))

	// An approval that was taken may have run, so the record must say that it was given.
	approval := w.ask(command("ls", wire.RiskLow))
	approval.answer(pixel, wire.ChoiceOnce)
	w.Close(approval.ID, failure)
	testkit.EqualNamed(t, "the approval", approval.outcomes(), list(wire.Approved))
}
