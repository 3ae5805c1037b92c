package suite

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"testing"

	"assent/agent/scripted"
	"assent/client"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

const openCodePrompt = "Permission required"

type openCode struct{ *Screen }

func (o openCode) Prompted() { o.Shows(openCodePrompt) }
func (o openCode) Approve()  { o.Choose(openCodePrompt, "\r") }

// Send waits until the last prompt has gone, since the prompt would take the keys.
func (o openCode) Send(text string) {
	rig.Eventually(o.world.T, "the prompt to close", func() bool { return !o.Has(openCodePrompt) })
	o.Screen.Send(text)
}

func connectOpenCode(w *World) {
	// It asks about touch and about edits, and runs any other command unasked, as it does by default.
	w.Write(".config/opencode/opencode.json", fmt.Sprintf(`{
				"model": "test/scripted", "small_model": "test/scripted", "enabled_providers": ["test"], "autoupdate": false, "share": "disabled",
				"permission": {"bash": {"touch *": "ask"}, "edit": "ask"}, "lsp": false, "formatter": false, "snapshot": false,
				"provider": {"test": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": %q, "apiKey": "none"}, "models": {"scripted": {}}}}}`, w.Model.URL))
	w.Env = []string{"npm_config_offline=true"}
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE"} {
		w.Env = append(w.Env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	w.Host.Must("connect", "opencode")
}

func startOpenCode(w *World, args ...string) openCode {
	screen := w.Screen(w.Command(testkit.Tool(w.T, "opencode-1.19.5", "opencode"), args...))
	screen.Shows("Ask anything")
	return openCode{screen}
}

func openCodeCommand(text string) scripted.Call {
	return scripted.Call{Tool: "bash", Args: object{"command": text}}
}

func TestOpenCode(t *testing.T) {
	t.Parallel()
	Run(t, Driver{
		Source:  "opencode",
		Connect: connectOpenCode,
		Start:   func(w *World) Session { return startOpenCode(w) },
		Command: openCodeCommand,
		Write: func(path, content string) scripted.Call {
			return scripted.Call{Tool: "write", Args: object{"filePath": path, "content": content}}
		},
		More: func(a *Agent) {
			a.Step("a question", func() { openCodeAsksAQuestion(a) })
			a.Step("the safety net raises its own prompt", func() { openCodeMeetsTheSafetyNet(a) })
			a.Step("a rule holds a tool", func() { openCodeHoldsATool(a) })
			a.Step("a subagent asks within its parent's run", func() { openCodeDelegates(a) })
			a.Step("this session", func() { openCodeKeepsAChoice(a) })
			a.Step("rules and the guard", a.CheckRules)
			a.Step("reply", func() { a.CheckReply("!exit") })
			a.Step("stop", a.CheckStop)
			a.Step("a failed run", a.CheckFailure)
			if status := a.Host.Must("status"); !strings.Contains(status, "OpenCode is connected") || strings.Contains(status, "update Assent") {
				a.T.Fatal(status)
			}
		},
	})
}

func TestOpenCodeInAutoModeDoesNotAnswerForAssent(t *testing.T) {
	t.Parallel()
	a := &Agent{World: NewWorld(t)}
	connectOpenCode(a.World)
	a.AddRule(wire.ActionAsk, "mkdir *")
	// decide answers the card of a held command. The card of the prompt that OpenCode answered by itself may come first.
	decide := func(name string, choice wire.Choice) {
		step := a.Do(openCodeCommand("mkdir " + name))
		a.Shows("Waiting for your phone")
		a.Made(name, false)
		rig.Eventually(a.T, "a card to take the answer", func() bool {
			_, err := a.Phone.Answer(rig.Context(a.T), a.Phone.Next(), client.Decision{Choice: choice})
			return err == nil
		})
		a.Finish(step)
		a.Made(name, choice == wire.ChoiceOnce)
	}
	a.Step("turned on in the command palette", func() {
		screen := startOpenCode(a.World)
		a.Session = screen
		a.Must(screen.Press("\x10"))
		screen.Shows("Commands")
		a.Must(screen.Press("auto-approve"))
		screen.Choose("Enable auto-approve", "\r")
		decide("denied", wire.ChoiceDeny)
	})
	a.Session = startOpenCode(a.World, "--auto")
	a.Step("turned on by its flag", func() {
		decide("approved", wire.ChoiceOnce)
		if a.Session.(openCode).Has("ASSENT_ASKS") {
			a.T.Fatal("the flag was missed, and the command was marked for OpenCode's prompt")
		}
	})
	a.Step("its own prompts are still answered", func() {
		a.Finish(a.Do(openCodeCommand("touch unasked")))
		a.Made("unasked", true)
	})
	a.Step("host stopped", func() {
		a.Host.Running.Kill()
		testkit.Contains(a.T, a.Finish(a.Do(openCodeCommand("mkdir alone"))), "nobody could answer")
		a.Made("alone", false)
	})
}

func openCodeAsksAQuestion(a *Agent) {
	options := []object{{"label": "Quince", "description": "Sour"}, {"label": "Medlar", "description": "Soft"}}
	step := a.Do(scripted.Call{Tool: "question", Args: object{"questions": []object{{"question": "Which fruit?", "header": "Fruit", "options": options}}}})
	card := a.Phone.NextOf(wire.KindQuestion)
	a.Shows("Which fruit?")
	a.Phone.Send(card, client.Decision{Choice: wire.ChoiceAnswer, Replies: [][]string{{card.Asked.Questions[0].Choices[1]}}})
	if result := a.Finish(step); !strings.Contains(result, "Medlar") {
		a.T.Fatalf("the model got %q", result)
	}
}

// The second time shows that "Allow always" in the terminal does not turn the safety net off.
func openCodeMeetsTheSafetyNet(a *Agent) {
	for _, always := range []bool{true, false} {
		a.Write("shop/data/only-copy", "text")
		step := a.Do(a.Driver.Command("rm -rf ./data"))
		card := a.Phone.Next()
		if ask := card.Asked.Ask; ask.Text != "rm -rf ./data" || !strings.Contains(ask.Why, "safety net") || slices.Contains(card.Choices, wire.ChoiceSession) {
			a.T.Fatalf("the card is %+v", ask)
		}
		a.Prompted()
		a.Made("data", true)
		if screen := a.Session.(openCode); always {
			screen.Choose(openCodePrompt, "\x1b[C\r")
			screen.Choose("Confirm", "\r")
		} else {
			a.Phone.Decide(card, wire.ChoiceOnce)
		}
		a.Finish(step)
		a.Made("data", false)
	}
}

// OpenCode asks about the edit too, and the one card answers both.
func openCodeHoldsATool(a *Agent) {
	a.Phone.Edit(wire.Edit{AddRule: &wire.Rule{Action: wire.ActionAsk, Target: wire.TargetPath, Pattern: a.Work + "/menu.txt"}})
	step := a.Do(scripted.Call{Tool: "edit", Args: object{"filePath": "menu.txt", "oldString": "quince", "newString": "medlar"}})
	card := a.Phone.Next()
	if card.Rule == "" || !strings.Contains(card.Asked.Text, "\n-quince\n+medlar") {
		a.T.Fatalf("the card is %+v", card)
	}
	a.Shows("Waiting for your phone")
	a.Phone.Decide(card, wire.ChoiceOnce)
	if result := a.Finish(step); !strings.Contains(result, "applied") {
		a.T.Fatalf("the model got %q", result)
	}
}

func openCodeKeepsAChoice(a *Agent) {
	step := a.Do(a.Driver.Write("first", ""))
	card := a.Phone.Next()
	if !slices.Equal(card.Asked.Covers, []string{"every use of edit"}) || slices.Contains(card.Choices, wire.ChoiceAlways) {
		a.T.Fatalf("the card is %+v", card)
	}
	a.Phone.Decide(card, wire.ChoiceSession)
	a.Finish(step)
	a.Finish(a.Do(a.Driver.Write("second", "")))
	a.Made("second", true)
}

func openCodeDelegates(a *Agent) {
	inner := a.Model.Plan(a.Driver.Command("touch delegated"))
	outer := a.Do(scripted.Call{Tool: "task", Args: object{"description": "Make a file", "prompt": inner.Prompt, "subagent_type": "general"}})
	card := a.Phone.Next()
	if run := a.Reaches(wire.RunWaiting); run.Task != outer.Prompt {
		a.T.Fatalf("the run is %+v", run)
	}
	a.Phone.Decide(card, wire.ChoiceOnce)
	a.Finish(outer)
	a.Made("delegated", true)
}

// BenchmarkOpenCodeHook measures the check of a command that asks nothing, from the plugin's line to the verdict.
func BenchmarkOpenCodeHook(b *testing.B) {
	cmd := rig.Start(b).Command("hook", "opencode")
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	verdicts := bufio.NewScanner(output)
	fmt.Fprintf(input, `{"type":"start","properties":{"directory":%q}}`, b.TempDir())
	for b.Loop() {
		fmt.Fprint(input, `{"id":1,"type":"tool.execute.before","properties":{"sessionID":"s","callID":"c","tool":"bash","args":{"command":"git status"}}}`)
		if !verdicts.Scan() || verdicts.Text() != `{"id":1}` {
			b.Fatalf("the verdict is %q", verdicts.Text())
		}
	}
	_ = input.Close()
	_ = cmd.Wait()
}
