package session

import (
	"slices"
	"strings"

	"assent/review"
	"assent/wire"
)

const (
	// maxRecorded bounds the text of one entry of the record.
	maxRecorded = 4 << 10
	// recordedProse is how much of a plan or a memory is kept.
	recordedProse = 200
)

// toolTargets are the arguments that say what a tool acts on. Any other can hold secrets that no mask knows.
var toolTargets = []string{"file_path", "notebook_path", "path", "destination", "url", "pattern", "glob", "command"}

// Summarise returns what the record and a banner may say of ask: its subject, masked and bounded.
func Summarise(event wire.Event, ask *wire.Ask, judged *wire.Review) wire.Entry {
	text, partial := summary(ask)
	entry := wire.Entry{
		Event: event, Kind: ask.Kind, Subject: ask.Subject, Asker: ask.Asker, Dir: wire.Shorten(ask.Dir, maxRecorded),
		Text: strings.Clone(wire.Shorten(text, maxRecorded)), Shortened: partial || len(text) > maxRecorded,
	}
	if ask.Tool != nil {
		entry.Tool = &wire.Tool{Server: wire.Shorten(ask.Tool.Server, wire.MaxName), Name: wire.Shorten(ask.Tool.Name, wire.MaxName)}
	}
	entry.Paths = recordedPaths(ask)
	if judged != nil {
		entry.Risk = judged.Risk
	}
	return entry
}

// maskProse masks a text that is not a command. review.Mask alone would leave a named credential in view wherever
// a shell would take it for a program, as at the start of a line.
func maskProse(text string, credentials ...string) string {
	longestFirst := func(a, b string) int { return len(b) - len(a) }
	for _, credential := range slices.SortedFunc(slices.Values(credentials), longestFirst) {
		if credential != "" {
			text = strings.ReplaceAll(text, credential, "***")
		}
	}
	return review.Mask(text)
}

// recordedPaths returns the first files of an edit or a tool, by which a new rule is tried on the entry.
func recordedPaths(ask *wire.Ask) (paths []string) {
	const most = 8
	keep := func(path string) {
		if path != "" && len(paths) < most && len(path) <= wire.MaxPattern {
			paths = append(paths, maskProse(path, ask.Credentials...))
		}
	}
	for _, edit := range ask.Edits {
		keep(edit.Path)
		keep(edit.MoveTo)
	}
	if ask.Subject == wire.SubjectTool {
		for _, argument := range ask.Tool.Arguments {
			if !argument.JSON && strings.HasSuffix(argument.Name, "path") && slices.Contains(toolTargets, argument.Name) {
				keep(argument.Value)
			}
		}
	}
	return paths
}

// summary returns the masked words for a request, and whether they leave out a part of what its card shows.
func summary(ask *wire.Ask) (text string, partial bool) {
	switch {
	case ask.Kind == wire.KindSecret:
		return ask.Name, false
	case ask.Kind == wire.KindMCP:
		return strings.TrimSpace(ask.Action + " " + ask.Name), false
	case ask.Subject == wire.SubjectEdit:
		return editSummary(ask), true
	case ask.Subject == wire.SubjectTool:
		return toolSummary(ask.Tool, ask.Credentials)
	case ask.Subject == wire.SubjectText:
		prose := maskProse(strings.TrimSpace(ask.Text), ask.Credentials...)
		return ask.Name + ": " + wire.Shorten(prose, recordedProse), len(prose) > recordedProse
	case ask.Keep > 0 && ask.Keep < len(ask.Text):
		return review.Mask(strings.ToValidUTF8(ask.Text[:ask.Keep], "")+" …", ask.Credentials...), true
	case ask.Kind == wire.KindQuestion:
		return maskProse(ask.Text, ask.Credentials...), false
	}
	return review.Mask(ask.Text, ask.Credentials...), false
}

// editSummary names the files, as seen from the request's directory, and none of their content.
func editSummary(ask *wire.Ask) string {
	lines := make([]string, len(ask.Edits))
	for i, edit := range ask.Edits {
		if ask.Dir != "" {
			edit.Path, edit.MoveTo = strings.TrimPrefix(edit.Path, ask.Dir+"/"), strings.TrimPrefix(edit.MoveTo, ask.Dir+"/")
		}
		lines[i] = edit.String()
	}
	return maskProse(strings.Join(lines, ", "), ask.Credentials...)
}

func toolSummary(tool *wire.Tool, credentials []string) (text string, partial bool) {
	lines := []string{tool.Title()}
	for _, argument := range tool.Arguments {
		if argument.JSON || !slices.Contains(toolTargets, argument.Name) {
			partial = true
			continue
		}
		mask := maskProse
		if argument.Name == "command" {
			mask = review.Mask
		}
		argument.Value = mask(argument.Value, credentials...)
		lines = append(lines, argument.String())
	}
	if partial {
		lines[len(lines)-1] += " …"
	}
	return strings.Join(lines, "\n"), partial
}
