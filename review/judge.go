package review

import (
	"context"
	"strings"

	"assent/review/internal/finding"
	"assent/review/jev"
	"assent/wire"
)

// Options is what Judge knows besides the command.
type Options struct {
	// FlaggedAs is why the source stopped at this command.
	FlaggedAs string
	// Policy is the owner's rules in prose. With one, only a model that has read it may approve.
	Policy string
	// Credentials are kept from the model, like those that masking finds by itself.
	Credentials []string
	// Jev, if set, judges what the analysis leaves open, in place of the source's own reviewer.
	Jev *jev.Client
}

// Judge decides whether a command may run with nobody asked. Its verdict is [wire.VerdictDefer]
// when the source's own reviewer may decide. No model is asked about a danger found here.
func Judge(ctx context.Context, cmd wire.Command, opts Options) wire.Review {
	opts.Policy = strings.TrimSpace(opts.Policy)
	report := analyse(ctx, subject{Command: cmd, imminent: true})
	local := report.Review()
	switch {
	case report.Level() >= finding.NeedsPerson, local.Verdict == wire.VerdictApprove && opts.Policy == "":
		return local
	case opts.Jev != nil:
		return askJev(ctx, cmd.Text, opts, local)
	case cutChangesMeaning(cmd.Text, report):
		return overrule(local, wire.VerdictEscalate, "A reviewer that strips comments would see this command cut short at a #.")
	}
	local.Verdict = wire.VerdictDefer
	return local
}

// overrule gives a review another verdict, and the reason for it.
func overrule(review wire.Review, verdict wire.Verdict, reason string) wire.Review {
	review.Verdict = verdict
	review.Reasons = append([]string{reason}, review.Reasons...)
	switch {
	case verdict == wire.VerdictDeny:
		review.Risk = wire.RiskHigh
	case verdict == wire.VerdictEscalate && review.Risk == wire.RiskLow:
		review.Risk = wire.RiskMedium
	}
	return review
}
