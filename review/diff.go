package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/wire"
)

const (
	// maxEdited bounds a file that is compared, and maxDiff the diffs of all files together.
	maxEdited = 1 << 20
	maxDiff   = wire.MaxText / 2
)

// Diff turns an edit as its source states it into what a card shows: ask.Text becomes a unified
// diff against the files on disk, and each edit is described in place of its content.
func Diff(ctx context.Context, ask *wire.Ask) {
	current := readEdited(ctx, ask)
	var text strings.Builder
	edits := make([]wire.FileEdit, len(ask.Edits))
	for i, edit := range ask.Edits {
		before := current[edit.Path]
		hunks, note, after := compare(edit, before)
		// A later edit of the same file starts from this edit's result, and a move leaves nothing at the old path.
		current[edit.Path] = files.Content{Missing: true}
		current[cmp.Or(edit.MoveTo, edit.Path)] = after
		shown := describeDiff(hunks)
		shown.New, shown.Note = before.Missing && !edit.Delete && edit.Overwrite, note
		if text.Len()+len(hunks) > maxDiff {
			hunks, shown.Lines, shown.Note = "", 0, "The changes are too long to show."
		}
		from, to := wire.Line(edit.Path), wire.Line(cmp.Or(edit.MoveTo, edit.Path))
		if shown.New {
			from = "/dev/null"
		} else if edit.Delete {
			to = "/dev/null"
		}
		fmt.Fprintf(&text, "--- %s\n+++ %s\n%s", from, to, hunks)
		edit.Content, edit.Replacements, edit.Shown = nil, nil, shown
		edits[i] = edit
	}
	ask.Text, ask.Edits = text.String(), edits
}

// readEdited returns what each file holds now, by its path in the edit.
func readEdited(ctx context.Context, ask *wire.Ask) map[string]files.Content {
	cmd := ask.Command()
	return fromDisk(ctx, func(ctx context.Context) map[string]files.Content {
		view, contents := files.New(ctx, cmd, &finding.Report{}), map[string]files.Content{}
		for _, edit := range cmd.Edits {
			contents[edit.Path] = view.Content(view.ToolPath(edit.Path), maxEdited)
		}
		return contents
	})
}

// compare returns the hunks of one edit, a note on what they leave out, and the file afterwards.
func compare(edit wire.FileEdit, before files.Content) (hunks, note string, after files.Content) {
	unknown := files.Content{Withheld: cmp.Or(before.Withheld, "could not be followed through the earlier changes")}
	if before.Withheld != "" {
		note = "The file " + before.Withheld + ", so what it holds now is not shown."
	}
	switch {
	case edit.Delete:
		return unified(before.Text, ""), note, files.Content{Missing: true}
	case edit.Overwrite && edit.Content == nil:
		return "", "The new content is too large to show.", unknown
	case edit.Content != nil && (edit.Overwrite || before.Withheld == ""):
		if why := unfit(*edit.Content); why != "" {
			return "", "The new content " + why + ".", unknown
		}
		return unified(before.Text, *edit.Content), note, files.Content{Text: *edit.Content}
	case len(edit.Replacements) == 0 && edit.MoveTo != "":
		return "", "", before
	case len(edit.Replacements) == 0:
		return "", "The agent did not say what changes.", unknown
	case before.Withheld != "":
		return excerpts(edit.Replacements), note + everyOccurrence(edit.Replacements), unknown
	}
	text, exact := replace(before.Text, edit.Replacements)
	if !exact {
		const unplaced = "The text to replace does not stand at one exact place in the file. The agent may fail, or change the lines that are most like it."
		return excerpts(edit.Replacements), unplaced + everyOccurrence(edit.Replacements), unknown
	}
	return unified(before.Text, text), "", files.Content{Text: text}
}

func unfit(content string) string {
	if len(content) > maxEdited {
		return files.TooLarge(int64(len(content)))
	}
	return files.Binary(content)
}

// replace applies replacements, and reports whether each had one certain result.
func replace(text string, replacements []wire.Replacement) (string, bool) {
	for _, r := range replacements {
		// Agents write LF also for a file that has CRLF, and keep the file's own line ends.
		if !strings.Contains(r.Old, "\r") && strings.Count(text, "\r\n")*2 > strings.Count(text, "\n") {
			toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
			r.Old, r.New = toCRLF.Replace(r.Old), toCRLF.Replace(r.New)
		}
		found := strings.Count(text, r.Old)
		if found == 0 || found > 1 && (!r.All || r.Old == "") || len(text)+found*len(r.New) > 2*maxEdited {
			return "", false
		}
		text = strings.ReplaceAll(text, r.Old, r.New)
	}
	return text, true
}

// unified returns the hunks that lead from before to after, without the two lines that name the file.
func unified(before, after string) string {
	// This diff takes n log n time however much has changed, where others give up and replace the whole file.
	text := string(diff.Diff("", []byte(before), "", []byte(after)))
	return text[max(strings.Index(text, "@@"), 0):]
}

// excerpts shows replacements whose place in the file is not known, each as a hunk without line numbers.
func excerpts(replacements []wire.Replacement) string {
	var hunks strings.Builder
	for _, r := range replacements {
		hunks.WriteString("@@\n")
		for _, side := range [][2]string{{"-", r.Old}, {"+", r.New}} {
			for line := range strings.Lines(side[1]) {
				hunks.WriteString(side[0] + strings.TrimSuffix(line, "\n") + "\n")
			}
		}
	}
	return hunks.String()
}

func everyOccurrence(replacements []wire.Replacement) string {
	for _, r := range replacements {
		if r.All {
			return " Every occurrence of the text is replaced."
		}
	}
	return ""
}

func describeDiff(hunks string) *wire.FileDiff {
	shown := &wire.FileDiff{}
	for line := range strings.Lines(hunks) {
		shown.Lines++
		switch line[0] {
		case '+':
			shown.Added++
		case '-':
			shown.Removed++
		}
	}
	return shown
}
