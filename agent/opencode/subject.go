package opencode

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"assent/wire"
)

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
	case tool == "bash" && strings.TrimSpace(text("command")) != "":
		// The model sees a marked command in its history, and may copy the mark.
		ask.Text = strings.TrimPrefix(text("command"), mark)
		if dir := text("workdir"); filepath.IsAbs(dir) {
			ask.Dir = dir
		} else {
			ask.Dir = filepath.Join(ask.Dir, dir)
		}
		if description := text("description"); description != "" {
			ask.Why = "OpenCode describes it as: " + description
		}
		return
	case tool == "write" && path != "":
		ask.Edits = []wire.FileEdit{{Path: path, Content: new(text("content"))}}
	case tool == "edit" && path != "" && text("oldString") == "":
		ask.Edits = []wire.FileEdit{{Path: path, Content: new(text("newString"))}}
	case tool == "edit" && path != "":
		ask.Edits = []wire.FileEdit{{Path: path, Replacements: []wire.Replacement{{Old: text("oldString"), New: text("newString"), All: input["replaceAll"] == true}}}}
	case tool == "apply_patch":
		ask.Edits = readPatch(text("patchText"))
	}
	ask.Subject = wire.SubjectEdit
	if ask.Edits == nil {
		ask.Subject, ask.Tool.Input = wire.SubjectTool, args
	}
}

// stepOf says in a line what a call does.
func stepOf(ask *wire.Ask) string {
	switch {
	case ask.Subject.IsCommand():
		return wire.Shorten(ask.Text, wire.MaxContext)
	case ask.Edits != nil:
		return ask.Edits[0].String()
	}
	return ask.Tool.Name
}

// readPatch returns the files of a patch in the format that starts with "*** Begin Patch".
func readPatch(patch string) (edits []wire.FileEdit) {
	// A move counts only on the line after "Update File".
	movable := false
	for _, section := range strings.Split("\n"+patch, "\n*** ")[1:] {
		heading, body, hasBody := strings.Cut(section, "\n")
		action, path, _ := strings.Cut(heading, ":")
		path = strings.TrimSpace(path)
		switch {
		case action == "Add File":
			edits = append(edits, wire.FileEdit{Path: path, Content: new(side(body, "+"))})
		case action == "Delete File":
			edits = append(edits, wire.FileEdit{Path: path, Delete: true})
		case action == "Update File":
			edits = append(edits, wire.FileEdit{Path: path, Replacements: readHunks(body)})
		case action == "Move to" && movable:
			edits[len(edits)-1].MoveTo, edits[len(edits)-1].Replacements = path, readHunks(body)
		}
		movable = action == "Update File" && !hasBody
	}
	return edits
}

func readHunks(body string) (replacements []wire.Replacement) {
	for hunk := range strings.SplitSeq("\n"+body, "\n@@") {
		_, lines, _ := strings.Cut(hunk, "\n")
		if replacement := (wire.Replacement{Old: side(lines, " -"), New: side(lines, " +")}); replacement.Old != replacement.New {
			replacements = append(replacements, replacement)
		}
	}
	return replacements
}

// side returns the lines that start with one of some signs, without them.
func side(lines, signs string) string {
	var text strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		if line != "" && strings.Contains(signs, line[:1]) {
			text.WriteString(line[1:] + "\n")
		}
	}
	return text.String()
}
