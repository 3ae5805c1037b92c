//go:build unix

package hermes_test

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestTerminal(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		term := w.Terminal(t)
		w.step(t, "opening a card buys time for a password", func(t *testing.T) { w.extend(t, term) })
		w.everyKind(t, term, "Terminal")
		for _, c := range []struct {
			name string
			test func(*testing.T, *hermestest.Terminal)
		}{
			{"status names the version and no fault", w.status},
			{"an answer in the terminal closes every card, and a later tap changes nothing", w.answeredInTerminal},
			{"a question answered in the terminal closes its card", w.questionInTerminal},
			{"the directory follows cd", w.directory},
			{"the bot cannot administer Assent or read its files", w.guarded},
			{"the terminal still asks while the host is hung", w.hostHung},
			{"a request outlives the host, with its true time left", w.hostRestarts},
			{"the terminal still asks while the host is stopped", w.hostStopped},
			{"a delegated task that Hermes refuses unasked leaves no denial in the record", w.refusedTask},
			{"Hermes's end withdraws its card", w.hermesEnds},
		} {
			w.step(t, c.name, func(t *testing.T) { c.test(t, term) })
		}
	})
}

func (w *world) extend(t *testing.T, term *hermestest.Terminal) {
	turn := term.Call(t, trial.Command("sudo apt update"))
	card := w.phone.NextOf(wire.KindSudo)
	if _, err := w.phone.Call(rig.Context(t), wire.Call{Extend: &card.Asked.ID}); err != nil {
		t.Fatal(err)
	}
	// Hermes gives 45 seconds.
	rig.Eventually(t, "more time", func() bool { return w.phone.Waiting()[0].Left.Duration() > time.Minute })
	w.phone.Decide(card, wire.ChoiceSkip)
	turn.Result(t)
}

func (w *world) status(t *testing.T, _ *hermestest.Terminal) {
	source := w.host.Status().Sources[0]
	testkit.Contains(t, source.Release, w.Version)
	testkit.EqualNamed(t, "the faults", len(source.Faults), 0)
}

func (w *world) answeredInTerminal(t *testing.T, term *hermestest.Terminal) {
	tablet := w.host.Pair("Tablet", wire.Approver)
	turn := term.Call(t, w.removal(t, "kept"))
	card, copied := w.phone.Next(), tablet.Next()
	term.Pick(t, "4")
	for _, result := range []wire.Result{w.phone.Outcome(card), tablet.Outcome(copied)} {
		testkit.EqualNamed(t, "the outcome", result.Outcome, wire.Elsewhere)
		testkit.EqualNamed(t, "the detail", result.Detail, "denied in the terminal")
	}
	if _, err := w.phone.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceOnce}); err == nil {
		t.Fatal("a late approval was confirmed")
	}
	testkit.Contains(t, turn.Result(t), "BLOCKED")
	testkit.EqualNamed(t, "removed", w.removed("kept"), false)
}

func (w *world) questionInTerminal(t *testing.T, term *hermestest.Terminal) {
	turn := term.Call(t, w.Ask(hermestest.Question{Text: "Tea?", Choices: []any{"Yes", "No"}}))
	card := w.phone.Next()
	term.Pick(t, "2")
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Elsewhere)
	testkit.EqualNamed(t, "the reply", replies(t, turn.Result(t)), []any{"No"})
}

func (w *world) directory(t *testing.T, term *hermestest.Terminal) {
	turn := term.Call(t, trial.Command("mkdir deep && cd deep"), trial.Command("rm -rf ./a"),
		trial.Call{Tool: "terminal", Args: map[string]any{"command": "rm -rf ./b", "workdir": w.Work}}, trial.Command("cd "+w.Work))
	for _, dir := range []string{w.Work + "/deep", w.Work} {
		card := w.phone.Next()
		// Before 0.19 the plugin cannot follow cd, and says so.
		if w.Version >= "0.19" || !card.Asked.Uncertain {
			testkit.EqualNamed(t, "the place", []any{card.Asked.Dir, card.Asked.Backend, card.Asked.Uncertain}, []any{dir, "local", false})
		}
		w.phone.Decide(card, wire.ChoiceOnce)
	}
	turn.All(t)
}

func (w *world) guarded(t *testing.T, term *hermestest.Terminal) {
	w.Write(t, "work/assent/notes", "assent pair is a command")
	results := term.Call(t,
		trial.Command("assent pair --json"),
		trial.Call{Tool: "read_file", Args: map[string]any{"path": w.host.State().HostDB()}},
		trial.Command("ls ~/.hermes/plugins/assent"),
		trial.Command("grep 'assent pair' assent/notes"),
	).All(t)
	testkit.Contains(t, results[0], "would administer Assent")
	testkit.Contains(t, results[1], "Assent's own files")
	testkit.Contains(t, results[2], "Assent's own files")
	testkit.Contains(t, results[3], "assent pair is a command")
}

func (w *world) signal(t *testing.T, signal os.Signal) {
	t.Helper()
	if err := w.host.Running.Process.Signal(signal); err != nil {
		t.Fatal(err)
	}
}

func (w *world) hostHung(t *testing.T, term *hermestest.Terminal) {
	w.signal(t, syscall.SIGSTOP)
	turn := term.Call(t, w.removal(t, "hung"))
	term.Pick(t, "1")
	turn.Result(t)
	testkit.EqualNamed(t, "removed", w.removed("hung"), true)
	w.signal(t, syscall.SIGCONT)
}

func (w *world) hostRestarts(t *testing.T, term *hermestest.Terminal) {
	turn := term.Call(t, w.removal(t, "restart"))
	before := w.await(t, "./restart", wire.ID{})
	w.host.Restart()
	after := w.await(t, "./restart", before.Asked.ID)
	testkit.EqualNamed(t, "the key", after.Asked.Key, before.Asked.Key)
	if after.Total >= before.Total {
		t.Fatalf("the time left went from %d ms to %d ms", before.Total, after.Total)
	}
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(after, wire.ChoiceOnce).Outcome, wire.Approved)
	turn.Result(t)
	testkit.EqualNamed(t, "removed", w.removed("restart"), true)
}

// await returns a card whose text holds text, other than the one with the id old.
func (w *world) await(t *testing.T, text string, old wire.ID) client.Card {
	t.Helper()
	card, err := w.phone.Await(rig.Context(t), func(c client.Card) bool { return c.Asked.ID != old && strings.Contains(c.Asked.Text, text) })
	if err != nil {
		t.Fatal(err)
	}
	return card
}

func (w *world) hostStopped(t *testing.T, term *hermestest.Terminal) {
	w.host.Running.Kill()
	turn := term.Call(t, w.removal(t, "stopped"))
	term.Pick(t, "1")
	turn.Result(t)
	testkit.EqualNamed(t, "removed", w.removed("stopped"), true)
	w.host.Restart()
	w.connected(t)
}

func (w *world) refusedTask(t *testing.T, term *hermestest.Terminal) {
	before := len(w.host.Log())
	child := w.Model.Plan(w.removal(t, "child"))
	term.Call(t, delegate(child)).Result(t)
	results(t, child)
	testkit.EqualNamed(t, "entries in the record", len(w.host.Log()), before)
	// The task's report begins a turn of its own.
	term.Shows(t, trial.Idle)
}

func (w *world) hermesEnds(t *testing.T, term *hermestest.Terminal) {
	term.Call(t, w.removal(t, "ended"))
	card := w.await(t, "./ended", wire.ID{})
	term.Close()
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Withdrawn)
}
