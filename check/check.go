// Package check answers a source's question about one tool call, in the same way with and without the host.
//
//	source ── check ──▶ host ─────────────────────▶ Answer(the owners' policy)
//	   └───── check ──▶ `assent hook check` ──────▶ Answer(the Copy of it on disk)
//	   └───── report ─▶ `assent hook check` ──────▶ the Spool, which the host takes into its record
//
// A check changes nothing. The source reports what it then did, so a late answer leaves no false entry.
package check

import (
	"context"
	"strings"
	"time"

	"assent/review"
	"assent/review/jev"
	"assent/session"
	"assent/wire"
)

// judgeBudget bounds the review of a flagged call, including any request to a model.
const judgeBudget = 25 * time.Second

// Judge reviews a call that its agent has flagged.
type Judge func(ctx context.Context, ask *wire.ReviewAsk) wire.Review

// WithModel returns the Judge that asks model about what the local analysis leaves open. The model may be nil.
func WithModel(model *jev.Client) Judge {
	return func(ctx context.Context, ask *wire.ReviewAsk) wire.Review {
		return review.Judge(ctx, ask.Command(), review.Options{FlaggedAs: ask.Why, Policy: ask.Policy, Credentials: ask.Credentials, Jev: model})
	}
}

// Basis is all that an answer depends on, besides the call.
type Basis struct {
	Policy *session.Policy
	Judge  Judge
	// Unrecorded says that the record cannot be written, so no call may be approved automatically.
	Unrecorded bool
}

// Answer says what is to happen to a call. The caller has called Tidy on the check.
func Answer(ctx context.Context, check *wire.Check, basis Basis) wire.Checked {
	var judged wire.Review
	policy := basis.Policy
	if check.Flagged {
		judged = basis.judge(ctx, &check.ReviewAsk)
	} else {
		judged = review.Screen(ctx, check.Command())
	}
	if basis.Unrecorded && !check.Flagged {
		// For a flagged call, verdict holds back the approval instead.
		policy = &session.Policy{Rules: restrictions(policy.Rules)}
	}
	ruling := session.Decide(session.Call{Ask: &check.Ask, Review: &judged, Stage: session.Checking}, policy, time.Now())
	checked := wire.Checked{
		Action: actions[ruling.Verdict], Why: ruling.Reason, Risk: judged.Risk, Binding: ruling.Binding,
		Covers: covers(&judged), AskUnattended: basis.Policy.Rules.AskUnattended,
	}
	if ruling.Rule != nil {
		checked.Rule = ruling.Reason
	}
	if check.Flagged && checked.Action != wire.CheckDeny {
		verdict := basis.verdict(&check.ReviewAsk, judged)
		checked.Ruinous = verdict.Verdict == wire.VerdictDeny
		if checked.Action != wire.CheckAsk {
			checked.Action, checked.Why = actions[verdict.Verdict], verdict.Rule
		}
		if checked.Ruinous {
			checked.Action = wire.CheckAsk
		}
	}
	if checked.Action != wire.CheckPass {
		checked.Reason = reason(&judged)
	}
	return checked
}

var actions = map[wire.Verdict]wire.CheckAction{
	wire.VerdictApprove: wire.CheckAllow, wire.VerdictEscalate: wire.CheckAsk, wire.VerdictDeny: wire.CheckDeny, wire.VerdictDefer: wire.CheckPass,
}

// Review answers a source's review line.
func (b Basis) Review(ctx context.Context, ask *wire.ReviewAsk) wire.Review {
	return b.verdict(ask, b.judge(ctx, ask))
}

func (b Basis) judge(ctx context.Context, ask *wire.ReviewAsk) wire.Review {
	ctx, cancel := context.WithTimeout(ctx, judgeBudget)
	defer cancel()
	return b.Judge(ctx, ask)
}

// verdict applies the owners' policy to the review of a flagged call.
func (b Basis) verdict(ask *wire.ReviewAsk, judged wire.Review) wire.Review {
	call := session.Call{Ask: &ask.Ask, Review: &judged, Stage: session.Judging}
	if ask.RefuseOnly {
		call.Stage = session.JudgingPattern
	}
	verdict := session.Decide(call, b.Policy, time.Now()).Applied(judged)
	if verdict.Verdict == wire.VerdictApprove && b.Unrecorded {
		verdict.Verdict = wire.VerdictEscalate
	}
	return verdict
}

func reason(judged *wire.Review) string {
	if judged.Guard != nil {
		return judged.Guard.Reason
	}
	return strings.Join(judged.Reasons, " ")
}
