package opencode

import (
	"encoding/json"
	"strings"

	"assent/agent/patch"
	"assent/source"
	"assent/wire"
)

// toolShell names both the tool that runs commands and its permission.
const toolShell = "bash"

// describe sets what a tool call is about. A call of any other form than those known here is shown as a tool.
func describe(ask *wire.Ask, tool string, args json.RawMessage) {
	// A struct would also take "Command" for "command", which OpenCode does not.
	var input map[string]any
	_ = json.Unmarshal(args, &input)
	text := func(name string) string {
		value, _ := input[name].(string)
		return value
	}
	ask.Tool = &wire.Tool{Name: tool}
	switch path := text("filePath"); {
	case tool == toolShell && strings.TrimSpace(text("command")) != "":
		// The model sees a marked command in its history, and may copy the mark.
		source.SetCommand(ask, strings.TrimPrefix(text("command"), mark), text("workdir"), text("description"))
		return
	case tool == "write" && path != "":
		ask.Edits = []wire.FileEdit{{Path: path, Content: new(text("content"))}}
	case tool == "edit" && path != "" && text("oldString") == "":
		ask.Edits = []wire.FileEdit{{Path: path, Content: new(text("newString"))}}
	case tool == "edit" && path != "":
		ask.Edits = []wire.FileEdit{{Path: path, Replacements: []wire.Replacement{{Old: text("oldString"), New: text("newString"), All: input["replaceAll"] == true}}}}
	case tool == "apply_patch":
		ask.Edits = patch.Read(text("patchText"), patch.OpenCode)
	}
	ask.Subject = wire.SubjectEdit
	if ask.Edits == nil {
		ask.Subject, ask.Tool.Input = wire.SubjectTool, args
	}
}
