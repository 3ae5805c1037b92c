package session

import (
	"testing"
	"time"

	"assent/internal/testkit"
	"assent/wire"
)

func TestWhatACheckStopsAndInWhichModes(t *testing.T) {
	dir := project(t)
	netOff := list("hermes/rev")
	const loosening = "hermes config set approvals.mode off"
	for name, c := range map[string]struct {
		text    string
		rules   wire.Rules
		want    wire.Verdict
		binding bool
	}{
		"an unknown command":           {"frobnicate", wire.Rules{}, silent, false},
		"a danger":                     {"dropdb prod", wire.Rules{}, asks, false},
		"a danger with the net off":    {"dropdb prod", wire.Rules{NoSafetyNet: netOff}, silent, false},
		"a rule that asks":             {"ls", wire.Rules{NoSafetyNet: netOff, List: list(ruleOf("ask ls"))}, asks, true},
		"administering Assent":         {"assent pair", wire.Rules{NoSafetyNet: netOff, List: list(ruleOf("allow assent pair"))}, denied, true},
		"loosening an agent's prompts": {loosening, wire.Rules{NoSafetyNet: netOff, List: list(ruleOf("allow " + loosening))}, asks, true},
	} {
		request := reviewed(wire.Ask{Text: c.text, Dir: dir})
		ruling := Decide(Call{Ask: &request.Ask, Review: request.Review, Stage: Checking}, &Policy{Rules: c.rules}, time.Now())
		testkit.EqualNamed(t, name, list[any](ruling.Verdict, ruling.Binding), list[any](c.want, c.binding))
	}
}
