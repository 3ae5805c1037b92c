// Package patch reads the forms in which agents state an edit: the hunks of a unified diff, and the input of the tool apply_patch.
package patch

import (
	"strings"

	"assent/wire"
)

// Read returns the edits in a patch that starts with "*** Begin Patch".
func Read(text string) (edits []wire.FileEdit) {
	var bodies []*strings.Builder
	updating := false
	for line := range strings.Lines(text) {
		heading := line
		if !updating {
			// Only among hunks does a leading space make a line part of the file.
			heading = strings.TrimSpace(line)
		}
		action, path, _ := strings.Cut(heading, ":")
		path = strings.TrimSpace(path)
		switch {
		case action == "*** Add File" || action == "*** Delete File" || action == "*** Update File":
			updating = action == "*** Update File"
			edits = append(edits, wire.FileEdit{Path: path, Delete: action == "*** Delete File", Overwrite: action == "*** Add File"})
			bodies = append(bodies, new(strings.Builder))
		case len(edits) == 0:
		case action == "*** Move to" && updating && bodies[len(bodies)-1].Len() == 0 && edits[len(edits)-1].MoveTo == "":
			// A move counts only on the line after "Update File", so it cannot make a deletion look like a move.
			edits[len(edits)-1].MoveTo = path
		default:
			bodies[len(bodies)-1].WriteString(line)
		}
	}
	for i := range edits {
		if edits[i].Overwrite {
			edits[i].Content = new(side(bodies[i].String(), "+"))
		} else {
			edits[i].Replacements = Hunks(bodies[i].String())
		}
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
