package host

import (
	"context"
	"time"

	"assent/pairing"
	"assent/review"
	"assent/session"
	"assent/wire"
)

const (
	// reviewBudget is the longest that analysis holds a card back. It usually takes a few milliseconds. Facts
	// that come later make a request high risk, so a busy computer gets ample time.
	reviewBudget = 1500 * time.Millisecond
	// secondReviewBudget is longer, because the point of a second card is to show the script that changed.
	secondReviewBudget = 2 * time.Second
)

// newDraft makes the request that devices are shown for what a source asks.
func newDraft(ctx context.Context, key wire.ID, ask *wire.Ask) (*session.Draft, error) {
	request := wire.Request{Key: key, Ask: *ask, Review: reviewWithin(ctx, reviewBudget, ask)}
	if ask.Subject == wire.SubjectEdit {
		review.Diff(ctx, &request.Ask)
	}
	return withValueKey(request)
}

// redraft returns the request anew if a script on its card has changed since it was read, and otherwise nil.
func redraft(ctx context.Context, shown wire.Request) (*session.Renewal, error) {
	changed := review.Changed(ctx, shown.Review.Read)
	if changed == "" {
		return nil, nil
	}
	why := wire.Line(changed) + " changed after it was shown, so the earlier answer did not count."
	shown.Review = reviewWithin(ctx, secondReviewBudget, &shown.Ask)
	shown.Review.Reasons = append([]string{why}, shown.Review.Reasons...)
	draft, err := withValueKey(shown)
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
