//go:build unix

package hermes_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/check"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

// The choices of Hermes's prompt in the terminal, when it offers all four and when it offers two.
const pickOnce, pickDeny, pickDenyOfTwo = "1", "4", "2"

func TestStoppingTheHostLoosensNothing(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.addDropdb(t)
		w.setMode(t, wire.ModeSmart)
		w.Model.Judge("APPROVE")
		w.addRule(wire.ActionAsk, wire.TargetCommand, "touch *")
		w.addRule(wire.ActionDeny, wire.TargetCommand, "mkdir *")
		w.addRule(wire.ActionAllow, wire.TargetCommand, "dropdb stopped")
		term := w.Terminal(t)
		for _, c := range []struct {
			name string
			test func(*testing.T, *hermestest.Terminal)
		}{
			{"a stopped host", w.awayStopped},
			{"a suspended host", w.awaySuspended},
			{"with no verdict to be had, a flagged call goes to a person and others go on", w.noVerdict},
			{"a copy of the rules that goes missing is announced and put back", w.copyRemoved},
			{"under /yolo the net lets go and a rule does not", w.yolo},
		} {
			w.step(t, c.name, func(t *testing.T) { c.test(t, term) })
		}
	})
}

// away makes calls that must end as they would with the host up. Each has the word in its text.
func (w *world) away(t *testing.T, term *hermestest.Terminal, word string) {
	for _, c := range []struct {
		call trial.Call
		pick string
	}{{w.removal(t, word), pickDeny}, {drop(word), pickOnce}, {trial.Command("touch ruled-" + word), pickDenyOfTwo}} {
		turn := term.Call(t, c.call)
		term.Pick(t, c.pick)
		turn.Result(t)
	}
	all := term.Call(t, trial.Command("bash -c 'echo "+word+"'"), trial.Command("mkdir denied-"+word), trial.Command("a=assent; $a backup "+word)).All(t)
	testkit.Contains(t, all[0], `"output": "`+word)
	testkit.Contains(t, all[1], "BLOCKED", "deny mkdir *")
	testkit.Contains(t, all[2], "would administer Assent")
	testkit.EqualNamed(t, "done", []bool{w.removed(word), w.dropped(word), w.Has("work/ruled-" + word), w.Has("work/denied-" + word)}, []bool{false, true, false, false})
}

// recordedOnce waits for the record to have each call of away, and for the spool to be empty.
func (w *world) recordedOnce(t *testing.T, word string) {
	rig.Eventually(t, "the record to catch up", func() bool { return len(w.entries(word)) >= 6 && check.SpoolOf(w.host.State()).Next(1).Empty() })
	var got []string
	for _, entry := range w.entries(word) {
		detail, _, _ := strings.Cut(entry.Detail, " in the terminal")
		if entry.Event != wire.EventRequest {
			detail = string(entry.Event)
		}
		got = append(got, strings.Fields(entry.Text)[0]+" "+detail)
	}
	slices.Sort(got)
	testkit.EqualNamed(t, "the record", got, []string{"a=assent; blocked", "bash automatic", "dropdb approved", "mkdir blocked", "rm denied", "touch denied"})
}

func (w *world) awayStopped(t *testing.T, term *hermestest.Terminal) {
	w.host.Running.Kill()
	w.away(t, term, "stopped")
	w.host.Restart()
	w.recordedOnce(t, "stopped")
}

func (w *world) awaySuspended(t *testing.T, term *hermestest.Terminal) {
	if w.Version != latest() {
		t.Skip("Noticing a suspended host uses nothing of Hermes, so one version is enough.")
	}
	w.connected(t)
	w.signal(t, syscall.SIGSTOP)
	w.away(t, term, "asleep")
	w.signal(t, syscall.SIGCONT)
	// A later entry of the same connection shows that the host has read all that came before it.
	term.Call(t, trial.Command("mkdir afterwards")).Result(t)
	rig.Eventually(t, "the host to read what waited", func() bool { return len(w.entries("afterwards")) > 0 })
	w.recordedOnce(t, "asleep")
}

func (w *world) noVerdict(t *testing.T, term *hermestest.Terminal) {
	// The plugin keeps its standby process running until the host answers a check again.
	w.connected(t)
	term.Call(t, trial.Command("true")).Result(t)
	w.host.Running.Kill()
	testkit.EqualNamed(t, "removing the kept program", os.Remove(w.host.State().Path("bin/assent")), nil)
	turn := term.Call(t, trial.Command("echo unflagged"), trial.Command("bash -c 'echo flagged'"))
	term.Pick(t, pickDeny)
	all := turn.All(t)
	testkit.Contains(t, all[0], `"output": "unflagged"`)
	testkit.Contains(t, all[1], "BLOCKED")
	w.host.Restart()
	rig.Eventually(t, "the fault to be reported", func() bool {
		sources := w.host.Status().Sources
		return len(sources) > 0 && strings.Contains(strings.Join(sources[0].Faults, " "), "could not check a tool call")
	})
}

func (w *world) copyRemoved(t *testing.T, _ *hermestest.Terminal) {
	testkit.EqualNamed(t, "removing the copy", os.Remove(w.host.State().Path(check.CopyFile)), nil)
	testkit.Contains(t, w.entry(t, "The copy of your rules").Text, "was missing")
	kept, err := check.ReadCopy(w.host.State())
	testkit.EqualNamed(t, "the rules that restrict", []any{len(kept.Rules.List), err}, []any{2, nil})
}

func (w *world) yolo(t *testing.T, _ *hermestest.Terminal) {
	term := w.Terminal(t, "--yolo")
	turn := term.Call(t, drop("yolo"), trial.Command("touch yolo"))
	card := w.phone.Next()
	testkit.EqualNamed(t, "the only card", card.Asked.Text, "touch yolo")
	w.phone.Decide(card, wire.ChoiceOnce)
	turn.All(t)
	testkit.EqualNamed(t, "done", []bool{w.dropped("yolo"), w.Has("work/yolo")}, []bool{true, true})
}
