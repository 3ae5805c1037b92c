package session

import (
	"slices"
	"strings"

	"assent/wire"
)

// guardRuling returns the ruling on a call that acts on Assent or on its agent's approvals. No rule, grant or mode changes it.
func (c Call) guardRuling(ruling Ruling) (Ruling, bool) {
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

// stoppedBySafetyNet reports whether the safety net stops a call to which no rule or grant applies.
func (c Call) stoppedBySafetyNet(rules *wire.Rules) bool {
	return c.Review.MustAsk && !slices.Contains(rules.NoSafetyNet, c.BotID())
}

// harmless reports whether a prompt is about a command that the review finds harmless, from a bot whose harmless commands the owners approve.
func (c Call) harmless(rules *wire.Rules) bool {
	return c.Stage == Prompting && c.Kind == wire.KindApproval && c.Subject.IsCommand() && c.Review != nil &&
		c.Review.Verdict == wire.VerdictApprove && slices.Contains(rules.ApproveHarmless, c.BotID())
}

// switchBots turns a setting on or off for some bots. bots lists the ids of the bots whose setting equals listedWhen,
// and the result is that list after the change.
func switchBots(bots []string, switches map[string]bool, listedWhen bool) ([]string, error) {
	bots = slices.Clone(bots)
	for name, on := range switches {
		id := strings.ToLower(strings.TrimSpace(name))
		if !strings.Contains(id, "/") || len(id) > 2*wire.MaxName+1 || id != wire.Line(id) {
			return nil, wire.Errorf(wire.CodeMalformed, "%q is not the id of a bot, which has the form AGENT/PROFILE", wire.Shorten(name, wire.MaxName))
		}
		bots = slices.DeleteFunc(bots, func(other string) bool { return other == id })
		if on == listedWhen {
			bots = append(bots, id)
		}
	}
	if len(bots) > maxScope {
		return nil, wire.Errorf(wire.CodeTooMany, "at most %d bots can have this setting", maxScope)
	}
	slices.Sort(bots)
	return bots, nil
}
