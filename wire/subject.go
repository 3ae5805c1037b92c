package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Subject is what an approval is about. An approval that names none is about a command.
// Each subject has a plain rendering, which is the request's Text.
type Subject string

// The subjects.
const (
	// SubjectCommand is a shell command, or a script in a here-document.
	SubjectCommand Subject = "command"
	// SubjectEdit changes the files in Edits. On a card its Text is a unified diff.
	SubjectEdit Subject = "edit"
	// SubjectTool is a call of Tool. Its Text has a line for the tool and one for each argument.
	SubjectTool Subject = "tool"
	// SubjectText is prose that nothing runs, such as a plan or a memory. The request's Name says which.
	SubjectText Subject = "text"
)

// IsCommand reports whether s is a command, whether or not it says so.
func (s Subject) IsCommand() bool { return s == "" || s == SubjectCommand }

// Tool is one call of an agent's tool.
type Tool struct {
	// Server is the MCP server that provides the tool, if one does.
	Server string `json:"server,omitempty"`
	Name   string `json:"name"`
	// Input is the call's arguments as a JSON object. Tidy turns it into Arguments.
	Input     json.RawMessage `json:"input,omitempty"`
	Arguments []Argument      `json:"arguments,omitempty"`
}

// Argument is one argument of a tool. Its value stays text, since a browser would round a large number.
type Argument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// JSON says that Value is a number, a list or any other JSON value but a string.
	JSON bool `json:"json,omitempty"`
}

// Title names the tool in one line, such as "github: create_issue".
func (t *Tool) Title() string {
	if t.Server == "" {
		return Line(t.Name)
	}
	return Line(t.Server + ": " + t.Name)
}

// String writes the argument as `name = text`, or `name := JSON`. Further lines of a value are indented,
// and an odd name is quoted, so that two different calls never read alike.
func (a Argument) String() string {
	name, sign := a.Name, " = "
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"=:`, r) }) {
		name = strconv.Quote(name)
	}
	if a.JSON {
		sign = " := "
	}
	return name + sign + strings.ReplaceAll(a.Value, "\n", "\n    ")
}

// FileEdit is a change to one file. A source states it, and the host works out the diff.
type FileEdit struct {
	// Path is absolute, or relative to the request's directory.
	Path string `json:"path"`
	// Content is the whole new content of the file. If Replacements is also set, Content is the result of applying them.
	Content *string `json:"content,omitempty"`
	// Replacements change parts of the file, in order.
	Replacements []Replacement `json:"replacements,omitempty"`
	// Overwrite says that the file's whole content is replaced. Content without Replacements implies it. A source sets it
	// alone when the content is too large to send, or when it wants only a verdict.
	Overwrite bool `json:"overwrite,omitempty"`
	Delete    bool `json:"delete,omitempty"`
	// MoveTo is the file's new path.
	MoveTo string `json:"move_to,omitempty"`

	// Shown is set on a card, in place of Content and Replacements.
	Shown *FileDiff `json:"shown,omitempty"`
}

// Replacement puts New in place of the text Old, which occurs once unless All is set.
type Replacement struct {
	Old string `json:"old"`
	New string `json:"new"`
	All bool   `json:"all,omitempty"`
}

// FileDiff describes one file's part of the unified diff in a card's Text.
type FileDiff struct {
	// Lines is how many lines of the Text belong to this file, after the two that name it.
	Lines   int `json:"lines"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// New says that the file does not exist yet.
	New bool `json:"new,omitempty"`
	// Note says what the diff leaves out, and why.
	Note string `json:"note,omitempty"`
}

// String describes the edit in a few words, such as "Change main.go (+3 -1)".
func (e FileEdit) String() string {
	verb, counts := "Change", ""
	if e.Shown != nil && e.Shown.Added+e.Shown.Removed > 0 {
		counts = fmt.Sprintf(" (+%d -%d)", e.Shown.Added, e.Shown.Removed)
	}
	switch {
	case e.MoveTo != "":
		return Line("Move " + e.Path + " to " + e.MoveTo + counts)
	case e.Delete:
		verb = "Delete"
	case e.Shown != nil && e.Shown.New:
		verb = "Create"
	case e.Overwrite:
		verb = "Write"
	}
	return Line(verb + " " + e.Path + counts)
}

// tidySubject checks an approval's subject, and writes the plain rendering of a tool or an edit.
func (a *Ask) tidySubject() error {
	a.Subject = Subject(strings.ToLower(strings.TrimSpace(string(a.Subject))))
	if a.Tool != nil && a.Subject != SubjectTool {
		a.Tool = &Tool{Server: Shorten(a.Tool.Server, MaxName), Name: Shorten(a.Tool.Name, MaxName)}
	}
	switch a.Subject {
	case "", SubjectCommand:
		a.Subject, a.Edits = "", nil
	case SubjectText:
		a.Name, a.Edits = cmp.Or(a.Name, "Text"), nil
	case SubjectTool:
		a.Edits = nil
		return a.tidyTool()
	case SubjectEdit:
		return a.tidyEdits()
	default:
		return Errorf(CodeMalformed, "%q is no subject: use command, edit, tool or text", Shorten(string(a.Subject), MaxName))
	}
	return nil
}

func (a *Ask) tidyTool() error {
	tool := a.Tool
	if tool == nil || strings.TrimSpace(tool.Name) == "" {
		return Errorf(CodeMalformed, "an approval of a tool needs the tool's name")
	}
	if len(tool.Name) > MaxContext || len(tool.Server) > MaxContext {
		return Errorf(CodeTooLarge, "the name of a tool or its server is over the limit of %d bytes", MaxContext)
	}
	if len(tool.Input) > 0 {
		arguments, err := readArguments(tool.Input)
		if err != nil {
			return err
		}
		tool.Input, tool.Arguments = nil, arguments
	}
	lines := []string{tool.Title()}
	for _, argument := range tool.Arguments {
		lines = append(lines, argument.String())
	}
	a.Text = strings.Join(lines, "\n")
	return nil
}

// readArguments lists the members of a JSON object in their order. A name that occurs twice is listed twice.
func readArguments(input json.RawMessage) (arguments []Argument, err error) {
	decoder := json.NewDecoder(bytes.NewReader(input))
	if start, err := decoder.Token(); err != nil || start != nil && start != json.Delim('{') {
		return nil, Errorf(CodeMalformed, "a tool's input must be a JSON object")
	}
	for decoder.More() {
		var value json.RawMessage
		name, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return nil, Errorf(CodeMalformed, "a tool's input is not valid JSON")
		}
		argument := Argument{Name: fmt.Sprint(name), JSON: value[0] != '"'}
		if argument.JSON {
			argument.Value = readableJSON(value)
		} else if err := json.Unmarshal(value, &argument.Value); err != nil {
			return nil, Errorf(CodeMalformed, "a tool's input is not valid JSON")
		}
		arguments = append(arguments, argument)
	}
	return arguments, nil
}

// readableJSON puts a short value on one line, and indents a longer one. A value with very many lists
// or objects stays on one line, because indenting a deep one multiplies its size.
func readableJSON(value json.RawMessage) string {
	const shortValue, mostContainers = 40, 500
	var compact, indented bytes.Buffer
	_ = json.Compact(&compact, value) // The decoder has checked it.
	if compact.Len() <= shortValue || compact.Len() > MaxValue || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) > mostContainers {
		return compact.String()
	}
	_ = json.Indent(&indented, compact.Bytes(), "", "  ")
	return indented.String()
}

// tidyEdits checks the edits. Their Text is only a list until the host has made the diff.
func (a *Ask) tidyEdits() error {
	if len(a.Edits) == 0 {
		return Errorf(CodeMalformed, "an approval of an edit needs the files that it changes")
	}
	if len(a.Edits) > MaxEdits {
		return Errorf(CodeTooMany, "%d files are over the limit of %d for one edit", len(a.Edits), MaxEdits)
	}
	lines := make([]string, len(a.Edits))
	for i := range a.Edits {
		edit := &a.Edits[i]
		if edit.Path == "" || len(edit.Path) > MaxContext || len(edit.MoveTo) > MaxContext {
			return Errorf(CodeMalformed, "file %d of the edit needs a path of 1 to %d bytes", i+1, MaxContext)
		}
		edit.Shown, edit.Overwrite = nil, edit.Overwrite || edit.Content != nil && len(edit.Replacements) == 0
		lines[i] = edit.String()
	}
	a.Text = strings.Join(lines, "\n")
	return nil
}
