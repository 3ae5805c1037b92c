package main

import (
	"context"
	"time"

	"assent/check"
	"assent/host/local"
	"assent/review"
	"assent/session"
	"assent/wire"
)

// reviewer reviews commands under the owners' rules, as one bot.
type reviewer struct {
	policy session.Policy
	bot    string
}

// newReviewer takes the rules from the running host, or else from their copy on disk, which has no allow rules.
func newReviewer(ctx context.Context, bot string) *reviewer {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if reply, err := local.Running(ctx, stateDir, wire.Admin{Rules: true}); err == nil {
		return &reviewer{session.Policy{Rules: *reply.Rules}, bot}
	}
	// A folder without a copy has no rules, and the host reports one that was altered.
	copied, _ := check.ReadCopy(stateDir)
	return &reviewer{session.Policy{Rules: copied.Rules}, bot}
}

func (r *reviewer) review(ctx context.Context, command wire.Command) wire.Review {
	judged := review.Analyse(ctx, command)
	ask := &wire.Ask{
		Kind: wire.KindApproval, Asker: wire.Asker{Bot: r.bot}, Choices: []wire.Choice{wire.ChoiceOnce},
		Text: command.Text, Dir: command.Dir, Subject: command.Subject, Tool: command.Tool,
	}
	return session.Decide(session.Call{Ask: ask, Review: &judged, Stage: session.Judging}, &r.policy, time.Now()).Applied(judged)
}
