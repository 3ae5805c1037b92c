package finding

import (
	"slices"

	"assent/wire"
)

// RecordGuard records that the command acts on Assent, or on what the agent has to ask about.
// A finding that is refused outranks one that is asked about.
func (r *Report) RecordGuard(kind wire.GuardKind, sentence string) {
	if r.guard == nil || r.guard.Kind == wire.GuardLoosens && kind != wire.GuardLoosens {
		r.guard = &wire.Guard{Kind: kind, Reason: cardSentence(sentence)}
	}
}

// Shows reports whether the safety net has found a danger of this kind.
func (r *Report) Shows(kind wire.DangerKind) bool {
	return slices.ContainsFunc(r.dangers, func(danger wire.Danger) bool { return danger.Kind == kind })
}
