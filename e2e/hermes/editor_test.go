package hermes_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/e2e/suite"
	"assent/internal/testkit"
	"assent/wire"
)

// inEditor is `hermes acp` in an editor.
type inEditor struct {
	*world
	*suite.Editor
	// t is the case that is running.
	t *testing.T
}

func (w *world) editor(t *testing.T, behindProxy bool) *inEditor {
	t.Helper()
	cmd := w.Command(t.Context(), "acp")
	if behindProxy {
		proxy := exec.CommandContext(t.Context(), rig.Binary(t), append([]string{"acp", "--home", w.host.Dir, "--"}, cmd.Args...)...)
		proxy.Env, proxy.Dir, cmd = cmd.Env, cmd.Dir, proxy
	}
	e := &inEditor{world: w, t: t}
	e.Editor = suite.StartEditor(func() *testing.T { return e.t }, cmd)
	return e
}

func (e *inEditor) step(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	defer func() { e.t = t }()
	e.world.step(t, name, func(t *testing.T) {
		e.t = t
		test(t)
		e.Idle()
		testkit.EqualNamed(t, "the editor's prompts", len(e.Prompts()), 0)
	})
}

// ask has Hermes make a call, and returns its only card while the editor asks too.
func (e *inEditor) ask(call trial.Call) (*trial.Step, client.Card) {
	e.t.Helper()
	step := e.Model.Plan(call)
	e.Send(step.Prompt)
	card := e.phone.Next()
	e.Prompted()
	testkit.EqualNamed(e.t, "the number of cards", len(e.phone.Waiting()), 1)
	return step, card
}

func (e *inEditor) approveCommandAndEdit(t *testing.T, name string) {
	t.Helper()
	e.step(t, "a command has one card, with Hermes's deadline", func(t *testing.T) {
		step, card := e.ask(e.removal(t, name))
		testkit.EqualNamed(t, "the card", []string{card.Asked.Text, string(card.Asked.Source), card.Asked.Chat}, []string{"rm -rf ./" + name, "hermes", "Editor"})
		wait := map[string]time.Duration{hermestest.Oldest: time.Minute, hermestest.Latest: 200 * time.Second}[e.Version]
		if total := card.Total.Duration(); total > wait || total < wait-20*time.Second {
			t.Fatalf("the card waits for %v, want %v", total, wait)
		}
		testkit.EqualNamed(t, "the outcome", e.phone.Decide(card, wire.ChoiceOnce).Outcome, wire.Approved)
		results(t, step)
		testkit.EqualNamed(t, "removed", e.removed(name), true)
	})
	e.step(t, "an edit has one card", func(t *testing.T) {
		step, card := e.ask(trial.Call{Tool: "write_file", Args: map[string]any{"path": name + ".txt", "content": "quince\n"}})
		testkit.Contains(t, card.Asked.Text, "/work/"+name+".txt", "\n+quince")
		testkit.EqualNamed(t, "the outcome", e.phone.Decide(card, wire.ChoiceOnce).Outcome, wire.Approved)
		results(t, step)
		testkit.EqualNamed(t, "the file", e.Read(t, "work/"+name+".txt"), "quince\n")
	})
}

// letExpire leaves a prompt unanswered. It needs the plugin "impatient".
func (e *inEditor) letExpire(t *testing.T, name string) {
	t.Helper()
	e.step(t, "silence is expired", func(t *testing.T) {
		e.Write(t, "impatient", "")
		step := e.Model.Plan(e.removal(t, name))
		e.Send(step.Prompt)
		results(t, step)
		testkit.EqualNamed(t, "the outcome", e.entry(t, "rm -rf ./"+name).Outcome, wire.Expired)
		testkit.EqualNamed(t, "removed", e.removed(name), false)
		testkit.EqualNamed(t, "restoring the usual wait", os.Remove(filepath.Join(e.User, "impatient")), nil)
	})
}

func TestHermesInAnEditor(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.Configure(t, "approvals: {mode: manual, timeout: 200}")
		// Hermes 0.19 has no setting for its 60 seconds, so a plugin shortens the wait of each version.
		addPlugins(t, w.Dir, "impatient")
		e := w.editor(t, false)
		e.approveCommandAndEdit(t, "alone")
		e.step(t, "deny with a note", func(t *testing.T) {
			step, card := e.ask(e.removal(t, "denied"))
			testkit.EqualNamed(t, "the outcome", e.phone.Send(card, client.Decision{Choice: wire.ChoiceDeny, Note: "Keep it."}).Outcome, wire.Denied)
			testkit.Contains(t, results(t, step)[0], "Keep it.")
			testkit.EqualNamed(t, "removed", e.removed("denied"), false)
		})
		e.step(t, "the editor answers first", func(t *testing.T) {
			_, card := e.ask(e.removal(t, "desk"))
			e.Approve()
			testkit.EqualNamed(t, "the detail", e.phone.Outcome(card).Detail, "approved in the editor")
		})
		e.letExpire(t, "late")
		// This comes last, because in an editor Hermes 0.19 starts no further turn once a turn has been interrupted.
		e.step(t, "stop at a prompt", func(t *testing.T) {
			step, card := e.ask(e.removal(t, "stopped"))
			if err := e.phone.Stop(rig.Context(t), w.run(t, wire.RunWaiting, step.Prompt).ID); err != nil {
				t.Fatal(err)
			}
			testkit.EqualNamed(t, "the outcome", e.phone.Outcome(card).Outcome, wire.Withdrawn)
			testkit.EqualNamed(t, "removed", e.removed("stopped"), false)
		})
		// The proxy works the same for every version of Hermes.
		if w.Version == latest() {
			e.Kill()
			e = w.editor(t, true)
			e.approveCommandAndEdit(t, "proxied")
			e.letExpire(t, "late-proxied")
		}
		for _, entry := range w.host.Log() {
			if entry.Source == "acp" {
				t.Fatalf("the proxy added %+v", entry)
			}
		}
	})
}
