package host

import (
	"context"
	"reflect"
	"time"

	"assent/pairing"
	"assent/review"
	"assent/session"
	"assent/wire"
)

const (
	// factsWait is the longest that facts from disk hold back the card of an approval. They usually take a few
	// milliseconds. It leaves time to review the text alone, so that the card is out within 50 ms.
	factsWait = 40 * time.Millisecond
	// reviewBudget is the longest that a review takes. Facts that come later make a request high risk, so a busy computer gets ample time.
	reviewBudget = 1500 * time.Millisecond
	// secondReviewBudget is longer, because the point of a second card is to show what has changed.
	secondReviewBudget = 2 * time.Second
)

// openRequest reviews what a source asks, and passes the request to open. If facts from disk are slow, the request
// opens without them, and its review is completed afterwards. It returns when the review is complete.
func (c *core) openRequest(ctx context.Context, key wire.ID, ask *wire.Ask, open func(*session.Draft) error) error {
	complete, factsDue := make(chan *wire.Review, 1), time.After(factsWait)
	go func() { complete <- reviewWithin(ctx, reviewBudget, ask) }()
	request := wire.Request{Key: key, Ask: *ask}
	if ask.Subject == wire.SubjectEdit {
		request.StatedEdits = ask.Edits
		review.Diff(ctx, &request.Ask)
	}
	select {
	case request.Review = <-complete:
	case <-factsDue:
		request.Review = c.reviewOfText(ctx, ask, len(request.Text))
		request.Reviewing = request.Review != nil && len(complete) == 0
		if !request.Reviewing {
			request.Review = <-complete
		}
	}
	draft, err := withValueKey(request)
	if err != nil {
		return err
	}
	if err := open(draft); err != nil || !request.Reviewing {
		return err
	}
	reviewed, err := draft.WithReview(<-complete)
	c.do(func() {
		if err != nil {
			c.desk.Close(draft.ID, wire.Close{Outcome: wire.Withdrawn, Detail: err.Error()})
		} else {
			c.desk.CompleteReview(reviewed)
		}
	})
	return nil
}

// reviewOfText returns the review of an approval without facts from disk. It returns nil if the request gains nothing
// by opening early: its card is large and would be sent twice, or a rule is likely to answer without any card.
func (c *core) reviewOfText(ctx context.Context, ask *wire.Ask, cardSize int) *wire.Review {
	if ask.Kind != wire.KindApproval || cardSize > wire.LargeCard {
		return nil
	}
	early := reviewWithin(ctx, 0, ask)
	if session.Decide(session.Call{Ask: ask, Review: early}, c.published.Load(), time.Now()).Verdict != wire.VerdictEscalate {
		return nil
	}
	return early
}

// redraft returns the request anew if its card is no longer true, because a script or an edited file has changed.
// Otherwise it returns nil.
func redraft(ctx context.Context, shown wire.Request) (*session.Renewal, error) {
	now, stated := shown, shown.Ask
	changed := review.Changed(ctx, shown.Review.Read)
	if shown.Subject == wire.SubjectEdit {
		stated.Text, stated.Edits = "", shown.StatedEdits
		now.Ask = stated
		review.Diff(ctx, &now.Ask)
		if now.Text != shown.Text || !reflect.DeepEqual(now.Edits, shown.Edits) {
			changed = "A file of this edit"
		}
	}
	if changed == "" {
		return nil, nil
	}
	why := wire.Line(changed) + " changed after it was shown, so the earlier answer did not count."
	now.Review = reviewWithin(ctx, secondReviewBudget, &stated)
	now.Review.Reasons = append([]string{why}, now.Review.Reasons...)
	draft, err := withValueKey(now)
	return &session.Renewal{Draft: draft, Why: why}, err
}

func reviewWithin(ctx context.Context, budget time.Duration, ask *wire.Ask) *wire.Review {
	ctx, cancel := context.WithTimeout(ctx, budget)
	defer cancel()
	return review.Card(ctx, ask)
}

// withValueKey fixes the request's bytes, with a key of its own if it takes a password or a secret.
func withValueKey(request wire.Request) (*session.Draft, error) {
	var openValues session.OpenValues
	if request.Kind.Sealed() {
		valueKey := pairing.NewValueKey()
		request.SealTo, openValues = valueKey.Public(), valueKey.Open
	}
	return session.NewDraft(request, openValues)
}
