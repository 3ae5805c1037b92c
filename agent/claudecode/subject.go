package claudecode

import (
	"encoding/json"
	"strings"

	"assent/agent/hookfile"
	"assent/source"
	"assent/wire"
)

// describe sets what an approval is about. An edit or a plan whose input has any other form than the one
// known here is shown as a tool, so that no argument is left out.
func (c *call) describe(ask *wire.Ask) {
	var path, text string
	var change wire.Replacement
	ask.Tool = &wire.Tool{Name: c.Tool}
	switch {
	case c.Tool == toolShell:
		source.SetCommand(ask, field[string](c, "command"), "", field[string](c, "description"))
		if field[bool](c, "dangerouslyDisableSandbox") {
			source.AddReason(ask, "It would run outside Claude Code's sandbox")
			// Naming the backend keeps a grant made inside the sandbox from covering this.
			ask.Backend = "local"
		}
	case c.Tool == "Write" && c.readInput(targets{"file_path": &path, "content": &text}) && path != "":
		ask.Subject, ask.Edits = wire.SubjectEdit, []wire.FileEdit{{Path: path, Content: &text}}
	case c.Tool == "Edit" && c.readInput(targets{"file_path": &path, "old_string": &change.Old, "new_string": &change.New, "replace_all": &change.All}) && path != "":
		ask.Subject, ask.Edits = wire.SubjectEdit, []wire.FileEdit{{Path: path, Replacements: []wire.Replacement{change}}}
	case c.Tool == toolPlan && c.readInput(targets{"plan": &text, "planFilePath": &path}) && strings.TrimSpace(text) != "":
		ask.Subject, ask.Name, ask.Text = wire.SubjectText, "Plan", text
	default:
		ask.Subject, ask.Tool = wire.SubjectTool, hookfile.Tool(c.Tool, wire.Marshal(c.Input))
	}
}

// targets has a pointer for each argument that a tool is known to take. A struct would not do, since Go also fills
// a field from a name that differs in case, which is another argument to Claude Code.
type targets map[string]any

// readInput reads each argument into its target, and reports whether all the arguments had one.
func (c *call) readInput(into targets) bool {
	for name, value := range c.Input {
		if into[name] == nil || json.Unmarshal(value, into[name]) != nil {
			return false
		}
	}
	return true
}
