package agents

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func TestRulesFromATerminalHoldForClaudeCodeWithAndWithoutTheHost(t *testing.T) {
	t.Parallel()
	host, terminal := rig.Start(t), rig.NewHome(t)
	terminal.Must("phone", "pair", host.Invite(wire.Access{Role: wire.Owner}))
	for _, rule := range [][]string{{"deny", "terraform destroy"}, {"ASK", " git push * "}, {"allow", "frobnicate *"}, {"deny", "--path", "~/backups"}, {"ask", "--tool", "github:*", "--bot", "claude-code/default"}} {
		terminal.Must(append([]string{"phone", "rule", "add"}, rule...)...)
	}
	for cause, rule := range map[string][]string{"each command": {"deny", "a; b"}, "exists already": {"ask", "git push *"}, "one argument": {"deny", "git", "push"}, "ask, allow or deny": {"never", "ls"}} {
		if result := terminal.Run(append([]string{"phone", "rule", "add"}, rule...)...); result.Status == 0 || !strings.Contains(result.Err, cause) {
			t.Errorf("%q gives %+v", rule, result)
		}
	}
	host.Must("connect", "claude-code")
	var installed struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	must.Do(json.Unmarshal(must.Get(os.ReadFile(filepath.Join(host.Dir, "user", ".claude", "settings.json"))), &installed))
	hook := func(event, tool string, input any) string {
		line := fmt.Sprintf(`{"hook_event_name":%q,"cwd":%q,"tool_name":%q,"tool_input":%s}`, event, t.TempDir(), tool, wire.Marshal(input))
		return wantStatus(t, host.Feed(line, "hook", "claude-code"), 0).Out
	}
	want := func(what, got, want string) {
		t.Helper()
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s gives %q, want %q", what, got, want)
		}
	}
	restrictionsHold := func() {
		want("a denied command", hook("PreToolUse", "Bash", map[string]string{"command": "cd infra && terraform destroy -auto-approve"}), `"deny","permissionDecisionReason":"Denied by the rule: deny terraform destroy.`)
		want("a denied path", hook("PreToolUse", "Write", map[string]string{"file_path": host.Dir + "/user/backups/a", "content": "x"}), `"deny"`)
		want("a command to ask about", hook("PreToolUse", "Bash", map[string]string{"command": "git push"}), `"ask"`)
		want("a tool to ask about", hook("PreToolUse", "mcp__github__create_issue", map[string]string{}), `"ask"`)
		want("a change to Assent", hook("PreToolUse", "Bash", map[string]string{"command": "assent reset"}), `"deny"`)
		want("a danger", hook("PreToolUse", "Bash", map[string]string{"command": "dropdb prod"}), "safety net")
		want("anything else", hook("PreToolUse", "Bash", map[string]string{"command": "frobnicate"}), "")
		want("review", host.Must("review", "--json", "terraform destroy"), `"rule":"Denied by the rule: deny terraform destroy"`)
	}
	restrictionsHold()
	want("an allowed prompt", hook("PermissionRequest", "Bash", map[string]string{"command": "frobnicate now"}), `"behavior":"allow"`)
	want("review", host.Must("review", "frobnicate now"), "approve (medium risk)\n  Allowed by the rule: allow frobnicate *.")
	for _, entry := range []string{"Rule added: ask git push *", "Denied by the rule: deny path ~/backups", "Allowed by the rule: allow frobnicate *"} {
		want("the record", string(wire.Marshal(host.Log())), entry)
	}

	unattended := func() *rig.Process {
		cmd := program(host, []string{"CLAUDE_CODE_ENTRYPOINT=sdk-cli"}, "sh", "-c", installed.Hooks["PreToolUse"][0].Hooks[0].Command)
		cmd.Stdin = strings.NewReader(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"git push"}}`)
		return rig.Launch(t, cmd)
	}
	waiting, cards := unattended(), []struct{ ID string }{}
	rig.Eventually(t, "a card", func() bool {
		return json.Unmarshal([]byte(terminal.Must("phone", "list", "--json")), &cards) == nil && len(cards) > 0
	})
	terminal.Must("phone", "answer", cards[0].ID, "once")
	want("an unattended run that a device approves", waiting.Wait().Out, `"permissionDecision":"allow"`)

	host.Running.Kill()
	want("an unattended run with no host", unattended().Wait().Out, "nobody could answer")
	restrictionsHold()
	want("an allowed prompt with no host", hook("PermissionRequest", "Bash", map[string]string{"command": "frobnicate now"}), "")

	host.Restart()
	var rules []struct{ ID, Action, Pattern string }
	must.Do(json.Unmarshal([]byte(terminal.Must("phone", "rules", "--json")), &rules))
	want("removing", terminal.Must("phone", "rule", "remove", strings.ToUpper(rules[0].ID[:8])), "deny terraform destroy")
	want("a removed rule", hook("PreToolUse", "Bash", map[string]string{"command": "terraform destroy"}), `"ask"`)
	host.Must("log", "verify")
}

func TestTheTerminalNamesTheRuleThatAsksOrDenies(t *testing.T) {
	t.Parallel()
	const asked, denied = "Asked by the rule: ask git push *", "Denied by the rule: deny frobnicate *"
	host, terminal := rig.Start(t), rig.NewHome(t)
	terminal.Must("phone", "pair", host.Invite(wire.Access{Role: wire.Owner}))
	terminal.Must("phone", "rule", "add", "ask", "git push *")
	terminal.Must("phone", "rule", "add", "deny", "frobnicate *")

	ask, cards := host.Go("ask", "approval", "git push origin main"), []struct{ ID, Rule string }{}
	rig.Eventually(t, "a card", func() bool {
		return json.Unmarshal([]byte(terminal.Must("phone", "list", "--json")), &cards) == nil && len(cards) > 0
	})
	testkit.Equal(t, cards[0].Rule, asked)
	testkit.Contains(t, terminal.Must("phone", "list"), asked)
	terminal.Must("phone", "answer", cards[0].ID, "once")
	wantStatus(t, ask, 0)

	testkit.Equal(t, host.Run("ask", "approval", "frobnicate now"), rig.Result{Status: 1, Out: "deny\n", Err: "assent: denied by the rule: deny frobnicate *\n"})
	rig.Eventually(t, "the denial in the record", func() bool { return strings.Contains(host.Must("log"), denied) })
	if log := host.Must("log"); strings.Count(log, asked) != 1 || strings.Count(log, denied) != 1 {
		t.Errorf("the log does not name each rule once:\n%s", log)
	}
}
