package session

import (
	"testing"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func askWhileReviewing(w *world) *asked {
	request := command("git status", wire.RiskHigh)
	request.Reviewing = true
	return w.ask(request)
}

func (a *asked) completeReview(review wire.Review) {
	a.Draft = must.Get(a.WithReview(&review))
	a.w.CompleteReview(a.Draft)
}

func TestARequestRingsAndCanBeApprovedOnlyOnceItsReviewIsComplete(t *testing.T) {
	w := newWorld(t, wire.Rules{HighRiskQuorum: 2})
	a := askWhileReviewing(w)
	earlyYes := a.vote(pixel, wire.ChoiceOnce)
	testkit.EqualNamed(t, "a yes while reviewing", w.cast(earlyYes), wire.CodeChoice)
	testkit.EqualNamed(t, "banners while reviewing", w.rung, nil)

	a.completeReview(wire.Review{Risk: wire.RiskLow})
	testkit.EqualNamed(t, "that yes, arriving late", w.cast(earlyYes), wire.CodeChanged)
	testkit.EqualNamed(t, "banners", w.rung, list("Rev needs approval"))
	testkit.EqualNamed(t, "outcomes so far", w.results[pixel.ID], nil)
	testkit.EqualNamed(t, "a yes from one device", a.answer(pixel, wire.ChoiceOnce), "")
	a.confirm()
	if len(w.entries) != 1 || w.entries[0].Outcome != wire.Approved || w.entries[0].Risk != wire.RiskLow || w.entries[0].Digest != a.digest {
		t.Errorf("the record has %+v", w.entries)
	}
}

func TestADenialWhileReviewingStandsUnderTheDigestThatWasSigned(t *testing.T) {
	w := newWorld(t, wire.Rules{ApproveHarmless: list("hermes/rev")})
	a := askWhileReviewing(w)
	signed := a.digest
	a.answer(pixel, wire.ChoiceDeny)
	a.completeReview(wire.Review{Risk: wire.RiskLow, Verdict: wire.VerdictApprove})
	a.confirm()
	testkit.EqualNamed(t, "handed", a.handed(), list(wire.ChoiceDeny))
	testkit.EqualNamed(t, "digest", w.entries[0].Digest, signed)
}

func TestOnlyACompleteReviewGetsAnAutomaticApproval(t *testing.T) {
	w := newWorld(t, wire.Rules{ApproveHarmless: list("hermes/rev")})
	harmless := wire.Review{Risk: wire.RiskLow, Verdict: wire.VerdictApprove}
	request := command("git status", wire.RiskLow)
	request.Review, request.Reviewing = &harmless, true
	a := w.ask(request)
	testkit.EqualNamed(t, "handed while reviewing", a.handed(), nil)
	a.completeReview(harmless)
	a.confirm()
	testkit.EqualNamed(t, "handed", a.handed(), list(wire.ChoiceOnce))
	testkit.EqualNamed(t, "the record's event", w.entries[0].Event, wire.EventAutomatic)
	testkit.EqualNamed(t, "banners", w.rung, nil)
}
