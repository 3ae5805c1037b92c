package session

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assent/internal/testkit"
	_ "assent/internal/testkit/seeded"
	"assent/wire"
)

// Whatever happens in whatever order, a source gets at most one answer and exactly one outcome, and
// an approval always has its quorum of devices that may approve.
func TestAnyOrderOfEventsKeepsThePromises(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, wire.Rules{HighRiskQuorum: 2})
		all := list(w.ask(command("ls", wire.RiskLow)))
		approvers := map[wire.ID][]wire.Party{}
		some := func() *asked { return all[rapid.IntRange(0, len(all)-1).Draw(t, "request")] }
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				all = append(all, w.ask(command("make", rapid.SampledFrom(list(wire.RiskMedium, wire.RiskHigh)).Draw(t, "risk"))))
			},
			"answer": func(t *rapid.T) {
				a, by := some(), rapid.SampledFrom(w.policy.Devices).Draw(t, "by")
				vote := some().vote(by, rapid.SampledFrom(append(list[wire.Choice]("yes"), every...)).Draw(t, "choice"))
				vote.ID = a.ID
				valid := vote.Digest == a.digest && by.Role != wire.Viewer && vote.Choice != "yes" && vote.Choice != wire.ChoiceDeny
				if valid && !slices.Contains(approvers[a.ID], by.ID) {
					approvers[a.ID] = append(approvers[a.ID], by.ID)
				}
				w.cast(vote)
			},
			"confirm":   func(*rapid.T) { some().confirm() },
			"elsewhere": func(*rapid.T) { w.Close(some().ID, wire.Close{Outcome: wire.Elsewhere}) },
			"wait":      func(t *rapid.T) { w.pass(time.Duration(rapid.IntRange(1, 30).Draw(t, "seconds")) * time.Second) },
			"disk":      func(*rapid.T) { w.full = !w.full },
		})
		w.full = false
		w.pass(time.Hour)
		w.Note(wire.Entry{})
		for _, a := range all {
			entry, recorded := w.Find(a.ID)
			testkit.EqualNamed(t, "one outcome, as recorded", list[any](a.outcomes(), recorded), list[any](list(entry.Outcome), true))
			testkit.EqualNamed(t, "at most one answer", len(a.handed()) <= 1, true)
			if len(a.handed()) == 1 && a.handed()[0] != wire.ChoiceDeny {
				testkit.EqualNamed(t, "enough approved", len(approvers[a.ID]) >= a.call().terms(&w.policy.Rules, nil).Quorum, true)
			} else {
				testkit.EqualNamed(t, "called approved", entry.Outcome == wire.Approved, false)
			}
		}
	})
}
