package claudecode

import (
	"bytes"
	"encoding/json"
	"strings"

	"assent/agent/hookfile"
	"assent/wire"
)

// replacement is the input of the tool Edit, and one element of MultiEdit's.
type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// describe sets what an approval is about. A call with an input of any other form than the one
// known here is shown as a tool, so that no argument is left out.
func (c *call) describe(ask *wire.Ask) {
	var write struct {
		Path    string `json:"file_path"`
		Content string `json:"content"`
	}
	var edit struct {
		Path string `json:"file_path"`
		replacement
		Edits []replacement `json:"edits"`
	}
	var plan struct {
		Text string `json:"plan"`
		File string `json:"planFilePath"`
	}
	ask.Tool = &wire.Tool{Name: c.Tool}
	switch {
	case c.Tool == toolShell:
		c.describeCommand(ask)
	case c.Tool == "Write" && c.inputIs(&write) && write.Path != "":
		ask.Subject, ask.Edits = wire.SubjectEdit, []wire.FileEdit{{Path: write.Path, Content: &write.Content}}
	case (c.Tool == "Edit" || c.Tool == "MultiEdit") && c.inputIs(&edit) && edit.Path != "":
		if c.Tool == "Edit" {
			edit.Edits = []replacement{edit.replacement}
		}
		ask.Subject, ask.Edits = wire.SubjectEdit, []wire.FileEdit{{Path: edit.Path}}
		for _, r := range edit.Edits {
			ask.Edits[0].Replacements = append(ask.Edits[0].Replacements, wire.Replacement(r))
		}
	case c.Tool == toolPlan && c.inputIs(&plan) && strings.TrimSpace(plan.Text) != "":
		ask.Subject, ask.Name, ask.Text = wire.SubjectText, "Plan", plan.Text
	default:
		ask.Subject, ask.Tool = wire.SubjectTool, hookfile.Tool(c.Tool, wire.Marshal(c.Input))
	}
}

// inputIs reads the tool's input into form, and reports whether form has a place for all of it.
func (c *call) inputIs(form any) bool {
	decoder := json.NewDecoder(bytes.NewReader(wire.Marshal(c.Input)))
	decoder.DisallowUnknownFields()
	return decoder.Decode(form) == nil
}

func (c *call) describeCommand(ask *wire.Ask) {
	ask.Text = field[string](c, "command")
	if field[bool](c, "dangerouslyDisableSandbox") {
		// Naming the backend keeps a grant made inside the sandbox from covering this.
		ask.Why, ask.Backend = "It would run outside Claude Code's sandbox. ", "local"
	}
	if description := field[string](c, "description"); description != "" {
		ask.Why += "Claude describes it as: " + description
	}
}
