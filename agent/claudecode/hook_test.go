package claudecode

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/internal/home"
	"assent/internal/must"
)

// runHook runs a hook of an attended session, with no host.
func runHook(t *testing.T, state home.Dir, members string) string {
	t.Setenv("CLAUDE_CODE_SESSION_ATTENDED", "1")
	t.Setenv("CLAUDE_CODE_ENTRYPOINT", "cli")
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	return string(must.Get(Agent{State: state}.Hook(t.Context(), strings.NewReader(`{"session_id":"s","cwd":"/srv/shop",`+members+`}`))))
}

func toolUse(mode, command string) string {
	return `"hook_event_name":"PreToolUse","permission_mode":"` + mode + `","tool_name":"Bash","tool_input":{"command":"` + command + `"}`
}

func TestWithoutAHostNothingIsAllowedAndThePromptStays(t *testing.T) {
	for members, want := range map[string]string{
		`"hook_event_name":"PermissionRequest",` + shell:             "",
		toolUse("default", "ls"):                                     "",
		toolUse("default", "terraform destroy"):                      "ask",
		toolUse("bypassPermissions", "terraform destroy"):            "",
		toolUse("bypassPermissions", "assent reset"):                 "deny",
		toolUse("bypassPermissions", "echo > .claude/settings.json"): "ask",
		toolUse("dontAsk", "echo > .claude/settings.json"):           "deny",
		`"hook_event_name":"PreToolUse","tool_input":"a new form"`:   "ask",
	} {
		got := runHook(t, home.Dir(t.TempDir()), members)
		if (got == "") != (want == "") || want != "" && !strings.Contains(got, `"permissionDecision":"`+want+`"`) {
			t.Errorf("%s gives %s, want %q", members, got, want)
		}
	}
}

func TestTheFilesOfASessionHoldNoCredential(t *testing.T) {
	const text = "API_KEY=quince77 frob medlar-and-pear"
	t.Setenv("SHOP_TOKEN", "medlar-and-pear")
	state := home.Dir(t.TempDir())
	for _, members := range []string{
		`"hook_event_name":"UserPromptSubmit","prompt":"` + text + `"`, toolUse("default", text), `"hook_event_name":"Stop","last_assistant_message":"` + text + `"`,
	} {
		runHook(t, state, members)
	}
	var files strings.Builder
	for _, path := range must.Get(filepath.Glob(sessionOf(state, "s").path("*"))) {
		files.Write(must.Get(os.ReadFile(path)))
	}
	kept := files.String()
	if strings.Count(kept, "frob") != 3 || strings.Contains(kept, "quince") || strings.Contains(kept, "medlar") {
		t.Errorf("the files hold %s", kept)
	}
}
