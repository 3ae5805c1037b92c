package hermes_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

// run waits for a run to be in a state, if one is given, and to have a text in its task, its step, its last words or its cause.
func (w *world) run(t *testing.T, state wire.RunState, text string) (found wire.Run) {
	t.Helper()
	var runs []wire.Run
	defer func() {
		if t.Failed() {
			t.Logf("The runs are %+v", runs)
		}
	}()
	rig.Eventually(t, fmt.Sprintf("a run that is %s with %q", state, text), func() bool {
		list, err := w.phone.Runs(rig.Context(t))
		if err != nil {
			t.Fatal(err)
		}
		runs = list.Changed
		at := slices.IndexFunc(runs, func(r wire.Run) bool {
			return (state == "" || r.State == state) && strings.Contains(r.Task+r.Step+r.Last+r.Cause, text)
		})
		if at >= 0 {
			found = runs[at]
		}
		return at >= 0
	})
	return found
}

// waitFor returns a command that says that it has begun, and ends once the test has written a file.
func (w *world) waitFor(file string) trial.Call {
	return trial.Command(fmt.Sprintf("touch %[1]s.begun; until [ -e %[1]s ]; do sleep 0.1; done; touch %[1]s.ended", w.Work+"/"+file))
}

func (w *world) begun(t *testing.T, file string) wire.Run {
	rig.Eventually(t, "the command to begin", func() bool { return w.Has("work/" + file + ".begun") })
	return w.run(t, wire.RunWorking, file)
}

func (w *world) say(t *testing.T, run wire.Run, text string) {
	t.Helper()
	if err := w.phone.Say(rig.Context(t), run.ID, text); err != nil {
		t.Fatal(err)
	}
}

// afterStop waits until a turn that was told to stop has ended, and the next message can be sent.
func (w *world) afterStop(t *testing.T, place hermestest.Place, turn *hermestest.Turn) (run wire.Run) {
	t.Helper()
	rig.Eventually(t, "the turn to end", func() bool {
		run = w.run(t, "", turn.Prompt)
		return !run.State.Active()
	})
	// After an interrupted turn, the terminal discards the keys that it has not read yet, and then draws the conversation again.
	if term, ok := place.(*hermestest.Terminal); ok && run.State == wire.RunStopped {
		rig.Eventually(t, "the terminal to be drawn again", func() bool { return strings.Count(term.Since(0), "● "+turn.Prompt) > 1 })
	}
	return run
}

// stopsRun is for any place that Hermes runs in.
func (w *world) stopsRun(t *testing.T, place hermestest.Place) {
	turn := place.Call(t, w.waitFor("never"))
	run := w.begun(t, "never")
	testkit.Contains(t, run.Task, turn.Prompt)
	testkit.EqualNamed(t, "the fault of the stop", w.phone.Stop(rig.Context(t), run.ID), nil)
	stopped := w.afterStop(t, place, turn)
	testkit.EqualNamed(t, "the stopped run", stopped.ID, run.ID)
	testkit.EqualNamed(t, "its state", stopped.State, wire.RunStopped)
	w.Write(t, "work/never", "")

	turn = place.Call(t, trial.Command("echo later"))
	testkit.Contains(t, turn.Result(t), "later")
	testkit.EqualNamed(t, "the run of the next turn", w.run(t, wire.RunFinished, turn.Reply).ID, run.ID)
	testkit.EqualNamed(t, "the stopped command went on", w.Has("work/never.ended"), false)
}

// steersRun sends a message into a turn. With next, it then sends one that begins the next turn.
func (w *world) steersRun(t *testing.T, place hermestest.Place, next bool) {
	turn := place.Call(t, w.waitFor("gate"))
	run := w.begun(t, "gate")
	w.say(t, run, "Prefer quinces")
	w.Write(t, "work/gate", "")
	// Hermes 0.19 adds the message to the tool's result.
	testkit.EqualNamed(t, "the model was told", strings.Contains(turn.Result(t), "Prefer quinces") || w.Model.Heard("Prefer quinces"), true)
	w.run(t, wire.RunFinished, turn.Reply)
	if !next {
		return
	}
	for _, text := range []string{"!touch " + w.Work + "/escaped", "/yolo"} {
		step := w.Model.Plan(trial.Command("echo next"))
		w.Model.Cue(step, text)
		w.say(t, run, text)
		testkit.Contains(t, results(t, step)[0], "next")
		testkit.EqualNamed(t, "the task", w.run(t, wire.RunFinished, step.Reply).Task, text)
	}
	testkit.EqualNamed(t, "a message ran as a command", w.Has("work/escaped"), false)
}

func TestRunsInTheTerminal(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		term := w.Terminal(t)
		w.step(t, "a stop ends the command and the turn, and no later one", func(t *testing.T) { w.stopsRun(t, term) })
		w.step(t, "a message is text for the model, and shows in the terminal", func(t *testing.T) {
			w.steersRun(t, term, true)
			term.Shows(t, "Prefer quinces")
			term.Shows(t, "/yolo")
		})
		w.step(t, "deny and stop, and a stop while a prompt waits", func(t *testing.T) {
			turn := term.Call(t, trial.Command("echo first"), w.removal(t, "kept"))
			card := w.phone.Next()
			testkit.EqualNamed(t, "the steps before", card.Context.Steps[len(card.Context.Steps)-1], "echo first")
			testkit.EqualNamed(t, "the outcome", w.phone.Send(card, client.Decision{Choice: wire.ChoiceDeny, Stop: true}).Outcome, wire.Denied)
			w.afterStop(t, term, turn)

			turn = term.Call(t, w.removal(t, "kept"))
			card = w.phone.Next()
			testkit.EqualNamed(t, "the fault of the stop", w.phone.Stop(rig.Context(t), w.run(t, wire.RunWaiting, turn.Prompt).ID), nil)
			testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Withdrawn)
			w.afterStop(t, term, turn)
			testkit.EqualNamed(t, "removed", w.removed("kept"), false)
		})
		w.step(t, "a failure has its cause, also for a host that restarts", func(t *testing.T) {
			testkit.EqualNamed(t, "the fault of typing", term.Say(rig.Context(t), w.Model.PlanFailure(http.StatusUnauthorized).Prompt), nil)
			w.run(t, wire.RunFailed, "401")
			w.host.Running.Kill()
			w.host.Restart()
			w.run(t, wire.RunFailed, "401")
		})
		w.step(t, "a run whose Hermes ends is gone", func(t *testing.T) {
			term.Call(t, w.waitFor("last"))
			w.begun(t, "last")
			term.Close()
			w.Write(t, "work/last", "")
			rig.Eventually(t, "the turn to end", func() bool { return !w.run(t, "", "").State.Active() })
		})
	})
}

func (w *world) runsInDesktop(t *testing.T, session *hermestest.Session) {
	w.step(t, "a stop ends the command and the turn", func(t *testing.T) { w.stopsRun(t, session) })
	w.step(t, "the app is told why no message is taken", func(t *testing.T) {
		run := w.run(t, wire.RunFinished, "")
		testkit.Contains(t, fmt.Sprint(w.phone.Say(rig.Context(t), run.ID, "Hello")), map[bool]string{true: "Hermes 0.22", false: "--allow-replies"}[w.Version == hermestest.Oldest])
	})
	if w.Version != hermestest.Oldest {
		w.host.Must("connect", "hermes", "--allow-replies")
		w.step(t, "a message reaches the model", func(t *testing.T) { w.steersRun(t, session, true) })
	}
}
