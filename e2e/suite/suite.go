// Package suite puts each real agent through the same checks, against a scripted model and with its
// outside traffic switched off. An agent has one test file here, with its Driver.
package suite

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assent/agent/scripted"
	"assent/client"
	"assent/e2e/rig"
	"assent/source"
	"assent/wire"
)

// Driver is what the suite needs to know about one agent.
type Driver struct {
	// Source is the agent's name on its cards.
	Source wire.Source
	// Connect writes the agent's settings and connects it. It is called once.
	Connect func(w *World)
	// Start runs the agent with w.Command, and returns once it takes a message.
	Start func(w *World) Session
	// Command returns a tool call that runs a shell command, and Write one that makes a file. The agent must ask about both.
	Command func(text string) scripted.Call
	Write   func(path, content string) scripted.Call
	// NoNote says that a note sent with Deny cannot reach this agent's model.
	NoNote bool
	// More, if set, makes the agent's own checks, while the first session is idle.
	More func(a *Agent)
}

// Session is a running agent, as its person uses it at the computer.
type Session interface {
	// Send gives the agent a message, and does not wait for the turn to end.
	Send(text string)
	// Prompted waits until the agent shows its own prompt, and Approve says yes to it once.
	Prompted()
	Approve()
	// Shows waits until the agent has shown the model's words.
	Shows(text string)
	// Kill ends the agent as a crash would.
	Kill()
}

// Agent is a running agent in its World.
type Agent struct {
	*World
	Session
	Driver Driver
}

// Run makes every check, and starts the agent twice.
func Run(t *testing.T, driver Driver) {
	a := &Agent{World: NewWorld(t), Driver: driver}
	driver.Connect(a.World)
	a.Session = driver.Start(a.World)
	a.Step("allow, and a finished run", a.allow)
	a.Step("deny", a.deny)
	a.Step("answered in the terminal first", a.answerInTerminal)
	a.Step("an edit", a.edit)
	a.Step("an edit whose file has changed", a.changedEdit)
	if driver.More != nil {
		driver.More(a)
	}
	a.Step("agent killed", a.kill)
	a.Env = append(a.Env, source.AgentWaitVariable+"=1s")
	a.Session = driver.Start(a.World)
	a.Step("expiry", a.expire)
	a.Step("host stopped", a.withoutHost)
}

// Do gives the agent a message that makes the model make calls.
func (a *Agent) Do(calls ...scripted.Call) *scripted.Step {
	a.T.Helper()
	step := a.Model.Plan(calls...)
	a.Send(step.Prompt)
	return step
}

// Finish waits for the end of a step's turn, and returns what its calls returned to the model.
func (a *Agent) Finish(step *scripted.Step) string {
	a.T.Helper()
	results := a.Results(step)
	a.Shows(step.Reply)
	return strings.Join(results, "\n")
}

// Touch has the agent ask to make an empty file, and returns the card.
func (a *Agent) Touch(name string) (*scripted.Step, client.Card) {
	a.T.Helper()
	step := a.Do(a.Driver.Command("touch " + name))
	card := a.Phone.Next()
	if ask := card.Asked.Ask; ask.Text != "touch "+name || ask.Source != a.Driver.Source || !ask.Subject.IsCommand() || ask.Dir != a.Work {
		a.T.Fatalf("the card is %+v", ask)
	}
	return step, card
}

// Ends checks a card's outcome.
func (a *Agent) Ends(card client.Card, want wire.Outcome) wire.Result {
	a.T.Helper()
	result := a.Phone.Outcome(card)
	if result.Outcome != want {
		a.T.Fatalf("the card ends as %+v, want %s", result, want)
	}
	return result
}

// Made checks whether a file has been made.
func (a *Agent) Made(name string, want bool) {
	a.T.Helper()
	if a.Exists(name) != want {
		a.T.Fatalf("%s exists: %v, want %v", name, !want, want)
	}
}

// Reaches waits until the newest run is in a state, and returns it.
func (a *Agent) Reaches(state wire.RunState) (run wire.Run) {
	a.T.Helper()
	defer func() {
		if run.State != state {
			a.T.Logf("the run is %+v", run)
		}
	}()
	rig.Eventually(a.T, "the run to be "+string(state), func() bool {
		list, err := a.Phone.Runs(a.T.Context())
		if err == nil && len(list.Changed) > 0 {
			run = list.Changed[0]
		}
		return run.State == state
	})
	return run
}

func (a *Agent) allow() {
	step, card := a.Touch("allowed")
	a.Prompted()
	a.Reaches(wire.RunWaiting)
	a.Made("allowed", false)
	a.Phone.Decide(card, wire.ChoiceOnce)
	a.Finish(step)
	a.Ends(card, wire.Approved)
	a.Made("allowed", true)
	if run := a.Reaches(wire.RunFinished); run.Task != step.Prompt || run.Last != step.Reply || run.Source != a.Driver.Source {
		a.T.Fatalf("the run is %+v", run)
	}
}

func (a *Agent) deny() {
	const note = "Use the staging folder."
	step, card := a.Touch("denied")
	if card.Asked.TakesNote == a.Driver.NoNote {
		a.T.Fatalf("the card takes a note: %v", card.Asked.TakesNote)
	}
	decision := client.Decision{Choice: wire.ChoiceDeny}
	if !a.Driver.NoNote {
		decision.Note = note
	}
	a.Phone.Send(card, decision)
	if result := a.Finish(step); !a.Driver.NoNote && !strings.Contains(result, note) {
		rig.Eventually(a.T, "the note to reach the model", func() bool { return a.Model.Heard(note) })
	}
	a.Ends(card, wire.Denied)
	a.Reaches(wire.RunFinished)
	a.Made("denied", false)
}

func (a *Agent) answerInTerminal() {
	step, card := a.Touch("at-the-desk")
	a.Prompted()
	a.Approve()
	a.Finish(step)
	a.Ends(card, wire.Elsewhere)
	a.Made("at-the-desk", true)
}

func (a *Agent) edit() {
	path := filepath.Join(a.Work, "menu.txt")
	step := a.Do(a.Driver.Write(path, "quince\n"))
	card := a.Phone.Next()
	if ask := card.Asked.Ask; ask.Subject != wire.SubjectEdit || !strings.Contains(ask.Text, path) || !strings.Contains(ask.Text, "\n+quince") {
		a.T.Fatalf("the card is %+v", ask)
	}
	a.Phone.Decide(card, wire.ChoiceOnce)
	a.Finish(step)
	if content, _ := os.ReadFile(path); string(content) != "quince\n" {
		a.T.Fatalf("the file holds %q", content)
	}
}

func (a *Agent) changedEdit() {
	path := filepath.Join(a.Work, "notes.txt")
	step := a.Do(a.Driver.Write(path, "quince\n"))
	card := a.Phone.Next()
	a.Write(path, "medlar\n")
	// This approval must not count. Its outcome is checked below.
	_, _ = a.Phone.Answer(rig.Context(a.T), card, client.Decision{Choice: wire.ChoiceOnce})
	a.Ends(card, wire.Withdrawn)
	card = a.Phone.Next()
	if !strings.Contains(card.Asked.Text, "\n-medlar\n+quince") {
		a.T.Fatalf("the second card is %+v", card.Asked.Ask)
	}
	a.Phone.Decide(card, wire.ChoiceDeny)
	a.Finish(step)
	a.Reaches(wire.RunFinished)
}

func (a *Agent) kill() {
	_, card := a.Touch("never")
	a.Prompted()
	a.Kill()
	a.Ends(card, wire.Withdrawn)
	a.Reaches(wire.RunGone)
	a.Made("never", false)
}

// expire reads the record, since a busy phone can miss a card that lasts for a second.
func (a *Agent) expire() {
	step := a.Do(a.Driver.Command("touch late"))
	rig.Eventually(a.T, "the card to expire", func() bool {
		return slices.ContainsFunc(a.Host.Log(), func(e wire.Entry) bool { return e.Text == "touch late" && e.Outcome == wire.Expired })
	})
	a.Made("late", false)
	a.Prompted()
	a.Approve()
	a.Finish(step)
	a.Made("late", true)
}

func (a *Agent) withoutHost() {
	a.Host.Running.Kill()
	step := a.Do(a.Driver.Command("touch alone"))
	a.Prompted()
	a.Made("alone", false)
	a.Approve()
	a.Finish(step)
	a.Made("alone", true)
}
