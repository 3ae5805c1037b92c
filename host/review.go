package host

import (
	"context"
	"time"

	"assent/review"
	"assent/review/jev"
	"assent/session"
	"assent/wire"
)

// judgeBudget bounds a decision in smart mode, a model's included.
const judgeBudget = 25 * time.Second

// Judge returns the decision for smart mode, with model asked about what the local analysis leaves open. It may be nil.
func Judge(model *jev.Client) func(context.Context, *wire.ReviewAsk) wire.Review {
	return func(ctx context.Context, ask *wire.ReviewAsk) wire.Review {
		return review.Judge(ctx, ask.Command(), review.Options{FlaggedAs: ask.Why, Policy: ask.Policy, Jev: model})
	}
}

func (k *socket) judge(ctx context.Context, a asking, ask *wire.ReviewAsk) error {
	ask.Kind = wire.KindApproval
	if err := k.tidy(a.source, &ask.Ask); err != nil {
		return err
	}
	select {
	case a.reviews <- struct{}{}:
	default:
		// Waiting for room would leave the source's next lines unread, and one may confirm an answer.
		a.Tell(wire.HostLine{Verdict: &wire.Review{Verdict: wire.VerdictEscalate, Risk: wire.RiskHigh, Reasons: []string{"Too many reviews are under way."}}})
		return nil
	}
	k.work.Go(func() {
		defer func() { <-a.reviews }()
		limited, cancel := context.WithTimeout(ctx, judgeBudget)
		defer cancel()
		judged := k.Judge(limited, ask)
		entry := session.Summarise(wire.EventAutomatic, &ask.Ask, &judged)
		call := session.Call{Ask: &ask.Ask, Review: &judged, Stage: session.Judging}
		if ask.RefuseOnly {
			call.Stage = session.JudgingPattern
		}
		k.do(func() {
			if ctx.Err() == nil {
				a.Tell(wire.HostLine{Verdict: new(k.desk.Judge(call, entry))})
			}
		})
	})
	return nil
}
