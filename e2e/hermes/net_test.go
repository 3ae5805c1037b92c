package hermes_test

import (
	"slices"
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

const netKey = "safety net: dropdb (data)"

// addDropdb puts on the PATH a stand-in for dropdb, which Hermes does not flag. It only notes its last argument.
func (w *world) addDropdb(t testing.TB) {
	w.Write(t, "bin/dropdb", "#!/bin/sh\nfor name; do :; done\necho > \"$HOME/dropped-$name\"\n")
}

func drop(name string) trial.Call { return trial.Command("dropdb " + name) }

func (w *world) dropped(name string) bool { return w.Has("dropped-" + name) }

func (w *world) switchNet(on bool) {
	w.phone.Edit(wire.Edit{Rules: &wire.RulesEdit{SafetyNet: map[string]bool{"hermes/default": on}}})
}

func (w *world) addRule(action wire.Action, target wire.Target, pattern string) {
	w.phone.Edit(wire.Edit{AddRule: &wire.Rule{Action: action, Target: target, Pattern: pattern}})
}

// entries returns the entries of the record that contain text, apart from changes of settings.
func (w *world) entries(text string) []wire.Entry {
	return slices.DeleteFunc(w.host.Log(), func(e wire.Entry) bool { return e.Event == wire.EventChange || !strings.Contains(e.Text, text) })
}

func TestRunsTheSafetyNetAndTheRulesInDesktop(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.addDropdb(t)
		session := w.Serve(t).Session(t, "")
		w.runsInDesktop(t, session)
		for _, c := range []struct {
			name string
			test func(*testing.T, *hermestest.Session)
		}{
			{"a danger that Hermes does not flag gets Hermes's own prompt", w.netted},
			{"a call that Hermes flags too is asked about once", w.askedOnce},
			{"a credential from .env is masked whatever program gets it", w.maskedByValue},
			{"the safety net stops scripts and file tools", w.otherTools},
			{"a batch is judged on the disk as each command finds it", w.nettedBatch},
			{"Always covers one program and kind of danger, until it is revoked", w.always},
			{"an owner turns the net off, and Never ask keeps its meaning", w.netOff},
			{"rules hold in Never ask, and an allow rule lifts Hermes's flag", w.ruled},
		} {
			w.step(t, c.name, func(t *testing.T) { c.test(t, session) })
		}
	})
}

func (w *world) netted(t *testing.T, session *hermestest.Session) {
	turn := session.Call(t, drop("shop"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the card", []any{card.Asked.Text, card.Asked.Why, card.Asked.Covers},
		[]any{"dropdb shop", "A danger that Assent's safety net found", []string{"dropdb can " + wire.DangerData.Words()}})
	w.phone.Decide(card, wire.ChoiceDeny)
	testkit.Contains(t, turn.Result(t), "BLOCKED", "The user denied it")

	turn = session.Call(t, drop("blog"))
	card = w.phone.Next()
	session.Approve(t, "once")
	turn.Result(t)
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Elsewhere)
	testkit.EqualNamed(t, "dropped", []bool{w.dropped("shop"), w.dropped("blog")}, []bool{false, true})
}

func (w *world) maskedByValue(t *testing.T, session *hermestest.Session) {
	const password = "correct-horse-battery"
	w.Write(t, "work/.env", "BMC_PASSWORD="+password+"\n")
	turn := session.Call(t, trial.Command("frobnicate "+password+"; dropdb masked"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the card", []any{card.Asked.Text, card.Asked.Credentials}, []any{"frobnicate " + password + "; dropdb masked", []string(nil)})
	w.phone.Decide(card, wire.ChoiceDeny)
	turn.Result(t)
	testkit.EqualNamed(t, "the entry", w.entry(t, "dropdb masked").Text, "frobnicate ***; dropdb masked")
	testkit.EqualNamed(t, "the host's files have it", strings.Contains(readAll(t, w.host.Dir), password), false)
}

func (w *world) askedOnce(t *testing.T, session *hermestest.Session) {
	w.removal(t, "both")
	turn := session.Call(t, trial.Command("rm -rf ./both && dropdb both"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "what Always covers", card.Asked.Covers, []string{card.Asked.Why, "dropdb can " + wire.DangerData.Words()})
	w.phone.Decide(card, wire.ChoiceOnce)
	turn.Result(t)
	testkit.EqualNamed(t, "done", []any{w.removed("both"), w.dropped("both"), len(w.entries("dropdb both"))}, []any{true, true, 1})
}

func (w *world) otherTools(t *testing.T, session *hermestest.Session) {
	w.Write(t, "work/wipe.sh", "dropdb hidden\n")
	for _, call := range []trial.Call{
		trial.Command("./wipe.sh"),
		{Tool: "write_file", Args: map[string]any{"path": w.User + "/.config/autostart/a.desktop", "content": "text"}},
		{Tool: "read_file", Args: map[string]any{"path": w.User + "/.aws/credentials"}},
	} {
		turn := session.Call(t, call)
		w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
		testkit.Contains(t, turn.Result(t), "BLOCKED", "safety net")
	}
	testkit.EqualNamed(t, "done", []bool{w.dropped("hidden"), w.Has(".config/autostart/a.desktop")}, []bool{false, false})

	// Hermes asks about any script here, which stands for the net's prompt. A tool that the script calls is checked by itself.
	code := "import subprocess, hermes_tools\nsubprocess.run(['" + w.User + "/bin/dropdb', 'coded'])\nhermes_tools.terminal('dropdb inner')"
	turn := session.Call(t, trial.Call{Tool: "execute_code", Args: map[string]any{"code": code}})
	w.phone.Decide(w.phone.Next(), wire.ChoiceOnce)
	card := w.phone.Next()
	testkit.EqualNamed(t, "the second card", card.Asked.Text, "dropdb inner")
	w.phone.Decide(card, wire.ChoiceDeny)
	turn.Result(t)
	testkit.EqualNamed(t, "dropped", []bool{w.dropped("coded"), w.dropped("inner")}, []bool{true, false})
}

func (w *world) nettedBatch(t *testing.T, session *hermestest.Session) {
	turn := session.Call(t, trial.Command("echo 'dropdb late' > late.sh"), trial.Command("sh late.sh"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the command", card.Asked.Text, "sh late.sh")
	w.phone.Decide(card, wire.ChoiceDeny)
	turn.All(t)
	testkit.EqualNamed(t, "dropped", w.dropped("late"), false)

	// From 0.22 Hermes asks about the second command before the first has written the script.
	turn = session.Call(t, trial.Command("echo 'dropdb later' > later.sh"), trial.Command("rm -rf ./none; sh later.sh"))
	if w.Version >= "0.22" {
		w.phone.Decide(w.phone.Next(), wire.ChoiceOnce)
	}
	card = w.phone.Next()
	testkit.Contains(t, strings.Join(card.Asked.Covers, "\n"), "dropdb can")
	w.phone.Decide(card, wire.ChoiceDeny)
	turn.All(t)
	testkit.EqualNamed(t, "dropped on an approval that was given ahead", w.dropped("later"), false)
}

func (w *world) always(t *testing.T, session *hermestest.Session) {
	turn := session.Call(t, drop("one"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceAlways)
	turn.Result(t)
	rig.Eventually(t, "the allowlist to be shown", func() bool { return slices.Equal(w.profile(t).Allowlist, []string{netKey}) })
	session.Call(t, drop("two")).Result(t)

	turn = session.Call(t, trial.Command("dropdb three; cat ~/.aws/credentials"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
	turn.Result(t)
	w.phone.Edit(wire.Edit{Profile: &wire.ProfileEdit{Name: "default", Revoke: netKey}})
	turn = session.Call(t, drop("four"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
	turn.Result(t)
	testkit.EqualNamed(t, "dropped", []bool{w.dropped("one"), w.dropped("two"), w.dropped("three"), w.dropped("four")}, []bool{true, true, false, false})
}

func (w *world) netOff(t *testing.T, session *hermestest.Session) {
	w.switchNet(false)
	session.Call(t, drop("unnetted")).Result(t)
	w.switchNet(true)
	w.setMode(t, wire.ModeOff)
	session.Call(t, drop("unasked")).Result(t)
	testkit.EqualNamed(t, "dropped", []bool{w.dropped("unnetted"), w.dropped("unasked")}, []bool{true, true})

	turn := session.Call(t, trial.Command("echo 'command_allowlist: [execute_code]' >> ~/.hermes/config.yaml"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the choices for loosening approvals", card.Choices, []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny})
	w.phone.Decide(card, wire.ChoiceDeny)
	testkit.Contains(t, turn.Result(t), "what needs your approval")
}

func (w *world) ruled(t *testing.T, session *hermestest.Session) {
	w.addRule(wire.ActionAsk, wire.TargetCommand, "touch *")
	w.addRule(wire.ActionDeny, wire.TargetTool, "search_files")
	w.addRule(wire.ActionAllow, wire.TargetCommand, "rm -rf ./allowed")
	// Desktop's own prompt can send Always although it was not offered, and that must silence nothing.
	turn := session.Call(t, trial.Command("touch first"))
	w.phone.Next()
	session.Approve(t, "always")
	turn.Result(t)
	turn = session.Call(t, trial.Command("touch second"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceDeny)
	testkit.Contains(t, turn.Result(t), "ask touch *")
	testkit.EqualNamed(t, "touched", []bool{w.Has("work/first"), w.Has("work/second")}, []bool{true, false})

	testkit.Contains(t, session.Call(t, trial.Call{Tool: "search_files", Args: map[string]any{"pattern": "x"}}).Result(t), "BLOCKED", "deny tool search_files")
	rig.Eventually(t, "the refusal to be recorded", func() bool { return len(w.entries("search_files")) == 1 })
	testkit.Contains(t, w.entries("search_files")[0].Rule, "deny tool search_files")

	w.setMode(t, wire.ModeManual)
	session.Call(t, w.removal(t, "allowed")).Result(t)
	rig.Eventually(t, "the approval to be recorded", func() bool { return len(w.entries("./allowed")) == 1 })
	testkit.EqualNamed(t, "allowed", []any{w.removed("allowed"), w.entries("./allowed")[0].Event}, []any{true, wire.EventAutomatic})
}

func TestUnattendedRuns(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.addDropdb(t)
		w.addRule(wire.ActionAsk, wire.TargetCommand, "touch *")
		w.step(t, "in a single query the net only records, and a rule asks a device", func(t *testing.T) {
			step := w.Query(t, append(w.unattendedCalls(t), drop("quiet"), trial.Command("touch ruled"))...)
			w.answerUnattended(t, "Terminal")
			card := w.phone.Next()
			testkit.EqualNamed(t, "the card", []string{card.Asked.Text, card.Asked.Chat}, []string{"touch ruled", "Single query"})
			w.phone.Decide(card, wire.ChoiceDeny)
			all := w.unattendedResults(t, step)
			testkit.Contains(t, all[len(all)-1], "BLOCKED")
			testkit.Contains(t, w.entry(t, "dropdb quiet").Detail, "the safety net would have asked")
			testkit.EqualNamed(t, "done", []bool{w.dropped("quiet"), w.Has("work/ruled")}, []bool{true, false})
		})
		w.step(t, "with the switch on, flagged and netted calls of a job wait for a device", func(t *testing.T) {
			w.phone.Edit(wire.Edit{Rules: &wire.RulesEdit{AskUnattended: new(true)}})
			w.removal(t, "nightly")
			step := w.Model.Plan(trial.Command("bash -c 'echo flagged'"), drop("nightly"), trial.Command("mkfs.nosuch ./disk"))
			done := make(chan error, 1)
			ctx := rig.Context(t)
			go func() { done <- w.runJob(ctx, step) }()
			for _, choice := range []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny} {
				card := w.phone.Next()
				testkit.EqualNamed(t, "the job", card.Asked.Chat, "Scheduled job nightly")
				w.phone.Decide(card, choice)
			}
			all := results(t, step)
			testkit.Contains(t, all[0], `"output": "flagged"`)
			testkit.Contains(t, all[2], "hardline")
			testkit.EqualNamed(t, "the end", []any{<-done, w.dropped("nightly")}, []any{nil, false})
		})
	})
}
