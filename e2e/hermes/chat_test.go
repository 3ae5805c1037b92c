package hermes_test

import (
	"context"
	"fmt"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestTelegram(t *testing.T) {
	t.Parallel()
	w := unpaired(t, latest())
	w.addServersAndVault(t)
	chat := w.Telegram(t)
	w.connected(t)
	// With no device paired, nobody could answer, so the chat waits for nothing.
	results := chat.Call(t, trial.Command("sudo apt update"), w.Secret(t, "EARLY_KEY")).All(t)
	testkit.Contains(t, results[0], "a password is required")
	testkit.Contains(t, results[1], `"setup_needed": true`)
	testkit.EqualNamed(t, "entries in the record", len(w.host.Log()), 0)

	w.phone = w.host.Pair("Pixel", wire.Owner)
	w.everyKind(t, chat, "Telegram")
	w.step(t, "an untrusted tool and a server's own question get cards", func(t *testing.T) { w.elicitation(t, chat, true) })
	w.step(t, "Hermes asks nobody about MCP setup or its vault", func(t *testing.T) {
		results := chat.Call(t, connections("install", "demo"), trial.Call{Tool: "read_file", Args: map[string]any{"path": "vault"}}).All(t)
		testkit.Contains(t, results[0], "set DEMO_KEY")
		testkit.Contains(t, results[1], "Hermes cannot ask here")
	})
	w.step(t, "an approval given in the chat closes the card", func(t *testing.T) {
		turn := chat.Call(t, w.removal(t, "there"))
		card := w.phone.Next()
		chat.Shows(t, "./there")
		chat.Say("/approve")
		testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Elsewhere)
		testkit.Contains(t, turn.Result(t), `"exit_code": 0`)
	})
	w.step(t, "a reply typed in the chat closes the card", func(t *testing.T) {
		turn := chat.Call(t, w.Ask(hermestest.Question{Text: "Which city?"}))
		card := w.phone.Next()
		chat.Say("Oslo")
		testkit.EqualNamed(t, "the outcome", w.phone.Outcome(card).Outcome, wire.Elsewhere)
		testkit.EqualNamed(t, "the reply", replies(t, turn.Result(t)), []any{"Oslo"})
	})
	w.step(t, "a skipped secret leaves the skill as it was", func(t *testing.T) {
		turn := chat.Call(t, w.Secret(t, "SKIPPED_KEY"))
		testkit.EqualNamed(t, "the outcome", w.phone.Decide(w.phone.Next(), wire.ChoiceSkip).Outcome, wire.Skipped)
		testkit.Contains(t, turn.Result(t), `"setup_needed": true`)
	})
	w.step(t, "a run is stopped, and takes messages once that is allowed", func(t *testing.T) {
		w.host.Must("connect", "hermes", "--allow-replies")
		w.stopsRun(t, chat)
		w.steersRun(t, chat, true)
	})
	w.step(t, "with the host stopped the chat waits for nothing", func(t *testing.T) {
		w.host.Running.Kill()
		testkit.Contains(t, chat.Call(t, w.Secret(t, "LATE_KEY")).Result(t), `"setup_needed": true`)
		w.host.Restart()
	})
}

// runJob makes a scheduled job named "nightly" of a step, runs it at once, and waits for its end.
func (w *world) runJob(ctx context.Context, step *trial.Step) error {
	for _, args := range [][]string{{"cron", "create", "every 1h", step.Prompt, "--name", "nightly"}, {"cron", "run", "nightly"}} {
		if output, err := w.Command(ctx, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
	}
	return nil
}

func TestAScheduledJobAsksNobody(t *testing.T) {
	eachVersion(t, func(t *testing.T, w *world) {
		w.removal(t, "nightly")
		step := w.Model.Plan(trial.Command("rm -rf "+w.Work+"/nightly"), trial.Command("sudo apt update"), w.Secret(t, "NIGHT_KEY"))
		testkit.EqualNamed(t, "running the job", w.runJob(rig.Context(t), step), nil)
		results := results(t, step)
		testkit.Contains(t, results[0], "BLOCKED", "cron")
		testkit.Contains(t, results[1], "a password is required")
		testkit.Contains(t, results[2], `"setup_needed": true`)
		for _, entry := range w.host.Log() {
			testkit.EqualNamed(t, "an entry's event", entry.Event, wire.EventChange)
		}
	})
}
