package files

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"assent/review/internal/word"
)

// Content is what a file holds, as far as a card may show it.
type Content struct {
	// Name is the file as a sentence names it, and Path where it is on this computer.
	Name, Path string
	Text       string
	// Missing says that there is no such file.
	Missing bool
	// Outdated says that an earlier step of the command writes the file.
	Outdated bool
	// Withheld says why Text is empty although the file may exist. It completes "The file …".
	Withheld string
}

// Content reads a text file of at most limit bytes. It never reads a file whose name says that it holds credentials.
func (v View) Content(w word.Word, limit int64) Content {
	t := v.locate(w.Text, true)
	content := Content{Name: v.show(t), Path: t.name, Outdated: v.rewritten[t.real]}
	switch {
	case v.Remote:
		content.Withheld = "is not on this computer"
	case t.is(v.isSecret):
		content.Withheld = "may hold credentials"
	case w.Kind != word.Literal || t.real == "" || throughProcess(t.real) || v.Lost && !strings.HasPrefix(w.Text, "/"):
		content.Withheld = "could not be read"
	case t.info == nil:
		content.Missing = true
	case !t.info.Mode().IsRegular():
		content.Withheld = "is not a plain file"
	case t.info.Size() > limit:
		content.Withheld = TooLarge(t.info.Size())
	default:
		text, known := v.Disk.Head(t.real, limit)
		content.Withheld = Binary(text)
		if !known {
			content.Withheld = "could not be read"
		} else if content.Withheld == "" {
			content.Text = text
		}
	}
	return content
}

// TooLarge completes "The file …" for one of this size.
func TooLarge(size int64) string { return fmt.Sprintf("is too large to show, at %d KiB", size>>10) }

// Binary completes "The file …" if its content is not text, and is empty otherwise.
func Binary(content string) string {
	if utf8.ValidString(content) && !strings.Contains(content, "\x00") {
		return ""
	}
	return fmt.Sprintf("is binary, with %d bytes", len(content))
}

// IsVendored reports whether w names a file among others' code, such as a program in node_modules.
func (v View) IsVendored(w word.Word) bool {
	return slices.ContainsFunc(strings.Split(w.Text, "/"), func(part string) bool { return vendored[part] })
}

// Copies notes that the command gives the file at destination the content of source.
func (v View) Copies(source, destination word.Word) {
	from, to := v.locate(source.Text, true), v.locate(destination.Text, true)
	if source.Kind == word.Literal && destination.Kind == word.Literal && from.real != "" {
		all := slices.Concat(v.originals[to.real], v.originals[from.real], []string{from.real})
		v.originals[to.real] = all[max(len(all)-maxOriginals, 0):]
	}
}

// maxOriginals bounds the originals that are kept for one path.
const maxOriginals = 8

// Originals returns the files whose content an earlier step of the command may have put at w.
func (v View) Originals(w word.Word) (originals []word.Word) {
	for _, name := range v.originals[v.locate(w.Text, true).real] {
		originals = append(originals, w.With(name))
	}
	return originals
}
