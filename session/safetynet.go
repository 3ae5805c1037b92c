package session

import (
	"slices"
	"strings"

	"assent/wire"
)

// guarded returns the ruling on a call that acts on Assent or on its agent's approvals. No rule, grant or mode changes it.
func (c Call) guarded(ruling Ruling) (Ruling, bool) {
	if c.Stage != Checking || c.Review.Guard == nil {
		return ruling, false
	}
	ruling.Rule, ruling.Binding = nil, true
	switch c.Review.Guard.Kind {
	case wire.GuardAdministers:
		ruling.Verdict, ruling.Reason = wire.VerdictDeny, "This would administer Assent, which only its owner may do"
	case wire.GuardTouches:
		ruling.Verdict, ruling.Reason = wire.VerdictDeny, "This would touch Assent's own files, which only its owner may do"
	case wire.GuardLoosens:
		ruling.Verdict, ruling.Reason = wire.VerdictEscalate, "A possible change to what needs your approval"
	}
	return ruling, true
}

// netted reports whether the safety net stops a call of which no rule or grant speaks.
func (c Call) netted(rules *wire.Rules) bool {
	return c.Review.MustAsk && !slices.Contains(rules.NoSafetyNet, c.BotID())
}

// switchSafetyNet returns the ids of the bots without the safety net, once it is turned on or off for some.
func switchSafetyNet(without []string, switches map[string]bool) ([]string, error) {
	without = slices.Clone(without)
	for name, on := range switches {
		id := strings.ToLower(strings.TrimSpace(name))
		if !strings.Contains(id, "/") || len(id) > 2*wire.MaxName+1 || id != wire.Line(id) {
			return nil, wire.Errorf(wire.CodeMalformed, "%q is not the id of a bot, which has the form AGENT/PROFILE", wire.Shorten(name, wire.MaxName))
		}
		without = slices.DeleteFunc(without, func(other string) bool { return other == id })
		if !on {
			without = append(without, id)
		}
	}
	if len(without) > maxScope {
		return nil, wire.Errorf(wire.CodeTooMany, "at most %d bots can be without the safety net", maxScope)
	}
	slices.Sort(without)
	return without, nil
}
