package session

import (
	"testing"
	"time"

	"assent/wire"
)

func TestWhichPromptsAreApprovedWithNobodyAsked(t *testing.T) {
	dir := project(t)
	harmless := wire.Rules{ApproveHarmless: []string{"hermes/rev"}}
	settings := wire.Ask{Subject: wire.SubjectEdit, Tool: &wire.Tool{Name: "Write"}, Edits: []wire.FileEdit{{Path: ".claude/settings.json", Overwrite: true}}}
	notes := wire.Ask{Subject: wire.SubjectEdit, Tool: &wire.Tool{Name: "Write"}, Edits: []wire.FileEdit{{Path: "notes.txt", Overwrite: true}}}
	for name, c := range map[string]struct {
		ask   wire.Ask
		rules wire.Rules
		want  wire.Verdict
	}{
		"a harmless command":       {wire.Ask{Text: "echo hello"}, harmless, allowed},
		"the same by default":      {wire.Ask{Text: "echo hello"}, wire.Rules{}, asks},
		"the same of another bot":  {wire.Ask{Text: "echo hello"}, wire.Rules{ApproveHarmless: []string{"codex/default"}}, asks},
		"the same under a rule":    {wire.Ask{Text: "echo hello"}, wire.Rules{ApproveHarmless: harmless.ApproveHarmless, List: []wire.Rule{ruleOf("ask echo *")}}, asks},
		"an unknown command":       {wire.Ask{Text: "frobnicate"}, harmless, asks},
		"an edit":                  {notes, harmless, asks},
		"an edit that is allowed":  {notes, wire.Rules{List: []wire.Rule{ruleOf("allow tool Write")}}, allowed},
		"an edit of the approvals": {settings, wire.Rules{List: []wire.Rule{ruleOf("allow tool Write")}}, asks},
	} {
		c.ask.Dir = dir
		request := reviewed(c.ask)
		if got := Decide(Call{Ask: &request.Ask, Review: request.Review, Stage: Prompting}, &Policy{Rules: c.rules}, time.Now()); got.Verdict != c.want {
			t.Errorf("%s: %s, want %s", name, got.Verdict, c.want)
		}
	}
}
