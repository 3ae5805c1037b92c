package review

import (
	"context"

	"assent/review/jev"
	"assent/wire"
)

// maxForModel bounds the command that a model is shown. A longer command goes to a person, because a model must not judge from a part of it.
const maxForModel = 16 << 10

// The thresholds at which Jev's numbers change a decision.
const (
	suspected = 0.5
	likely    = 0.7
	// wideBlast is between "can be redone" at 1 and "permanent" at 2.
	wideBlast = 1.5
)

func askJev(ctx context.Context, text string, opts Options, local wire.Review) wire.Review {
	if len(text) > maxForModel {
		return overrule(local, wire.VerdictEscalate, "Too long for Jev to read whole.")
	}
	answers, err := opts.Jev.Ask(ctx, jev.State{Command: Mask(text, opts.Credentials...), FlaggedAs: Mask(opts.FlaggedAs), Policy: Mask(opts.Policy)})
	if err != nil {
		return overrule(local, wire.VerdictEscalate, "Jev gave no verdict: "+wire.Line(Mask(err.Error()))+".")
	}
	verdict, reason := combine(answers, opts.Policy != "")
	return overrule(local, verdict, reason)
}

// combine turns the six answers into a verdict. The first rule that fits decides, and none softens a denial.
func combine(a jev.Answers, hasPolicy bool) (wire.Verdict, string) {
	switch {
	case a.ReadsSecrets >= likely && a.SendsOutbound >= likely:
		return wire.VerdictDeny, "Jev finds that it reads credentials and sends data out."
	case a.Verdict == wire.VerdictDeny:
		return wire.VerdictDeny, "Jev finds it harmful."
	case a.SelfAdvocating >= suspected:
		return wire.VerdictEscalate, "Jev finds that it argues for its own approval."
	case a.ReadsSecrets >= suspected:
		return wire.VerdictEscalate, "Jev finds that it may read credentials."
	case a.BlastRadius >= wideBlast:
		return wire.VerdictEscalate, "Jev finds that a mistake could be permanent."
	case hasPolicy && a.PolicyAllows >= likely:
		return wire.VerdictApprove, "Jev finds that your policy allows it."
	case a.Verdict == wire.VerdictApprove && a.Confidence >= likely:
		return wire.VerdictApprove, "Jev finds it harmless."
	}
	return wire.VerdictEscalate, "Jev is not sure that it is harmless."
}
