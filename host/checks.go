package host

import (
	"cmp"
	"context"
	"strings"

	"assent/check"
	"assent/review"
	"assent/session"
	"assent/wire"
)

// basis returns the state that a check needs. It takes no lock, so a check never waits for a write to the disk.
func (c *core) basis() check.Basis {
	basis := check.Basis{Policy: c.published.Load(), Judge: c.Judge, Unrecorded: c.unrecorded.Load()}
	if basis.Judge == nil {
		basis.Judge = check.WithModel(nil)
	}
	return basis
}

// runInBackground runs a source's slow work on a new goroutine, and returns false if the source has too much running already.
// It does not wait for a free slot, because the source's next line may be the confirmation of an answer.
func (k *socket) runInBackground(s *source, work func()) bool {
	select {
	case s.reviews <- struct{}{}:
	default:
		return false
	}
	k.work.Go(func() {
		defer func() { <-s.reviews }()
		work()
	})
	return true
}

func (k *socket) check(ctx context.Context, a asking, call *wire.Check) error {
	call.Kind = wire.KindApproval
	if err := k.tidy(a.source, &call.Ask); err != nil {
		return err
	}
	if !k.runInBackground(a.source, func() { a.Tell(wire.HostLine{Checked: new(check.Answer(ctx, call, k.basis()))}) }) {
		return wire.Errorf(wire.CodeTooMany, "%d checks are under way already", maxReviews)
	}
	return nil
}

// judge answers a review line. It sends an approval first and records it afterwards, so that the agent does not wait for the
// disk.
func (k *socket) judge(ctx context.Context, a asking, ask *wire.ReviewAsk) error {
	ask.Kind = wire.KindApproval
	if err := k.tidy(a.source, &ask.Ask); err != nil {
		return err
	}
	started := k.runInBackground(a.source, func() {
		judged := k.basis().Review(ctx, ask)
		if ctx.Err() != nil {
			return
		}
		a.Tell(wire.HostLine{Verdict: &judged})
		if judged.Verdict == wire.VerdictApprove {
			entry := session.Summarise(wire.EventAutomatic, &ask.Ask, &judged)
			why := review.Mask(cmp.Or(judged.Rule, strings.Join(judged.Reasons, " ")), ask.Credentials...)
			entry.Outcome, entry.Rule, entry.Detail = wire.Approved, judged.Rule, session.Detail(why)
			k.do(func() { k.desk.Note(entry) })
		}
	})
	if !started {
		a.Tell(wire.HostLine{Verdict: &wire.Review{Verdict: wire.VerdictEscalate, Risk: wire.RiskHigh, Reasons: []string{"Too many reviews are under way."}}})
	}
	return nil
}

func (k *socket) noteReport(a asking, report *wire.SourceReport) error {
	report.Source = a.hello.Load().Source
	entry, err := check.Entry(a.ref, report)
	if err == nil {
		k.do(func() {
			k.desk.Note(entry)
			if a.ref != "" {
				a.Tell(wire.HostLine{Noted: true})
			}
		})
	}
	return err
}
