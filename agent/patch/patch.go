// Package patch reads the forms in which agents state an edit: the hunks of a unified diff, and the input of the tool apply_patch.
package patch

import (
	"strings"
	"unicode"

	"assent/wire"
)

// Dialect is the agent that applies a patch. Codex and OpenCode read unusual patches differently, and a card must show what the agent will do.
type Dialect int

// The dialects.
const (
	// Codex takes an indented heading as a heading, except among hunks. It refuses a patch with any line that it does not know.
	Codex Dialect = iota
	// OpenCode skips indented headings and other lines that it does not know. Any line that starts with "***" ends a file's part.
	OpenCode
)

// heading splits a line such as "*** Add File: a.txt" into its action and its path.
func (d Dialect) heading(line string, amongHunks bool) (action, path string) {
	if d == OpenCode {
		action, path, _ = strings.Cut(line, ":")
		// These are the characters that JavaScript trims.
		return action, strings.TrimFunc(path, func(r rune) bool { return r == '\ufeff' || unicode.IsSpace(r) && r != '\u0085' })
	}
	if !amongHunks {
		line = strings.TrimSpace(line)
	}
	action, path, _ = strings.Cut(strings.TrimRightFunc(line, unicode.IsSpace), ": ")
	return action, path
}

// file is the part of a patch that is about one file.
type file struct {
	wire.FileEdit
	body strings.Builder
	// ended says that the agent reads no further lines for this file.
	ended bool
}

func (f *file) hasHunks() bool { return f != nil && !f.Delete && !f.Overwrite }

// Read returns the edits in a patch that starts with "*** Begin Patch".
func Read(text string, dialect Dialect) (edits []wire.FileEdit) {
	var files []*file
	var last *file
	for line := range strings.Lines(text) {
		switch action, path := dialect.heading(line, last.hasHunks()); {
		case action == "*** Add File" || action == "*** Delete File" || action == "*** Update File":
			last = &file{FileEdit: wire.FileEdit{Path: path, Delete: action == "*** Delete File", Overwrite: action == "*** Add File"}}
			files = append(files, last)
		case last == nil || last.ended:
		case action == "*** Move to" && last.hasHunks() && last.body.Len() == 0 && last.MoveTo == "":
			// A move counts only before the first hunk of "Update File", so it cannot make a deletion look like a move.
			last.MoveTo = path
		case strings.HasPrefix(line, "***"):
			last.ended = dialect == OpenCode
		case dialect == Codex && line == "\n":
			// Codex takes an empty line for an unchanged empty line of the file.
			last.body.WriteString(" \n")
		default:
			last.body.WriteString(line)
		}
	}
	for _, f := range files {
		if f.Overwrite {
			f.Content = new(side(f.body.String(), "+"))
		} else {
			f.Replacements = Hunks(f.body.String())
		}
		edits = append(edits, f.FileEdit)
	}
	return edits
}

// Hunks returns one replacement for each hunk of a diff that has no file names.
func Hunks(diff string) (replacements []wire.Replacement) {
	for hunk := range strings.SplitSeq("\n"+diff, "\n@@") {
		_, lines, _ := strings.Cut(hunk, "\n")
		if replacement := (wire.Replacement{Old: side(lines, " -"), New: side(lines, " +")}); replacement.Old != replacement.New {
			replacements = append(replacements, replacement)
		}
	}
	return replacements
}

// side returns the lines whose first character is one of signs, without that character.
func side(lines, signs string) string {
	var text strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		if line != "" && strings.Contains(signs, line[:1]) {
			text.WriteString(line[1:] + "\n")
		}
	}
	return text.String()
}
