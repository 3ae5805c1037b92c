package session

import (
	"testing"
	"time"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func withScript(content string) wire.Request {
	request := command("./deploy.sh", wire.RiskMedium)
	request.Review.Read = []wire.FileRead{{Path: "/srv/app/deploy.sh", Sum: wire.Sum([]byte(content))}}
	return request
}

func TestAGrantCoversAScriptOnlyAsItWasShown(t *testing.T) {
	shown, changed := withScript("one"), withScript("two")
	now := time.Now()
	policy := Policy{Devices: []wire.Device{pixel}, Grants: []wire.Grant{{
		Match: grantKey(Call{Ask: &shown.Ask, Review: shown.Review}), By: wire.Voter{ID: pixel.ID}, Until: now.Add(time.Hour),
	}}}
	for request, want := range map[*wire.Request]wire.Verdict{&shown: wire.VerdictApprove, &changed: wire.VerdictEscalate} {
		if got := Decide(Call{Ask: &request.Ask, Review: request.Review}, &policy, now).Verdict; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARenewalDropsEarlierApprovalsAndKeepsItsSourceWaiting(t *testing.T) {
	w := newWorld(t, wire.Rules{BotQuorum: map[string]int{"Rev": 2}})
	source := &asked{Draft: must.Get(NewDraft(withScript("one"), nil)), w: w}
	must.Do(w.Open(source.Draft, time.Minute, source))
	yes := wire.Answer{Digest: source.digest, Choice: wire.ChoiceOnce}
	must.Get(w.Answer(Vote{Answer: yes, ID: source.ID, From: pixel.ID}))
	w.pass(20 * time.Second)
	renewal := &Renewal{Draft: must.Get(NewDraft(withScript("two"), nil)), Why: "It changed."}
	must.Get(w.Answer(Vote{Answer: yes, ID: source.ID, From: tablet.ID, Renewal: renewal}))

	card, shown := w.cards[pixel.ID][renewal.ID]
	if !shown || len(card.Approvals) > 0 || card.Left.Duration() != 40*time.Second || len(source.lines) > 0 {
		t.Errorf("the new card is %+v, and the source heard %+v", card, source.lines)
	}
	if entry := w.entries[0]; entry.Outcome != wire.Withdrawn || entry.Detail != "It changed." {
		t.Errorf("the record has %+v", entry)
	}
}

func TestALoweredQuorumRunsNoScriptUntilADeviceAnswersAgain(t *testing.T) {
	w := newWorld(t, wire.Rules{BotQuorum: map[string]int{"Rev": 2}})
	script := w.ask(withScript("one"))
	script.answer(pixel, wire.ChoiceOnce)
	_ = w.edit(wire.Edit{Rules: &wire.RulesEdit{BotQuorum: map[string]int{"Rev": 1}}})
	testkit.EqualNamed(t, "handed at once", script.handed(), nil)
	script.answer(pixel, wire.ChoiceOnce)
	testkit.EqualNamed(t, "handed after an answer", script.handed(), list(wire.ChoiceOnce))
}
