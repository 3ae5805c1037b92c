package wire

import (
	"cmp"
	"slices"
	"strings"
)

var (
	eventWords = map[Event]string{
		EventAutomatic: "Approved automatically", EventBlocked: "Blocked", EventRefused: "Answer refused", EventChange: "Change",
		EventRun: "Run",
	}
	outcomeWords = map[Outcome]string{
		Approved: "Approved", Denied: "Denied", Answered: "Answered", Skipped: "Skipped", Failed: "Failed",
		Elsewhere: "Answered elsewhere", Expired: "Expired", Withdrawn: "Withdrawn", Unconfirmed: "Never confirmed",
	}
	reachWords = map[Choice]string{
		ChoiceSession: "for this session", ChoiceAlways: "always", ChoiceHour: "for an hour", ChoiceDay: "for a day",
	}
)

// Reach says how long an approval with this choice goes on allowing, such as "for an hour". It is empty for Allow once.
func (c Choice) Reach() string { return reachWords[c] }

// Decided returns what was decided. That is the Outcome, except for a request that was settled
// at its source's own prompt: a source starts the Detail with "approved" or "denied" if it knows which.
func (e *Entry) Decided() Outcome {
	word, _, _ := strings.Cut(e.Detail, " ")
	if said := Outcome(word); e.Outcome == Elsewhere && (said == Approved || said == Denied) {
		return said
	}
	return e.Outcome
}

// Ending returns the words under an entry in the app's History, such as "Approved always on Pixel",
// so that a search can find them. The app has the same rule, and testdata/endings.json tests both.
func (e *Entry) Ending() string {
	if e.Decided() != e.Outcome {
		return strings.ToUpper(e.Detail[:1]) + e.Detail[1:]
	}
	words := cmp.Or(eventWords[e.Event], outcomeWords[e.Outcome], "Ended")
	deciders := e.deciders()
	if len(deciders) == 0 {
		return words
	}
	// The only entries of a run that name a device are an order to stop and a message.
	if e.Event == EventRun {
		return "Sent from " + deciders[0].Name
	}
	if reach := deciders[len(deciders)-1].Choice.Reach(); reach != "" && e.Event == EventRequest {
		words += " " + reach
	}
	names := make([]string, len(deciders))
	for i, d := range deciders {
		names[i] = d.Name
	}
	last := len(names) - 1
	if last == 0 {
		return words + " on " + names[0]
	}
	return words + " on " + strings.Join(names[:last], ", ") + " and " + names[last]
}

// deciders returns the decisions that caused an entry's outcome. Approvals that did not reach their quorum are left out.
func (e *Entry) deciders() []Decision {
	answered := slices.Contains([]Outcome{Approved, Denied, Answered, Skipped}, e.Outcome)
	switch {
	case e.Event == EventAutomatic, e.Event == EventRequest && !answered:
		return nil
	case e.Outcome == Denied:
		return e.Decisions[max(len(e.Decisions)-1, 0):]
	default:
		return e.Decisions
	}
}
