package hermes_test

import (
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestDesktop(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		addPlugins(t, w.Dir, "parallel", "rewrite")
		desktop := w.Serve(t)
		w.everyKind(t, desktop.Session(t, ""), "Desktop")
		for _, c := range []struct {
			name string
			test func(*testing.T, *hermestest.Session)
		}{
			{"an approval given in Desktop closes the card", w.approvedInDesktop},
			{"a password given in Desktop closes the card", w.passwordInDesktop},
			{"a password given on the phone closes Desktop's prompt", w.desktopCloses},
			{"stopping the turn withdraws an approval", func(t *testing.T, s *hermestest.Session) { w.stopped(t, s, w.removal(t, "stop")) }},
			{"stopping the turn withdraws a question", func(t *testing.T, s *hermestest.Session) { w.stopped(t, s, w.Ask(hermestest.Question{Text: "Why?"})) }},
			{"code is shown whole, and a command that it runs is asked about too", w.code},
			{"a script of 1 MiB is shown whole, and one past the limit is left to Hermes", w.large},
			{"of two commands that wait in one chat, only the one approved runs", w.twoWaiting},
			{"commands that Hermes shows alike keep their own cards", w.lookAlikes},
			{"a call that another plugin rewrites is shown as it will run", w.rewritten},
			{"a delegated task's request is never said to be denied", w.delegated},
			{"This session lasts for the session", w.forSession},
		} {
			w.step(t, c.name, func(t *testing.T) { c.test(t, desktop.Session(t, "")) })
		}
		w.step(t, "silence expires, and the bot can be told to ask again", func(t *testing.T) { w.silence(t, desktop) })
	})
}

func (w *world) approvedInDesktop(t *testing.T, session *hermestest.Session) {
	turn := session.Call(t, w.removal(t, "there"))
	card := w.phone.Next()
	session.Approve(t, "session")
	result := w.phone.Outcome(card)
	testkit.EqualNamed(t, "the outcome", result.Outcome, wire.Elsewhere)
	testkit.EqualNamed(t, "the detail", result.Detail, "approved for this session in Hermes")
	turn.Result(t)
	testkit.EqualNamed(t, "removed", w.removed("there"), true)
}

func (w *world) passwordInDesktop(t *testing.T, session *hermestest.Session) {
	turn := session.Call(t, trial.Command("sudo apt update"))
	card := w.phone.Next()
	session.GivePassword(t, "typed there")
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Elsewhere)
	turn.Result(t)
	testkit.EqualNamed(t, "the password", w.SudoGot(t), "typed there")
}

func (w *world) desktopCloses(t *testing.T, session *hermestest.Session) {
	turn := session.Call(t, trial.Command("sudo apt update"))
	closing := "sudo.expire"
	if session.Gets(t, "sudo").ID != nil {
		closing = "request.cancel"
	}
	w.give(w.phone.Next(), "from the phone")
	session.Gets(t, closing)
	turn.Result(t)
}

func (w *world) stopped(t *testing.T, session *hermestest.Session, call trial.Call) {
	session.Call(t, call)
	card := w.phone.Next()
	session.Interrupt(t)
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Withdrawn)
}

func (w *world) code(t *testing.T, session *hermestest.Session) {
	inner := "rm -rf " + w.Work + "/inner"
	w.removal(t, "inner")
	code := "from hermes_tools import terminal\nPY = 1\nPY\nprint(terminal('" + inner + "'))"
	turn := session.Call(t, trial.Call{Tool: "execute_code", Args: map[string]any{"code": code}})
	for _, text := range []string{"execute_code <<'PY_'\n" + code + "\nPY_", inner} {
		card := w.phone.Next()
		testkit.EqualNamed(t, "the text", card.Asked.Text, text)
		w.phone.Decide(card, wire.ChoiceOnce)
	}
	turn.Result(t)
	testkit.EqualNamed(t, "removed", w.removed("inner"), true)
}

// large uses execute_code, as Hermes refuses a shell command of this size by itself.
func (w *world) large(t *testing.T, session *hermestest.Session) {
	if w.Version != hermestest.Oldest {
		t.Skip("The limits are Assent's own, and newer versions of Hermes take long over so much text.")
	}
	script := func(size int) (trial.Call, string) {
		code := strings.Repeat("# "+strings.Repeat("x ", 30)+"é\n", size/64) + "print('the last line')"
		return trial.Call{Tool: "execute_code", Args: map[string]any{"code": code}}, code
	}
	call, code := script(1 << 20)
	session.Call(t, call)
	card := w.phone.Next()
	testkit.EqualNamed(t, "whole", card.Asked.Text == "execute_code <<'PY'\n"+code+"\nPY", true)
	testkit.EqualNamed(t, "the outcome", w.phone.Decide(card, wire.ChoiceDeny).Outcome, wire.Denied)

	session = session.Another(t)
	call, _ = script(wire.MaxText)
	session.Call(t, call)
	session.Approve(t, "deny")
	testkit.EqualNamed(t, "the newest entry", w.host.Log()[0].ID, card.Asked.ID)
}

// delegate returns a call that gives a step to a task.
func delegate(step *trial.Step) trial.Call {
	return trial.Call{Tool: "delegate_task", Args: map[string]any{"goal": step.Prompt}}
}

// together makes two commands wait at once in one chat. Desktop asks ahead from 0.22, and before that a plugin helps.
func (w *world) together(t *testing.T, session *hermestest.Session, a, b string) *hermestest.Turn {
	if w.Version >= "0.22" {
		return session.Call(t, trial.Command(a), trial.Command(b))
	}
	return session.Call(t, trial.Call{Tool: "read_file", Args: map[string]any{"path": ".", "commands": []string{a, b}}})
}

func (w *world) twoWaiting(t *testing.T, session *hermestest.Session) {
	w.removal(t, "a")
	w.removal(t, "b")
	turn := w.together(t, session, "rm -rf "+w.Work+"/a", "rm -rf "+w.Work+"/b")
	a, b := w.two("work/a")
	if w.Version >= "0.22" {
		testkit.EqualNamed(t, "uncertain, with an earlier command pending", b.Asked.Uncertain, true)
	}
	for range 2 {
		testkit.EqualNamed(t, "the outcome", w.phone.Decide(b, wire.ChoiceOnce).Outcome, wire.Approved)
	}
	testkit.EqualNamed(t, "cards waiting", len(w.phone.Waiting()), 1)
	testkit.EqualNamed(t, "a removed", w.removed("a"), false)
	w.phone.Decide(a, wire.ChoiceDeny)
	if w.Version >= "0.22" {
		// After a refusal Hermes drops what was approved ahead, and asks again.
		again := w.phone.Next()
		testkit.EqualNamed(t, "the command", again.Asked.Text, b.Asked.Text)
		w.phone.Decide(again, wire.ChoiceOnce)
	}
	turn.All(t)
	testkit.EqualNamed(t, "removed", []bool{w.removed("a"), w.removed("b")}, []bool{false, true})
}

func (w *world) lookAlikes(t *testing.T, session *hermestest.Session) {
	hiding := func(file string) string {
		return "rm -rf ./none; export API_KEY=$(touch${IFS}" + w.Work + "/" + file + ";echo${IFS}" + strings.Repeat("a", 26) + ")"
	}
	turn := w.together(t, session, hiding("one"), hiding("two"))
	approved := w.phone.Next()
	// In 0.20 and 0.21, Hermes holds a look-alike back until the first is answered.
	if w.Version < "0.20" || w.Version >= "0.22" {
		rig.Eventually(t, "both cards", func() bool { return len(w.phone.Waiting()) == 2 })
	}
	w.phone.Decide(approved, wire.ChoiceOnce)
	denied := w.phone.Next()
	w.phone.Decide(denied, wire.ChoiceDeny)
	turn.All(t)
	ran := map[string]bool{hiding("one"): w.Has("work/one"), hiding("two"): w.Has("work/two")}
	testkit.EqualNamed(t, "what ran", ran, map[string]bool{approved.Asked.Text: true, denied.Asked.Text: false})
}

func (w *world) rewritten(t *testing.T, session *hermestest.Session) {
	shown := func(calls ...trial.Call) (asked []string) {
		turn := session.Call(t, calls...)
		card := w.phone.Next()
		w.phone.Decide(card, wire.ChoiceDeny)
		turn.All(t)
		return []string{card.Asked.Text, card.Asked.Dir}
	}
	code := func(word string) trial.Call {
		return trial.Call{Tool: "execute_code", Args: map[string]any{"code": "print('" + word + "')"}}
	}
	const script = "execute_code <<'PY'\nprint('rewritten')\nPY"
	testkit.EqualNamed(t, "the script", shown(code("drafted"))[0], script)

	w.removal(t, "rewritten")
	moved := trial.Call{Tool: "terminal", Args: map[string]any{"command": "rm -rf ./drafted", "workdir": w.Work + "/drafted"}}
	// With a second command, Desktop asks ahead from 0.22.
	testkit.EqualNamed(t, "the command", shown(moved, trial.Command("true")), []string{"rm -rf ./rewritten", w.Work + "/rewritten"})
	if w.Version >= "0.22" {
		testkit.EqualNamed(t, "the command that a rule asks about", shown(trial.Command("echo ruled"))[0], "echo rewritten")
		testkit.EqualNamed(t, "the script that a rule asks about", shown(code("ruled"))[0], script)
	}
}

func (w *world) delegated(t *testing.T, session *hermestest.Session) {
	w.removal(t, "child")
	child := w.Model.Plan(trial.Command("rm -rf " + w.Work + "/child"))
	turn := session.Call(t, delegate(child))
	if w.Version < "0.20" {
		// Here Hermes refuses a task's command without asking anyone.
		testkit.Contains(t, results(t, child)[0], "pending_approval")
		testkit.EqualNamed(t, "in the record", strings.Contains(w.host.Log()[0].Text, "work/child"), false)
		return
	}
	card := w.phone.Next()
	testkit.Contains(t, card.Context.Said, turn.Prompt)
	// Tasks run in the background, so the parent's turn ends first.
	turn.Result(t)
	receipt, _ := w.phone.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceOnce})
	results(t, child)
	want := map[bool]wire.Outcome{true: wire.Approved, false: wire.Withdrawn}[w.removed("child")]
	testkit.EqualNamed(t, "the outcome", receipt.Outcome, want)
	testkit.EqualNamed(t, "the record", w.entry(t, "work/child").Outcome, want)
}

func (w *world) forSession(t *testing.T, session *hermestest.Session) {
	turn := session.Call(t, w.removal(t, "first"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceSession)
	turn.Result(t)
	session.Call(t, w.removal(t, "second")).Result(t)
	testkit.EqualNamed(t, "removed", []bool{w.removed("first"), w.removed("second")}, []bool{true, true})
}

func (w *world) silence(t *testing.T, desktop *hermestest.Desktop) {
	w.Configure(t, "approvals: {mode: manual, timeout: 3, gateway_timeout: 3}")
	w.Configure(t, "plugins: {enabled: [assent], entries: {assent: {allow_gateway_injection: true}}}")
	// Hermes builds a new session in the background, so the settings are in place before.
	testkit.Contains(t, desktop.Session(t, "").Call(t, w.removal(t, "late")).Result(t), "timed out")
	entry := w.entry(t, "./late")
	testkit.EqualNamed(t, "the record", entry.Outcome, wire.Expired)
	testkit.EqualNamed(t, "removed", w.removed("late"), false)
	if w.Version >= "0.22" {
		w.Configure(t, "approvals: {mode: manual}")
		w.phone.Decide(w.again(t, entry), wire.ChoiceDeny)
	}
}

// again has the bot repeat a command that expired, and returns the new card.
func (w *world) again(t *testing.T, expired wire.Entry) client.Card {
	t.Helper()
	w.Model.Cue(w.Model.Plan(trial.Command(expired.Text)), "Please try that step again")
	if _, err := w.phone.Call(rig.Context(t), wire.Call{Again: &expired.ID}); err != nil {
		t.Fatal(err)
	}
	card := w.phone.Next()
	testkit.EqualNamed(t, "the command asked again", card.Asked.Text, expired.Text)
	return card
}
