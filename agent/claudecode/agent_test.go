package claudecode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/agent"
	"assent/internal/home"
	"assent/internal/must"
)

func TestPromptsArePromisedOnlyIfTheHookWillRun(t *testing.T) {
	defer func(actual string) { managedDir = actual }(managedDir)
	const off, promise = `{"disableAllHooks": true}`, "now go to your devices"
	for _, c := range []struct{ file, text, want string }{
		{"user/settings.json", `{"disableAllHooks": false}`, promise},
		{"user/settings.json", "\ufeff" + off, "fault disableAllHooks is true"},
		{"managed/managed-settings.json", off, "fault disableAllHooks is true"},
		{"managed/managed-settings.d/10.json", `{"allowManagedHooksOnly": true}`, "fault allowManagedHooksOnly"},
		{".claude/settings.local.json", off, "no prompt in this project"},
		{"user/settings.json", `{"permissions": {"defaultMode": "bypassPermissions"}}`, "warning permissions.defaultMode"},
	} {
		root := t.TempDir()
		t.Chdir(root)
		t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(root, "user"))
		managedDir = filepath.Join(root, "managed")
		must.Do(os.MkdirAll(filepath.Dir(c.file), 0o700))
		must.Do(os.WriteFile(c.file, []byte(c.text), 0o600))

		a := Agent{State: home.Dir(filepath.Join(root, "Ann's state"))}
		said := fmt.Sprint(must.Get(a.Connect(t.Context(), agent.Host{Program: must.Get(os.Executable())})))
		if !strings.Contains(said, c.want) || strings.Contains(said, promise) != (c.want == promise) {
			t.Errorf("with %s in %s, connecting says %s", c.text, c.file, said)
		}
		if checked := a.Check(t.Context(), agent.Host{}); (checked[0].Level == agent.OK) != (c.want == promise) {
			t.Errorf("with %s in %s, the check says %v", c.text, c.file, checked)
		}
	}
}
