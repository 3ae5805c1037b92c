package agents

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/wire"
)

func TestBotsAreListedAndAQuorumCanNameClaudeCode(t *testing.T) {
	t.Parallel()
	home := rig.NewHome(t)
	hermesHome := func(profile string) string {
		dir := t.TempDir()
		must.Do(os.MkdirAll(filepath.Join(dir, "profiles", profile), 0o700))
		must.Do(os.WriteFile(filepath.Join(dir, "profiles", profile, "config.yaml"), nil, 0o600))
		return dir
	}
	home.Must("connect", "hermes", "--hermes-home", hermesHome("old"))
	host := home.Start()
	owner, second := host.Pair("Owner", wire.Owner), host.Pair("Second", wire.Approver)
	wantBots := func(want ...string) {
		t.Helper()
		var ids []string
		for _, bot := range must.Get(owner.Settings(rig.Context(t))).Bots {
			ids = append(ids, bot.ID)
		}
		if !slices.Equal(ids, want) {
			t.Fatalf("the bots are %q, want %q", ids, want)
		}
	}
	host.Must("connect", "hermes", "--hermes-home", hermesHome("new"))
	host.Must("connect", "claude-code")
	wantBots("hermes/default", "hermes/new", "claude-code/default")

	owner.Edit(wire.Edit{Rules: &wire.RulesEdit{BotQuorum: map[string]int{"claude-code/default": 2}}})
	hook := host.Feed(`{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"ls"}}`, "hook", "claude-code")
	if card := second.Next(); card.Quorum != 2 {
		t.Fatalf("the card needs %d approvals", card.Quorum)
	}
	hook.Kill()

	// A bot that has asked stays listed, though it is not connected here.
	host.Must("disconnect", "claude-code")
	must.Do(host.Running.Process.Signal(os.Interrupt))
	host.Running.Wait()
	host.Restart()
	wantBots("hermes/default", "hermes/new", "claude-code/default")
}
