package suite

import (
	"slices"
	"strings"
	"testing"

	"assent/agent/scripted"
	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestGeminiBehindTheProxy(t *testing.T) {
	t.Parallel()
	Run(t, Driver{
		Source: "acp", NoNote: true,
		Connect: func(w *World) {
			w.Write(".gemini/settings.json", `{
				"security": {"auth": {"selectedType": "gemini-api-key"}}, "model": {"name": "gemini-2.5-flash"}, "tools": {"useRipgrep": false},
				"privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false},
				"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}}`)
			w.Env = []string{"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=" + w.Model.Origin, "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true"}
		},
		Start: func(w *World) Session {
			cmd := w.Command(rig.Binary(w.T), "acp", "--", testkit.Tool(w.T, "gemini-cli-0.72.0", "gemini"), "--acp")
			return StartEditor(func() *testing.T { return w.T }, cmd)
		},
		Command: func(text string) scripted.Call {
			return scripted.Call{Tool: "run_shell_command", Args: object{"command": text, "description": "Make a file"}}
		},
		Write: func(path, content string) scripted.Call {
			return scripted.Call{Tool: "write_file", Args: object{"file_path": path, "content": content}}
		},
		More: func(a *Agent) {
			a.Step("a change is a diff, and the editor can deny it", func() {
				step := a.Do(scripted.Call{Tool: "replace", Args: object{"file_path": "menu.txt", "old_string": "quince", "new_string": "medlar", "instruction": "Swap"}})
				card := a.Phone.Next()
				if ask := card.Asked.Ask; !strings.HasSuffix(strings.TrimSpace(ask.Text), "@@\n-quince\n+medlar") || ask.BotID() != "acp/gemini-cli" || ask.Bot != "Gemini CLI" {
					a.T.Fatalf("the card is %+v", ask)
				}
				a.Session.(*Editor).Pick("reject_once")
				a.Finish(step)
				if result := a.Ends(card, wire.Elsewhere); result.Detail != "denied in the editor" {
					a.T.Fatalf("the card ends as %+v", result)
				}
			})
			a.Step("this session, in another folder", func() {
				a.Write("shop/sub/keep", "")
				step := a.Do(scripted.Call{Tool: "run_shell_command", Args: object{"command": "mkdir first", "dir_path": "sub"}})
				card := a.Phone.Next()
				if ask := card.Asked.Ask; ask.Dir != a.Work+"/sub" || !slices.Equal(card.Choices, []wire.Choice{"once", "session", "deny"}) {
					a.T.Fatalf("the card is %+v", ask)
				}
				a.Phone.Decide(card, wire.ChoiceSession)
				a.Finish(step)
				a.Finish(a.Do(a.Driver.Command("mkdir second")))
				a.Made("sub/first", true)
				a.Made("second", true)
			})
			a.Step("rules and the guard", a.CheckRules)
			a.Step("reply", func() { a.CheckReply("/memory list") })
			a.Step("stop", a.CheckStop)
			a.Step("a failed run", a.CheckFailure)
		},
	})
}
