package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/wire"
)

func TestAFilesContentsAreOnTheCardAndNotInTheRecord(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	hook := host.Feed(`{"hook_event_name":"PermissionRequest","tool_name":"Write","tool_input":{"content":"quince","file_path":"/srv/.env"}}`, "hook", "claude-code")
	card := owner.Next()
	owner.Decide(card, wire.ChoiceOnce)
	wantStatus(t, hook, 0)
	if entry := host.Log()[0]; !strings.Contains(card.Asked.Text, "+quince") || entry.Text != "Write /srv/.env (+1 -0)" || !entry.Shortened {
		t.Errorf("the card has %q, and the record %+v", card.Asked.Text, entry)
	}
}

func TestAToolsCardIsRatedByWhatItActsOn(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	owner := host.Pair("Owner", wire.Owner)
	for _, tool := range []string{
		`"Edit","tool_input":{"file_path":"/home/ada/.bashrc","old_string":"a","new_string":"b","replace_all":true}`,
		`"Monitor","tool_input":{"command":"git reset --hard","description":"Tidy up"}`,
	} {
		hook := host.Feed(`{"hook_event_name":"PermissionRequest","tool_name":`+tool+`}`, "hook", "claude-code")
		card := owner.Next()
		owner.Decide(card, wire.ChoiceDeny)
		wantStatus(t, hook, 0)
		if card.Asked.Review.Risk != wire.RiskHigh {
			t.Errorf("%s is rated %+v", card.Asked.Text, card.Asked.Review)
		}
	}
}

func TestClaudeCodesHookDecidesOnlyWhatADeviceDid(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	settings := filepath.Join(host.Dir, "user", ".claude", "settings.json")
	const own, tool = "{\n    \"model\": \"opus\"\n}\n", `{"command":"npm test"}`
	must.Do(os.MkdirAll(filepath.Dir(settings), 0o700))
	must.Do(os.WriteFile(settings, []byte(own), 0o600))
	host.Must("connect", "claude-code")
	var installed struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	must.Do(json.Unmarshal(must.Get(os.ReadFile(settings)), &installed))
	at := func(event, id, input string) *rig.Process {
		cmd := program(host, []string{"ASSENT_HOME="}, "sh", "-c", installed.Hooks["PermissionRequest"][0].Hooks[0].Command)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s1","tool_use_id":%q,"cwd":"/srv/shop","tool_name":"Bash","tool_input":%s}`, event, id, input))
		return rig.Launch(t, cmd)
	}
	hook := func() *rig.Process { return at("PermissionRequest", "", tool) }
	wantSilence := func(when string, process *rig.Process) {
		t.Helper()
		if result := process.Wait(); result != (rig.Result{}) {
			t.Errorf("%s, the hook gives %+v", when, result)
		}
	}
	wantSilence("with no device", hook())

	owner := host.Pair("Owner", wire.Owner)
	for choice, want := range map[wire.Choice]string{wire.ChoiceOnce: `{"behavior":"allow"}`, wire.ChoiceDeny: `{"behavior":"deny","message":"The user denied this. Not today"}`} {
		running := hook()
		card := owner.Next()
		owner.Send(card, client.Decision{Choice: choice, Note: "Not today"})
		if out := wantStatus(t, running, 0).Out; !strings.Contains(out, want) || card.Asked.Source != "claude-code" || card.Asked.Text != "npm test" {
			t.Errorf("%s on %+v gives %s", choice, card.Asked.Ask, out)
		}
	}

	// Of two identical calls, the end of the first closes only its own card.
	var running [2]*rig.Process
	var cards [2]client.Card
	for i, id := range []string{"t1", "t2"} {
		wantSilence("before a call", at("PreToolUse", id, tool))
		running[i] = hook()
		cards[i] = owner.Next()
	}
	wantSilence("after a call", at("PostToolUse", "t1", tool))
	wantRefused(t, owner, cards[0], client.Decision{Choice: wire.ChoiceOnce}, wire.CodeTaken)
	wantSilence("after the terminal answered", running[0])
	if owner.Outcome(cards[0]).Detail != "approved in Claude Code" {
		t.Errorf("the card ends as %+v", owner.Outcome(cards[0]))
	}
	owner.Decide(cards[1], wire.ChoiceOnce)

	if out := at("PreToolUse", "t3", `"quince"`).Wait().Out; !strings.Contains(out, `"ask"`) {
		t.Errorf("a call that cannot be read gives %s", out)
	}
	if result := at("Sneeze", "t4", tool).Wait(); result.Out != "" || result.Status == 2 {
		t.Errorf("an unknown event gives %+v", result)
	}
	if status := host.Must("status"); !strings.Contains(status, `"PreToolUse": the field "tool_input"`) || !strings.Contains(status, `"Sneeze": the event is unknown`) {
		t.Errorf("the status is %s", status)
	}

	host.Running.Kill()
	wantSilence("with no host", hook())
	host.Must("disconnect", "claude-code")
	if string(must.Get(os.ReadFile(settings))) != own {
		t.Errorf("the settings are now %s", must.Get(os.ReadFile(settings)))
	}
}
