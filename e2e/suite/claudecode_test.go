package suite

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"assent/agent/scripted"
	"assent/client"
	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/wire"
)

type claudeCode struct{ *Screen }

const claudePrompt = "Do you want to"

func (c claudeCode) Prompted() { c.Shows(claudePrompt) }
func (c claudeCode) Approve()  { c.Choose(claudePrompt, "1") }

func startClaudeCode(w *World, mode string) claudeCode {
	cmd := w.Command(tools.Path(w.T, "claude-code-2.1.358", "claude"), "--permission-mode", mode)
	cmd.Env = append(cmd.Env, "ANTHROPIC_BASE_URL="+w.Model.Origin, "ANTHROPIC_AUTH_TOKEN=made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1")
	screen := w.Screen(cmd)
	screen.Shows("mode on")
	return claudeCode{screen}
}

func bash(text string) scripted.Call {
	return scripted.Call{Tool: "Bash", Args: object{"command": text}}
}

var claudeDriver = Driver{
	Source: "claude-code",
	Connect: func(w *World) {
		w.Write(".claude.json", fmt.Sprintf(`{"hasCompletedOnboarding": true, "theme": "dark", "projects": {%q: {"hasTrustDialogAccepted": true}}}`, w.Work))
		w.Host.Must("connect", "claude-code")
	},
	Start:   func(w *World) Session { return startClaudeCode(w, "default") },
	Command: bash,
	Write: func(path, content string) scripted.Call {
		return scripted.Call{Tool: "Write", Args: object{"file_path": path, "content": content}}
	},
	More: func(a *Agent) {
		c := claudeChecks{a, a.Session.(claudeCode)}
		a.Step("yes and no in the terminal are known at once", c.terminalAnswers)
		a.Step("a subagent's end closes no other card", c.subagent)
		a.Step("a question", c.question)
		a.Step("a reply", func() { a.CheckReply("/clear") })
		a.Step("rules", a.CheckRules)
		a.Step("a failed turn", a.CheckFailure)
		a.Step("stop", func() {
			a.CheckStop()
			a.Finish(a.Do())
		})
		a.Step("the safety net and the guard", a.CheckSafetyNet)
		a.Step("harmless commands", c.harmless)
		a.Step("accept edits for this session", c.acceptEdits)
		a.Step("a plan", c.plan)
	},
}

func TestClaudeCode(t *testing.T) {
	t.Parallel()
	Run(t, claudeDriver)
}

func TestClaudeCodeInAutoModeSaysThatItWaitsAtTheComputer(t *testing.T) {
	t.Parallel()
	a := &Agent{World: NewWorld(t), Driver: claudeDriver}
	claudeDriver.Connect(a.World)
	a.Session = startClaudeCode(a.World, "auto")
	a.Do(bash("./frobnicate --all"))
	card := a.Phone.Next()
	if ask := card.Asked; !ask.WatchOnly || !strings.Contains(ask.Text, "Waiting at the computer") || !strings.Contains(ask.Text, "./frobnicate --all") {
		t.Fatalf("the card is %+v", ask.Ask)
	}
	a.Must(a.Session.(claudeCode).Press("\x1b"))
	a.Ends(card, wire.Elsewhere)
}

type claudeChecks struct {
	*Agent
	screen claudeCode
}

func (c claudeChecks) terminalAnswers() {
	step := c.Do(bash("touch began; until [ -e go-on ]; do sleep 0.1; done"))
	card := c.Phone.Next()
	c.Prompted()
	// The hook looks at the prompt five times a second, and a person takes longer than that to answer.
	time.Sleep(time.Second)
	c.Approve()
	c.Ends(card, wire.Elsewhere)
	c.Write(filepath.Join(c.Work, "go-on"), "")
	c.Finish(step)

	_, card = c.Touch("refused")
	c.screen.Choose(claudePrompt, "\x1b")
	if result := c.Ends(card, wire.Elsewhere); result.Detail != "denied in Claude Code" {
		c.T.Fatalf("the card ends as %+v", result)
	}
	c.Reaches(wire.RunStopped)
	c.Finish(c.Do())
}

func (c claudeChecks) subagent() {
	inner := c.Model.Plan(bash("touch inner"))
	step := c.Do(scripted.Call{Tool: "Agent", Args: object{"description": "Help", "prompt": inner.Prompt}}, bash("touch outer"))
	cards := map[string]client.Card{}
	for range 2 {
		card := c.Phone.Next()
		cards[card.Asked.Text] = card
	}
	c.Phone.Decide(cards["touch inner"], wire.ChoiceOnce)
	c.Results(inner)
	c.Phone.Decide(cards["touch outer"], wire.ChoiceOnce)
	c.Results(step)
	c.Reaches(wire.RunFinished)
	c.Made("inner", true)
	c.Made("outer", true)
}

func (c claudeChecks) question() {
	options := []object{{"label": "Quince", "description": "Tart"}, {"label": "Pear", "description": "Sweet"}}
	step := c.Do(scripted.Call{Tool: "AskUserQuestion", Args: object{"questions": []object{{"question": "Which fruit?", "header": "Fruit", "multiSelect": false, "options": options}}}})
	c.Phone.Send(c.Phone.NextOf(wire.KindQuestion), client.Decision{Choice: wire.ChoiceAnswer, Replies: [][]string{{"Pear"}}})
	if result := c.Finish(step); !strings.Contains(result, `"Pear"`) {
		c.T.Fatalf("the model was told %s", result)
	}
}

func (c claudeChecks) harmless() {
	c.Phone.Edit(wire.Edit{Rules: &wire.RulesEdit{ApproveHarmless: map[string]bool{"claude-code/default": true}}})
	c.Finish(c.Do(bash("mkdir harmless")))
	c.Made("harmless", true)
	c.Phone.Edit(wire.Edit{Rules: &wire.RulesEdit{ApproveHarmless: map[string]bool{"claude-code/default": false}}})
}

func (c claudeChecks) acceptEdits() {
	step := c.Do(c.Driver.Write(filepath.Join(c.Work, "first.txt"), "1"))
	c.Phone.Decide(c.Phone.Next(), wire.ChoiceSession)
	c.Finish(step)
	c.Finish(c.Do(c.Driver.Write(filepath.Join(c.Work, "second.txt"), "2")))
	c.Made("second.txt", true)
}

// switchTo presses Shift+Tab until Claude Code is in a mode.
func (c claudeChecks) switchTo(want string) {
	mode := func() string { return regexp.MustCompile(`(\w+ mode|accept edits) on`).FindString(c.screen.String()) }
	for was := mode(); was != want+" on"; was = mode() {
		c.Must(c.screen.Press("\x1b[Z"))
		rig.Eventually(c.T, "the mode to change", func() bool { return mode() != was && mode() != "" })
	}
}

func (c claudeChecks) plan() {
	c.switchTo("plan mode")
	defer c.switchTo("manual mode")
	exit := scripted.Call{Tool: "ExitPlanMode", Args: object{}}
	c.Finish(c.Do())
	file := regexp.MustCompile(`/[\w./-]+/plans/[\w-]+\.md`).FindString(c.Model.Told())
	c.Write(file, "1. Pick the quinces.")
	step := c.Do(exit)
	card := c.Phone.Next()
	if card.Asked.Subject != wire.SubjectText || card.Asked.Text != "1. Pick the quinces." {
		c.T.Fatalf("the card is %+v", card.Asked.Ask)
	}
	c.Phone.Decide(card, wire.ChoiceOnce)
	if result := c.Finish(step); !strings.Contains(result, "approved your plan") {
		c.T.Fatalf("the model was told %s", result)
	}
}
