package claudecode

import (
	"fmt"
	"strings"
	"testing"

	"assent/internal/must"
	"assent/review"
	record "assent/session"
	"assent/wire"
)

const (
	shell = `"tool_name":"Bash","tool_input":{"command":"npm test","description":"Run the tests"},"permission_suggestions":[
		{"type":"setMode","mode":"acceptEdits","destination":"session"},
		{"type":"addRules","rules":[{"toolName":"Bash","ruleContent":"npm test *"}],"behavior":"allow","destination":"localSettings"}]`
	questions = `"tool_name":"AskUserQuestion","tool_input":{"questions":[{"question":"Which?","multiSelect":true,"options":[{"label":"A","description":"first"},{"label":"B"}]},{"question":"Why?"}]}`
	edit      = `"tool_name":"Write","tool_input":{"content":"","file_path":"a"},"permission_suggestions":[{"type":"setMode","mode":"acceptEdits","destination":"session"}`
	plan      = `"tool_name":"ExitPlanMode","tool_input":{"plan":"# Go"}`
)

func callOf(members string) *call {
	return must.Get(readCall(strings.NewReader(`{"hook_event_name":"PermissionRequest","session_id":"s1","cwd":"/srv/shop",` + members + `}`)))
}

func TestACardShowsTheWholeCall(t *testing.T) {
	for members, want := range map[string]string{
		shell: `approval npm test [once session always deny] [Bash(npm test *)] []`,
		`"tool_name":"Edit","tool_input":{"new_string":"b","old_string":"a","file_path":"/srv/a.go"}`: "approval Change /srv/a.go [once deny] [] []",
		`"tool_name":"Write","tool_input":{"content":"","file_path":"/srv/a.go"}`:                     "approval Write /srv/a.go [once deny] [] []",
		`"tool_name":"Write","tool_input":{"content":"a\nb","file_path":"a","mode":511}`:              "approval Write\ncontent = a\n    b\nfile_path = a\nmode := 511 [once deny] [] []",
		`"tool_name":"Edit","tool_input":{"file_path":"a","new_string":"b","new_ſtring":"c"}`:         "approval Edit\nfile_path = a\nnew_string = b\n\"new_ſtring\" = c [once deny] [] []",
		`"tool_name":"mcp__db__drop","tool_input":null`:                                               "approval db: drop [once deny] [] []",
		edit + "]": "approval Write a [once session deny] [file edits and file commands such as rm and cp in this project (accept edits mode)] []",
		edit + `,{"type":"addDirectories","destination":"session"}]`: "approval Write a [once deny] [] []",
		plan:      "approval # Go [once deny] [] []",
		questions: "question Which?\nA: first [answer skip] [] [{Which?\nA: first [A B] true false} {Why? [] false false}]",
	} {
		ask := callOf(members).ask()
		must.Do(ask.Tidy())
		if got := fmt.Sprintf("%s %s %v %v %v", ask.Kind, ask.Text, ask.Choices, ask.Covers, ask.Questions); got != want || ask.Dir != "/srv/shop" {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestOnlyWhatAToolActsOnIsRecorded(t *testing.T) {
	for input, want := range map[string]string{
		`{"body":"quince","to":"ada"}`:            "a: b …",
		`{"content":"quince","path":"/srv/a"}`:    "a: b\npath = /srv/a …",
		`{"path":{"body":"quince"},"url":"u"}`:    "a: b\nurl = u …",
		`{"command":"make all"}`:                  "a: b\ncommand = make all",
		`{"command":"mysql -uroot -p'quince77'"}`: "a: b\ncommand = " + review.Mask("mysql -uroot -p'quince77'"),
	} {
		ask := callOf(`"tool_name":"mcp__a__b","tool_input":` + input).ask()
		must.Do(ask.Tidy())
		if got := record.Summarise(wire.EventRequest, &ask, nil).Text; got != want || strings.Contains(got, "quince") {
			t.Errorf("%s is recorded as %s", input, got)
		}
	}
}

func TestDifferentCallsLookDifferent(t *testing.T) {
	seen := map[string]string{}
	for _, input := range []string{`"n":1`, `"n":"1"`, `"n:":"1"`, `"n":null`, `"n":"null"`, `"n":""`, `"n":["a"]`, `"n":"[\"a\"]"`} {
		ask := callOf(`"tool_name":"T","tool_input":{` + input + `}`).ask()
		must.Do(ask.Tidy())
		text := ask.Text
		if other, ok := seen[text]; ok {
			t.Errorf("%s and %s both show as %s", input, other, text)
		}
		seen[text] = input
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
		if got := string(callOf(c.members).decide(&c.answer).output()); !strings.HasPrefix(got, `{"hookSpecificOutput":{"decision":`+c.want) {
			t.Errorf("%s gives %s", c.answer.Choice, got)
		}
	}
}

func TestOtherInputIsRefused(t *testing.T) {
	for _, input := range []string{"", "[]", `{"hook_event_name":"Sneeze","tool_name":"Bash"}`, `{"hook_event_name":"PermissionRequest"}`} {
		if _, err := readCall(strings.NewReader(input)); err == nil {
			t.Errorf("%q is taken", input)
		}
	}
}
