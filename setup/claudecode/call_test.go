package claudecode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/wire"
)

const (
	shell = `"tool_name":"Bash","tool_input":{"command":"npm test","description":"Run the tests"},"permission_suggestions":[
		{"type":"setMode","mode":"acceptEdits","destination":"session"},
		{"type":"addRules","rules":[{"toolName":"Bash","ruleContent":"npm test *"}],"behavior":"allow","destination":"localSettings"}]`
	questions = `"tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"Which?","multiSelect":true,"options":[{"label":"A","description":"first"},{"label":"B"}]},{"question":"Why?"}]}`
	plan      = `"tool_name":"ExitPlanMode","tool_input":{"plan":"# Go"}`
)

func callOf(members string) *call {
	return must.Get(readCall(strings.NewReader(`{"hook_event_name":"PermissionRequest","session_id":"s1","cwd":"/srv/shop",` + members + `}`)))
}

func TestACardShowsTheWholeCall(t *testing.T) {
	for members, want := range map[string]string{
		shell: `approval npm test [once session always deny] [Bash(npm test *)] []`,
		`"tool_name":"Edit","tool_input":{"new_string":"b' x=y","replace_all":true,"old_string":"$(a)","file_path":"/srv/a.go"}`: "approval Edit \\\n" +
			"  file_path=/srv/a.go \\\n  old_string='$(a)' \\\n  new_string='b'\\'' x=y' \\\n  replace_all=true [once deny] [] []",
		`"tool_name":"mcp__db__drop","tool_input":null`: "approval mcp__db__drop [once deny] [] []",
		questions: "question Which?\nA: first [answer skip] [] [{Which?\nA: first [A B] true} {Why? [] false}]",
	} {
		ask := callOf(members).ask()
		must.Do(ask.Tidy())
		if got := fmt.Sprintf("%s %s %v %v %v", ask.Kind, ask.Text, ask.Choices, ask.Covers, ask.Questions); got != want || ask.Dir != "/srv/shop" {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAnAnswerBecomesADecision(t *testing.T) {
	const rule = `{"behavior":"allow","updatedPermissions":[{"type":"addRules","behavior":"allow","destination":"%s","rules":[{"toolName":"Bash","ruleContent":"npm test *"}]}]}`
	for _, c := range []struct {
		members string
		answer  wire.Handover
		want    string
	}{
		{shell, wire.Handover{Choice: wire.ChoiceOnce}, `{"behavior":"allow"}`},
		{shell, wire.Handover{Choice: wire.ChoiceSession}, fmt.Sprintf(rule, "session")},
		{shell, wire.Handover{Choice: wire.ChoiceAlways}, fmt.Sprintf(rule, "localSettings")},
		{shell, wire.Handover{Choice: wire.ChoiceDeny, Note: "Use pnpm."}, `{"behavior":"deny","message":"The user denied this. Use pnpm."}`},
		{shell, wire.Handover{Choice: "new"}, `{"behavior":"deny"`},
		{plan, wire.Handover{Choice: wire.ChoiceOnce}, `{"behavior":"allow","updatedInput":{"plan":"# Go"}}`},
		{questions, wire.Handover{Choice: wire.ChoiceSkip}, `{"behavior":"deny"`},
		{questions, wire.Handover{Choice: wire.ChoiceAnswer, Replies: [][]string{{"A", "B"}, {}}}, `{"behavior":"allow","updatedInput":{"answers":{"Which?":"A, B"},"questions":[{`},
	} {
		if got := string(callOf(c.members).output(&c.answer)); !strings.HasPrefix(got, `{"hookSpecificOutput":{"decision":`+c.want) {
			t.Errorf("%s gives %s", c.answer.Choice, got)
		}
	}
}

func TestOtherInputIsRefused(t *testing.T) {
	for _, input := range []string{"", "[]", `{"hook_event_name":"PreToolUse","tool_name":"Bash"}`, `{"hook_event_name":"PermissionRequest"}`} {
		if _, err := readCall(strings.NewReader(input)); err == nil {
			t.Errorf("%q is taken", input)
		}
	}
}

func TestTheTranscriptShowsAnAnswerInTheTerminal(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", t.TempDir())
	use := func(id, command string) string {
		return fmt.Sprintf(`{"message":{"content":[{"type":"tool_use","id":%q,"name":"Bash","input":{"description":"Run the tests","command":%q}}]}}`+"\n", id, command)
	}
	result := func(id string) string {
		return fmt.Sprintf(`{"message":{"content":[{"tool_use_id":%q,"type":"tool_result","content":"x"}]}}`+"\n", id)
	}
	c := callOf(shell)
	c.Transcript = filepath.Join(t.TempDir(), "s1.jsonl")
	transcript := must.Get(os.Create(c.Transcript))
	defer transcript.Close()
	must.Get(transcript.WriteString(`{"message":{"content":"hi"}}` + "\n" + use("earlier", "npm test") + result("earlier")))
	prompt, last := watchTerminal(c), result("this")
	for _, text := range []string{use("this", "npm test"), use("other", "ls") + result("other"), last[:30]} {
		if must.Get(transcript.WriteString(text)); prompt.answered() {
			t.Fatalf("answered after %s", text)
		}
	}
	if must.Get(transcript.WriteString(last[30:])); !prompt.answered() {
		t.Error("the result goes unnoticed")
	}
}

func TestTheSessionsStatusShowsAnAnswerInTheTerminal(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("CLAUDE_CONFIG_DIR", dir)
	must.Do(os.Mkdir(filepath.Join(dir, "sessions"), 0o700))
	set := func(file, text string) {
		must.Do(os.WriteFile(filepath.Join(dir, "sessions", file), []byte(text), 0o600))
	}
	set("1.json", `{"sessionId":"s1","status":"busy"}`)
	set("2.json", `{"sessionId":"s2","status":"waiting"}`)
	prompt := watchTerminal(callOf(shell))
	for _, text := range []string{`{"status":"busy"}`, `{"status":"waiting"}`, `{"sta`} {
		if set("1.json", text); prompt.answered() {
			t.Fatalf("answered at %s", text)
		}
	}
	if set("1.json", `{"status":"busy"}`); !prompt.answered() {
		t.Error("the end of the prompt goes unnoticed")
	}
}
