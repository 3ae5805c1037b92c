package hermes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestAChangedSettingTakesEffectInARunningTerminal(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.Configure(t, `approvals: {mode: "${APPROVAL_MODE}", timeout: 120}`)
		w.Write(t, ".hermes/.env", "APPROVAL_MODE=off\n")
		term := w.Terminal(t)
		ask := func(t *testing.T, folder string, choice wire.Choice) (covers []string) {
			turn := term.Call(t, w.removal(t, folder))
			card := w.phone.Next()
			w.phone.Decide(card, choice)
			turn.Result(t)
			return card.Asked.Covers
		}
		w.step(t, "a mode from a variable is shown, and can be changed", func(t *testing.T) {
			testkit.EqualNamed(t, "the mode shown", w.profile(t).Mode, wire.ModeOff)
			w.host.Must("mode", "manual")
			ask(t, "asked", wire.ChoiceDeny)
		})
		w.step(t, "the next card has the new time to answer", func(t *testing.T) {
			w.phone.Edit(wire.Edit{Profile: &wire.ProfileEdit{Name: "default", Timeout: 600}})
			turn := term.Call(t, w.removal(t, "timed"))
			card := w.phone.Next()
			// A card in the terminal shows the deadline that Hermes's own prompt waits for.
			if left := card.Left.Duration(); left < 8*time.Minute || left > 10*time.Minute {
				t.Errorf("the card has %v left", left)
			}
			w.phone.Decide(card, wire.ChoiceDeny)
			turn.Result(t)
		})
		w.step(t, "Always after a revocation is saved again", func(t *testing.T) {
			entry := ask(t, "first", wire.ChoiceAlways)[0]
			w.phone.Edit(wire.Edit{Profile: &wire.ProfileEdit{Name: "default", Revoke: entry}})
			ask(t, "second", wire.ChoiceAlways)
			testkit.EqualNamed(t, "the allowlist", w.profile(t).Allowlist, []string{entry})
		})
		w.step(t, "an entry that leaves the file while the host is stopped is revoked and announced", func(t *testing.T) {
			w.host.Running.Kill()
			w.Configure(t, "command_allowlist: []")
			w.host.Restart()
			w.connected(t)
			ask(t, "kept", wire.ChoiceDeny)
			announced := slices.DeleteFunc(w.host.Log(), func(e wire.Entry) bool { return !strings.Contains(e.Text, "no longer always allowed") })
			testkit.EqualNamed(t, "the revocations in the record", len(announced), 2)
		})
		w.step(t, "a prompt expires after the new time to answer, and can be asked again", func(t *testing.T) { w.expiresInTerminal(t, term) })
	})
}

func TestTheInstallersHermesIsProvedAndGetsThePluginWhileItRuns(t *testing.T) {
	t.Parallel()
	w := unpaired(t, hermestest.Latest)
	w.UseInstallerLayout(t)
	testkit.Contains(t, w.host.Run("doctor", "--prove").Out, "version "+hermestest.Latest, "a device approved, and the command ran")

	w.host.Must("disconnect", "hermes")
	chat := w.Telegram(t)
	chat.Call(t, trial.Command("true")).Result(t)

	// The host puts the plugin's files back once the home is connected again, but the gateway has not loaded them.
	w.Write(t, ".hermes/plugins/assent/assent.json", fmt.Sprintf(`{"home": %q}`, w.host.Dir))
	rig.Eventually(t, "status to name the gateway", func() bool { return strings.Contains(w.host.Must("status"), "runs without the plugin") })
	testkit.Contains(t, w.host.Run("doctor").Out, "`hermes gateway` (process", "runs without the plugin")

	testkit.Contains(t, w.host.Must("connect", "hermes"), "Loaded the plugin into `hermes gateway`")
	w.connected(t)
	if status := w.host.Must("status"); strings.Contains(status, "without the plugin") {
		t.Fatal(status)
	}
	w.phone = w.host.Pair("Pixel", wire.Owner)
	turn := chat.Call(t, trial.Command("rm -rf ./nothing"))
	w.phone.Decide(w.phone.Next(), wire.ChoiceOnce)
	testkit.Contains(t, turn.Result(t), `"exit_code": 0`)
}

// expiresInTerminal leaves a prompt unanswered, and then has the bot ask again.
func (w *world) expiresInTerminal(t *testing.T, term *hermestest.Terminal) {
	w.Configure(t, "approvals: {mode: manual, timeout: 5}")
	turn := term.Call(t, w.removal(t, "late"))
	card := w.phone.Next()
	if total := card.Total.Duration(); total > 5*time.Second {
		t.Fatalf("the countdown starts from %s", total)
	}
	testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Expired)
	if _, err := w.phone.Answer(rig.Context(t), card, client.Decision{Choice: wire.ChoiceOnce}); err == nil {
		t.Fatal("a late approval was confirmed")
	}
	testkit.Contains(t, turn.Result(t), "BLOCKED")
	testkit.EqualNamed(t, "removed", w.removed("late"), false)
	entry := w.entry(t, "./late")
	testkit.EqualNamed(t, "the record", entry.Outcome, wire.Expired)
	w.Configure(t, "approvals: {mode: manual, timeout: 300}")
	w.phone.Decide(w.again(t, entry), wire.ChoiceDeny)
}
