package session

import (
	"fmt"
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
	// Grant is the grant that allows the call, if one does.
	Grant *wire.Grant
	// Terms hold whenever a person is asked.
	Terms Terms
}

// Terms say what an approval by a person takes.
type Terms struct {
	// Quorum is how many devices must approve.
	Quorum int
	// Strict says that a quorum or a passkey covers the call. Nothing then approves it
	// automatically, and no approval of it lasts beyond this one call.
	Strict bool
	// Choices are what an owner may pick, and Passkey the choices that need one.
	Choices, Passkey []wire.Choice
	// Grantable says that an owner may also allow the same call for an hour or a day.
	Grantable bool
}

// Decide is the only function that says whether a call is allowed, denied or put to a person, and on what terms.
// It is pure, so it gives the same ruling with or without a running host.
func Decide(call Call, policy *Policy, now time.Time) Ruling {
	ruling := Ruling{Verdict: wire.VerdictEscalate, Terms: call.terms(&policy.Rules)}
	switch {
	case call.Stage == Prompting:
		if refusal := call.refusal(policy); refusal != "" {
			ruling.Verdict, ruling.Reason = wire.VerdictDeny, refusal
		} else if grant := policy.grantFor(call.Ask, now); grant != nil && ruling.Terms.Grantable {
			// Grantable is checked again at each use, since the risk or the rules may have changed.
			ruling.Verdict, ruling.Reason, ruling.Grant = wire.VerdictApprove, "Granted on "+grant.By.Name, grant
		}
	case call.Review.Verdict == wire.VerdictDeny:
		ruling.Verdict = wire.VerdictDeny
	case call.Review.Verdict == wire.VerdictEscalate || ruling.Terms.Strict:
	case call.Stage == JudgingPattern:
		ruling.Verdict = wire.VerdictDefer
	default:
		ruling.Verdict = call.Review.Verdict
	}
	return ruling
}

// refusal says why a request cannot be opened: the owners have not allowed its kind, or it could never be approved.
func (c Call) refusal(policy *Policy) string {
	deciders := policy.count(func(d *wire.Device) bool { return decides(d, c.Ask) })
	switch {
	case c.Source == wire.SourceAskpass && !policy.Rules.Askpass:
		return "askpass is off: an owner can turn it on in the app's settings"
	case c.Source == wire.SourceScript && c.Kind == wire.KindSudo && !policy.Rules.AskSudo:
		return "`ask sudo` is off: an owner can turn it on in the app's settings"
	case c.Quorum > max(deciders, 1):
		return fmt.Sprintf("a quorum of %d cannot be met: the devices that may approve number %d", c.Quorum, deciders)
	}
	return ""
}

func (c Call) terms(rules *wire.Rules) Terms {
	approval, high := c.Kind == wire.KindApproval, highRisk(c.Kind, c.Review)
	terms := Terms{Quorum: max(1, c.Quorum)}
	if high {
		terms.Quorum = max(terms.Quorum, rules.HighRiskQuorum)
	}
	for bot, quorum := range rules.BotQuorum {
		if approval && isBot(c.Asker)(bot) {
			terms.Quorum = max(terms.Quorum, quorum)
		}
	}
	terms.Strict = terms.Quorum > 1 || rules.Passkey && high
	if c.WatchOnly {
		return terms
	}
	// This session allows a whole pattern, and so its high-risk commands too. Always does as
	// well, but is announced and listed, like turning the quorum off.
	terms.Choices = slices.DeleteFunc(slices.Clone(c.Choices), func(choice wire.Choice) bool {
		return terms.Strict && lasts(choice) || choice == wire.ChoiceSession && rules.HighRiskQuorum > 1
	})
	terms.Grantable = approval && !high && !terms.Strict && slices.Contains(c.Choices, wire.ChoiceOnce) &&
		!c.Source.Scripted() && c.Dir != "" && !c.Uncertain
	switch {
	case !rules.Passkey:
	case high || c.Kind == wire.KindDevice:
		terms.Passkey = []wire.Choice{wire.ChoiceOnce}
	case approval:
		terms.Passkey = []wire.Choice{wire.ChoiceSession, wire.ChoiceAlways, wire.ChoiceHour, wire.ChoiceDay}
	}
	return terms
}

// card returns the part of a card that says what device may do with ask.
func (t Terms) card(device *wire.Device, ask *wire.Ask) wire.Card {
	card := wire.Card{Choices: []wire.Choice{}}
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

// highRisk counts an approval that has no review as high risk.
func highRisk(kind wire.Kind, review *wire.Review) bool {
	return kind == wire.KindApproval && (review == nil || review.Risk == wire.RiskHigh)
}
