package finding

import (
	"assent/review/internal/mask"
	"assent/wire"
)

// Guards records that the command acts on Assent, or on what the agent has to ask about.
// A finding that is refused outranks one that is asked about.
func (r *Report) Guards(kind wire.GuardKind, sentence string) {
	if r.guard == nil || r.guard.Kind == wire.GuardLoosens && kind != wire.GuardLoosens {
		r.guard = &wire.Guard{Kind: kind, Reason: wire.Shorten(wire.Line(mask.Text(sentence)), maxReason)}
	}
}

// Shows reports whether the safety net has found a danger of this kind.
func (r *Report) Shows(kind wire.DangerKind) bool {
	for _, danger := range r.dangers {
		if danger.Kind == kind {
			return true
		}
	}
	return false
}
