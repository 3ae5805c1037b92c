package session

import (
	"slices"
	"time"

	"assent/wire"
)

// Stage is how far a source has come with a call, which sets who may let the call through.
type Stage int

// The stages.
const (
	// Prompting means that the source already waits for a person. Its review only describes the call.
	Prompting Stage = iota
	// Judging means that smart mode asks whether the call may run with nobody asked.
	Judging
	// JudgingPattern is Judging where an approval would cover more than this call, so none is given.
	JudgingPattern
	// Checking means that the source is about to make a call, in any mode. The verdict is to defer, unless the guard,
	// a rule, a grant or the safety net applies.
	Checking
)

// Call is what there is to decide on: a subject as its source states it, and its review.
type Call struct {
	*wire.Ask
	Review *wire.Review
	Stage  Stage
}

// Ruling is what happens to a call.
type Ruling struct {
	// Verdict allows the call, denies it, asks a person, or defers to the source's own reviewer.
	Verdict wire.Verdict
	// Reason says why, if the owners' settings decided and not the review.
	Reason string
	// Rule is the rule that decided, if one did.
	Rule *wire.Rule
	// Binding says that, at the stage Checking, the verdict also holds where the agent has been told never to ask.
	Binding bool
	// Terms hold whenever a person is asked.
	Terms
}

// Terms say what an approval by a person takes.
type Terms struct {
	// Quorum is how many devices must approve.
	Quorum int
	// Strict says that a quorum, a passkey or a rule that asks covers the call. Nothing then approves it
	// automatically, and no approval of it lasts beyond this one call.
	Strict bool
	// Choices are what an owner may pick, and Passkey lists the choices that need a passkey.
	Choices, Passkey []wire.Choice
	// Grantable says that an owner may also allow the same call for an hour or a day.
	Grantable bool
}

// Decide is the only function that says whether a call is allowed, denied or put to a person, and on what terms.
// It is pure, so it gives the same ruling with or without a running host.
func Decide(call Call, policy *Policy, now time.Time) Ruling {
	match := newMatcher(call)
	restrictions := match.restrictions(policy.Rules.List)
	ruling := Ruling{Verdict: wire.VerdictEscalate, Terms: call.terms(&policy.Rules, restrictions)}
	if refusal := call.refusal(policy); refusal != "" {
		ruling.Verdict, ruling.Reason = wire.VerdictDeny, refusal
		return ruling
	}
	if len(restrictions) > 0 {
		ruling.Rule, ruling.Reason = restrictions[0].Rule, restrictions[0].reason()
		if restrictions[0].denies() {
			ruling.Verdict = wire.VerdictDeny
			return ruling
		}
	}
	if byGuard, applies := call.guardRuling(ruling); applies {
		return byGuard
	}
	// A prompt that the guard has caused is for a person, whatever the rules allow.
	guarded := call.Review != nil && call.Review.Guard != nil
	if !guarded && !ruling.Strict && call.Stage != JudgingPattern && slices.Contains(ruling.Choices, wire.ChoiceOnce) {
		if rule := match.allowingRule(policy.Rules.List); rule != nil {
			ruling.Verdict, ruling.Rule, ruling.Reason = wire.VerdictApprove, rule, "Allowed by the rule: "+RuleName(rule)
			return ruling
		}
		// Grantable is checked again at each use, since the risk or the rules may have changed.
		if grant := policy.grantFor(call, now); grant != nil && ruling.Grantable {
			ruling.Verdict, ruling.Reason = wire.VerdictApprove, "Granted on "+grant.By.Name
			return ruling
		}
		if call.harmless(&policy.Rules) {
			ruling.Verdict, ruling.Reason = wire.VerdictApprove, "The review found it harmless"
			return ruling
		}
	}
	switch {
	case call.Stage == Prompting:
	case call.Stage == Checking && ruling.Rule != nil:
		ruling.Binding = true
	case call.Stage == Checking && call.stoppedBySafetyNet(&policy.Rules):
		ruling.Reason = "A danger that Assent's safety net found"
	case call.Stage == Checking:
		ruling.Verdict = wire.VerdictDefer
	case call.Review.Verdict == wire.VerdictDeny:
		ruling.Verdict, ruling.Rule, ruling.Reason = wire.VerdictDeny, nil, ""
	case call.Review.Verdict == wire.VerdictEscalate || ruling.Strict:
	case call.Stage == JudgingPattern:
		ruling.Verdict = wire.VerdictDefer
	default:
		ruling.Verdict = call.Review.Verdict
	}
	return ruling
}

// Applied returns the review for its source, with the ruling's verdict, and the rule or grant that decided.
func (r Ruling) Applied(review wire.Review) wire.Review {
	review.Verdict, review.Rule = r.Verdict, r.Reason
	if r.Reason != "" {
		review.Reasons = append([]string{r.Reason + "."}, review.Reasons...)
	}
	return review
}

// restriction names the rule that asks or denies, and is empty if none does.
func (r Ruling) restriction() string {
	if r.Rule == nil || r.Verdict == wire.VerdictApprove {
		return ""
	}
	return r.Reason
}

// refusal says why a request cannot be opened: the owners have not allowed its kind, or it could never be approved.
func (c Call) refusal(policy *Policy) string {
	deciders := policy.count(func(d *wire.Device) bool { return decides(d, c.Ask) })
	switch {
	case c.Stage != Prompting:
	case c.Source == wire.SourceAskpass && !policy.Rules.Askpass:
		return "askpass is off: an owner can turn it on in the app's settings"
	case c.Source == wire.SourceScript && c.Kind == wire.KindSudo && !policy.Rules.AskSudo:
		return "`ask sudo` is off: an owner can turn it on in the app's settings"
	case c.Quorum > max(deciders, 1):
		return errQuorum(c.Quorum, deciders).Error()
	}
	return ""
}

func (c Call) terms(rules *wire.Rules, restrictions []restriction) Terms {
	approval, high := c.Kind == wire.KindApproval, highRisk(c.Kind, c.Review)
	terms := Terms{Quorum: max(1, c.Quorum)}
	if high {
		terms.Quorum = max(terms.Quorum, rules.HighRiskQuorum)
	}
	for bot, quorum := range rules.BotQuorum {
		if approval && c.Is(bot) {
			terms.Quorum = max(terms.Quorum, quorum)
		}
	}
	needsPasskey := rules.Passkey && high || rules.GuardsSettings() && c.Kind == wire.KindDevice
	for _, rule := range restrictions {
		terms.Quorum, needsPasskey = max(terms.Quorum, rule.Quorum), needsPasskey || rule.Passkey
	}
	terms.Strict = terms.Quorum > 1 || needsPasskey || len(restrictions) > 0
	if c.WatchOnly {
		return terms
	}
	// The choice "This session" allows a whole pattern, with its high-risk commands, so it would get around their quorum.
	// "Always" does so too, but it stays on offer because it is announced and listed, like turning the quorum off.
	terms.Choices = slices.DeleteFunc(slices.Clone(c.Choices), func(choice wire.Choice) bool {
		return terms.Strict && lasts(choice) || choice == wire.ChoiceSession && rules.HighRiskQuorum > 1
	})
	terms.Grantable = approval && c.Subject.IsCommand() && !high && !terms.Strict && slices.Contains(c.Choices, wire.ChoiceOnce) &&
		!c.Source.Scripted() && c.Dir != "" && !c.Uncertain
	if needsPasskey {
		terms.Passkey = []wire.Choice{wire.ChoiceOnce}
	} else if approval && rules.Passkey {
		terms.Passkey = []wire.Choice{wire.ChoiceSession, wire.ChoiceAlways, wire.ChoiceHour, wire.ChoiceDay}
	}
	return terms
}

// card returns the part of a card that says what device may do with ask.
func (r Ruling) card(device *wire.Device, ask *wire.Ask) wire.Card {
	t, card := r.Terms, wire.Card{Choices: []wire.Choice{}, Rule: r.restriction()}
	if t.Quorum > 1 {
		card.Quorum = t.Quorum
	}
	if !decides(device, ask) {
		return card
	}
	card.Choices, card.Passkey, card.Grantable = append(card.Choices, t.Choices...), t.Passkey, t.Grantable
	if device.Role != wire.Owner {
		card.Choices, card.Grantable = slices.DeleteFunc(card.Choices, lasts), false
	}
	return card
}

// lasts reports whether a choice also allows later calls.
func lasts(choice wire.Choice) bool {
	return choice == wire.ChoiceSession || choice == wire.ChoiceAlways
}

// highRisk reports whether a request is a high-risk approval. An approval that has no review counts as high risk.
func highRisk(kind wire.Kind, review *wire.Review) bool {
	return kind == wire.KindApproval && (review == nil || review.Risk == wire.RiskHigh)
}
