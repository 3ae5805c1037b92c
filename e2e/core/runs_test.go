package core

import (
	"errors"
	"testing"

	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

type listedRun struct{ ID, Bot, State, Task, Last string }

func (p terminal) run(state string) (run listedRun) {
	rig.Eventually(p.T, "a run that is "+state, func() bool {
		for _, run = range decode[[]listedRun](p.T, p.Must("phone", "runs", "--json")) {
			return run.State == state
		}
		return false
	})
	return run
}

func TestATerminalFollowsStopsAndAnswersARunThroughARestart(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := pairTerminal(host, "Laptop")
	testkit.EqualNamed(t, "the runs at first", phone.Must("phone", "runs", "--json"), "[]\n")
	orders := make(chan wire.Order, 1)
	runs := source.FollowRuns(t.Context(), host.State(), "toy", func(order wire.Order) error {
		if order.Say == "no" {
			return errors.New("the toy is busy")
		}
		orders <- order
		return nil
	})
	defer runs.Close()
	turn := wire.RunReport{ID: "one", Asker: wire.Asker{Bot: "Toy"}, State: wire.RunWorking, Task: "Count", Controls: &wire.RunControls{Stop: wire.StopInterrupt, Reply: true}}
	runs.Report(turn)
	runs.Report(wire.RunReport{ID: "one", Words: "One, two \x1b[2J"})
	run := phone.run("working")

	host.Running.Kill()
	host.Restart()
	testkit.EqualNamed(t, "the run after a restart", phone.run("working"), listedRun{run.ID, "Toy", "working", "Count", "One, two \x1b[2J"})
	testkit.EqualNamed(t, "what say prints", phone.Must("phone", "say", run.ID[:8], "quince", "first"), "Delivered.\n")
	testkit.EqualNamed(t, "the message", (<-orders).Say, "quince first")
	refused(t, phone.Run("phone", "say", run.ID, "no"), "the toy is busy")

	stop := phone.Go("phone", "stop", run.ID)
	testkit.EqualNamed(t, "the order is a stop", (<-orders).Stop, true)
	runs.Report(wire.RunReport{ID: "one", State: wire.RunStopped})
	testkit.EqualNamed(t, "the status of stop", stop.Wait().Status, 0)
	testkit.EqualNamed(t, "the message is stored", holds(t, host.Dir, "quince"), false)

	runs.Report(turn)
	runs.Close()
	phone.run("gone")
	refused(t, phone.Run("phone", "stop", run.ID), "is not working")
	refused(t, phone.Run("phone", "say", run.ID, "hello"), "has been closed")
}
