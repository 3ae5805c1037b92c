package files

import (
	"fmt"
	"path"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
)

// maxShown bounds a name in a sentence.
const maxShown = 80

// show is a path as a sentence names it.
func (v View) show(t target) string {
	name := t.name
	switch {
	case IsTemporary(name):
	case name != v.Dir && v.Dir != "/" && under(name, v.Dir) && !v.isHome(v.Dir):
		name = name[len(v.Dir)+1:]
	case under(name, v.Home):
		name = "~" + name[len(v.Home):]
	}
	if t.isDir() && name != "/" {
		name += "/"
	}
	if t.real != "" && path.Base(t.real) != path.Base(t.name) {
		name += " (really " + v.show(target{name: t.real}) + ")"
	}
	return Shown(name)
}

// Shown shortens a name from the command for a sentence. It cuts only between words or after a
// slash, because half a credential is not recognised and masked.
func Shown(name string) string {
	if len(name) <= maxShown {
		return name
	}
	return name[:strings.LastIndexAny(name[:maxShown], "/ \n")+1] + word.Gap
}

// computed names a path that only the run decides.
func computed(w word.Word) string {
	if w.Text == word.Gap {
		return "a path that is known only when it runs"
	}
	return Shown(w.Text) + ", a path that is known only when it runs"
}

func (v View) say(level finding.Level, w word.Word, format string, args ...any) {
	v.Report.Add(level, w.At, fmt.Sprintf(format, args...))
}
