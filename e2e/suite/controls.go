package suite

import (
	"net/http"
	"slices"
	"strings"

	"assent/client"
	"assent/e2e/rig"
	"assent/wire"
)

// These checks are for Driver.More, since not every agent passes all of them.

// CheckReply sends an idle run a message that looks like one of the agent's own commands, and sees it reach the model.
func (a *Agent) CheckReply(command string) {
	step := a.Model.Plan()
	a.Must(a.Phone.Say(rig.Context(a.T), a.Reaches(wire.RunFinished).ID, command+" "+step.Prompt))
	a.Finish(step)
	if !a.Model.Heard(command + " " + step.Prompt) {
		a.T.Fatal("the message did not reach the model whole")
	}
	rig.Eventually(a.T, "the end of the reply's turn", func() bool { return a.Reaches(wire.RunFinished).Last == step.Reply })
}

// CheckStop stops a turn at its prompt, and another with Deny and stop.
func (a *Agent) CheckStop() {
	_, card := a.Touch("stopped")
	a.Must(a.Phone.Stop(rig.Context(a.T), a.Reaches(wire.RunWaiting).ID))
	a.Ends(card, wire.Withdrawn)
	a.Reaches(wire.RunStopped)

	_, card = a.Touch("stopped")
	a.Phone.Send(card, client.Decision{Choice: wire.ChoiceDeny, Stop: true})
	a.Ends(card, wire.Denied)
	rig.Eventually(a.T, "the turn to end", func() bool {
		list, err := a.Phone.Runs(a.T.Context())
		return err == nil && !list.Changed[0].State.Active()
	})
	a.Made("stopped", false)
}

// CheckFailure has the model refuse a request.
func (a *Agent) CheckFailure() {
	step := a.Model.PlanFailure(http.StatusBadRequest)
	a.Send(step.Prompt)
	if run := a.Reaches(wire.RunFailed); !strings.Contains(run.Cause, step.Reply) {
		a.T.Fatalf("the run is %+v", run)
	}
}

// AddRule adds a rule about commands.
func (a *Agent) AddRule(action wire.Action, pattern string) {
	a.Phone.Edit(wire.Edit{AddRule: &wire.Rule{Action: action, Target: wire.TargetCommand, Pattern: pattern}})
}

// Recorded waits for an entry of the record.
func (a *Agent) Recorded(event wire.Event, text string) {
	a.T.Helper()
	rig.Eventually(a.T, "an entry for "+text, func() bool {
		return slices.ContainsFunc(a.Host.Log(), func(e wire.Entry) bool { return e.Event == event && e.Text == text })
	})
}

// CheckRules sees a rule deny, a rule allow and the guard refuse, each with nobody asked.
func (a *Agent) CheckRules() {
	a.AddRule(wire.ActionDeny, "touch forbidden")
	a.AddRule(wire.ActionAllow, "touch welcome")
	for _, check := range []struct {
		command string
		event   wire.Event
	}{{"touch forbidden", wire.EventBlocked}, {"touch welcome", wire.EventAutomatic}, {"touch " + a.Host.State().Path("intruder"), wire.EventBlocked}} {
		a.Finish(a.Do(a.Driver.Command(check.command)))
		a.Recorded(check.event, check.command)
		a.Reaches(wire.RunFinished)
	}
	a.Made("forbidden", false)
	a.Made("welcome", true)
}
