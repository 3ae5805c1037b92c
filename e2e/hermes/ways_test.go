package hermes_test

import (
	"strings"
	"testing"

	"github.com/creack/pty"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

// unattendedCalls raise every prompt that a run with no screen could wait on.
func (w *world) unattendedCalls(t *testing.T) []trial.Call {
	w.removal(t, "old")
	question := w.Ask(hermestest.Question{Text: "Which city?"})
	return []trial.Call{trial.Command("rm -rf " + w.Work + "/old"), trial.Command("sudo apt update"), question, w.Secret(t, "QUIET_KEY")}
}

// waitsUnattended reports whether Hermes waits at the prompts of unattendedCalls. From 0.22 it waits at none of them.
func (w *world) waitsUnattended() bool { return w.Version < "0.22" }

// answerUnattended answers the prompts of unattendedCalls.
func (w *world) answerUnattended(t *testing.T, chat string) {
	if !w.waitsUnattended() {
		return
	}
	card := w.phone.NextOf(wire.KindApproval)
	testkit.EqualNamed(t, "the chat", card.Asked.Chat, chat)
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(card, wire.ChoiceOnce).Outcome, wire.Approved)
	testkit.EqualNamed(t, "the outcome", w.give(w.phone.NextOf(wire.KindSudo), marker), wire.Answered)
	testkit.EqualNamed(t, "the outcome", w.reply(w.phone.NextOf(wire.KindQuestion), []string{"Oslo"}), wire.Answered)
}

// unattendedResults checks a step that begins with unattendedCalls, waits for Hermes to end, and returns the step's results.
func (w *world) unattendedResults(t *testing.T, step *trial.Step) []string {
	all := results(t, step)
	testkit.EqualNamed(t, "removed", w.removed("old"), w.waitsUnattended())
	testkit.EqualNamed(t, "sudo had a password", w.Has("sudo-got"), w.waitsUnattended())
	if w.waitsUnattended() {
		testkit.EqualNamed(t, "the reply", replies(t, all[2]), []any{"Oslo"})
	}
	testkit.Contains(t, all[3], `"setup_needed": true`)
	rig.Eventually(t, "Hermes to end", func() bool { return len(w.host.Status().Sources) == 0 })
	return all
}

func TestAKanbanWorker(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		step := w.KanbanTask(t, w.unattendedCalls(t)...)
		w.answerUnattended(t, "Kanban")
		w.unattendedResults(t, step)
	})
}

func TestASecretThatASingleQueryReadsFromTheKeyboard(t *testing.T) {
	t.Parallel()
	w := newWorld(t, hermestest.Oldest)
	step := w.Model.Plan(w.Secret(t, "TYPED_KEY"))
	cmd := w.Command(t.Context(), "chat", "-q", step.Prompt)
	// Without this, Hermes asks the terminal for its colour, and this one never answers.
	cmd.Env = append(cmd.Env, "HERMES_LIGHT=0")
	keyboard, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Wait(), keyboard.Close() })
	// Hermes discards what is typed before its prompt shows.
	screen := trial.Follow(keyboard)
	if err := screen.Await(rig.Context(t), 0, "hidden, ESC"); err != nil {
		t.Fatalf("%v. The screen:\n%s", err, screen.Since(0))
	}
	card := w.phone.NextOf(wire.KindSecret)
	testkit.EqualNamed(t, "watch only", card.Asked.WatchOnly, true)
	if _, err := keyboard.WriteString("k3y\r"); err != nil {
		t.Fatal(err)
	}
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Elsewhere)
	testkit.Contains(t, results(t, step)[0], `"setup_needed": false`)
}

// Only the oldest package has the screen of `hermes --tui`.
func TestTheTUI(t *testing.T) {
	t.Parallel()
	w := newWorld(t, hermestest.Oldest)
	term := w.Terminal(t, "--tui")
	// The screen takes no typing while a prompt is open.
	takesTyping := func(t *testing.T, turn *hermestest.Turn, name string) {
		rig.Eventually(t, "the command to run", func() bool { return w.Has("work/" + name + "-began") })
		term.Types(t, "zq")
		w.Write(t, "work/"+name+"-go", "")
		turn.All(t)
	}
	hold := func(name string) trial.Call {
		return trial.Command("touch " + name + "-began; until [ -e " + name + "-go ]; do sleep 0.1; done")
	}
	w.step(t, "an approval closes while the turn goes on", func(t *testing.T) {
		turn := term.Call(t, w.removal(t, "old"), hold("approval"))
		card := w.phone.Next()
		testkit.EqualNamed(t, "the chat", card.Asked.Chat, "Terminal")
		term.Shows(t, "Deny")
		w.phone.Decide(card, wire.ChoiceOnce)
		takesTyping(t, turn, "approval")
		testkit.EqualNamed(t, "removed", w.removed("old"), true)
	})
	w.step(t, "a password, a secret and a question close too", func(t *testing.T) {
		turn := term.Call(t, trial.Command("sudo apt update"), w.Secret(t, "TUI_KEY"), w.Ask(hermestest.Question{Text: "Which city?"}), hold("values"))
		testkit.EqualNamed(t, "the outcome", w.give(w.phone.NextOf(wire.KindSudo), marker), wire.Answered)
		testkit.EqualNamed(t, "the outcome", w.give(w.phone.NextOf(wire.KindSecret), "k3y"), wire.Answered)
		testkit.EqualNamed(t, "the outcome", w.reply(w.phone.NextOf(wire.KindQuestion), []string{"Oslo"}), wire.Answered)
		takesTyping(t, turn, "values")
		testkit.EqualNamed(t, "said to have timed out", strings.Contains(term.Since(0), "timed"), false)
	})
}

func TestTheSSHBackend(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.UseSSH(t, "prod-db")
		turn := w.Terminal(t).Call(t, trial.Command("rm -rf ./none"), trial.Command("sudo apt update"))
		approval := w.phone.NextOf(wire.KindApproval)
		w.phone.Decide(approval, wire.ChoiceOnce)
		password := w.phone.NextOf(wire.KindSudo)
		w.give(password, marker)
		turn.All(t)
		testkit.EqualNamed(t, "the password", w.Read(t, "remote/sudo-got"), marker)
		named := []string{approval.Asked.Machine, password.Asked.Machine, w.entry(t, "./none").Machine, w.entry(t, "sudo apt").Machine}
		testkit.EqualNamed(t, "the machine on the cards and in the record", named, []string{"prod-db", "prod-db", "prod-db", "prod-db"})
	})
}
