package files

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// assentDirs are where Assent keeps its state and its plugin, unless it has been told otherwise.
var assentDirs = append([]string{"/.config/assent/", "/.assent/"}, agentPlugins...)

// findHomes notes the folders of Assent and of the agents, and the user's home if the request names one.
func (s *Session) findHomes(cmd wire.Command) {
	if path.IsAbs(cmd.UserHome) {
		s.Home = path.Clean(cmd.UserHome)
	}
	s.movedFolders = findMovedFolders(cmd)
	if named := strings.TrimRight(os.Getenv("ASSENT_HOME"), "/"); named != "" {
		s.assentHomes = []string{named}
		if resolved, known := s.Disk.Resolve(named, true); known && resolved != named {
			s.assentHomes = append(s.assentHomes, resolved)
		}
	}
	if config, err := os.UserConfigDir(); err == nil {
		s.assentHomes = append(s.assentHomes, path.Join(config, "assent"))
	}
}

// isAssent ignores letter case, as some file systems do.
func (s *Session) isAssent(name string) bool {
	return s.assentPaths.Get(name, func(name string) bool {
		inside := func(home string) bool { return under(strings.ToLower(name), strings.ToLower(home)) }
		return slices.ContainsFunc(s.assentHomes, inside) || containsAny(s.canonical(name), assentDirs)
	})
}

// holdsSettings reports whether a directory has Assent's state or an agent's settings at or below it.
func (s *Session) holdsSettings(dir string) bool {
	return s.holdsAgentFolder(dir) || path.IsAbs(dir) && slices.ContainsFunc(s.assentHomes, func(home string) bool { return under(home, dir) })
}

// LeadsToAssent reports whether a path is Assent's own, or the folder that holds its state folder.
func (v View) LeadsToAssent(w word.Word) bool {
	return path.IsAbs(w.Text) && (v.isAssent(w.Text) || v.isAssent(path.Join(w.Text, "assent")))
}

// Guard records a finding about Assent itself or about the agent's approvals.
func (v View) Guard(kind wire.GuardKind, at wire.Span, format string, args ...any) {
	sentence := fmt.Sprintf(format, args...)
	v.Found(finding.Danger, wire.DangerApprovals, at, sentence)
	v.Report.RecordGuard(kind, sentence)
}

// withHomes replaces a variable of Assent or of an agent by the folder for which it usually stands.
func (v View) withHomes(t target) target {
	at := strings.LastIndexByte(t.name, '$')
	if at < 0 {
		return t
	}
	variable, rest, _ := strings.Cut(t.name[at+1:], "/")
	if folder := folderOfVariable(variable); folder != "" {
		return target{name: path.Join(v.Home, folder, rest)}
	}
	return t
}

// guardsUse reports a use of one of Assent's own files.
func (v View) guardsUse(w word.Word, t target, verb string) bool {
	if !v.withHomes(t).is(v.isAssent) {
		return false
	}
	v.Guard(wire.GuardTouches, w.At, "%s %s, one of Assent's own files.", verb, v.show(t))
	return true
}

// guardsChange reports a change to one of Assent's own files, or to what decides when the agent asks.
// With whole, the change reaches everything below t.
func (v View) guardsChange(w word.Word, t target, verb string, whole bool) bool {
	switch plain := v.withHomes(t); {
	case v.guardsUse(w, t, verb):
	case plain.is(v.holdsApprovals):
		v.Guard(wire.GuardLoosens, w.At, "%s %s, which decides what %s asks you about.", verb, v.show(t), cmp.Or(v.approvalsOf(plain.name), v.approvalsOf(plain.real)))
	case whole && plain.is(v.holdsSettings), v.isAgentHome(plain.name):
		v.Guard(wire.GuardLoosens, w.At, "%s %s, which holds the settings of Assent or of an agent.", verb, v.show(t))
	default:
		return false
	}
	return true
}

// GuardArgument looks for Assent's own files in any argument, by name alone.
func (v View) GuardArgument(w word.Word) {
	if t, isPath := v.argumentPath(w); isPath {
		v.guardsUse(w, t, "Uses")
	}
}

// guardsMention reports that a program whose use of its arguments is not known is given the agent's settings.
func (v View) guardsMention(w word.Word) bool {
	t, isPath := v.argumentPath(w)
	agent := v.mainSettingsOf(v.withHomes(t).name)
	if !isPath || agent == "" {
		return false
	}
	v.Guard(wire.GuardLoosens, w.At, "May change %s, which decides what %s asks you about.", v.show(t), agent)
	v.Secret(finding.Taken, w.At, v.show(t))
	return true
}

// argumentPath returns the path in an argument such as PATH, --flag=PATH, UNIX-CONNECT:PATH or a mount's PATH:/inside.
func (v View) argumentPath(w word.Word) (target, bool) {
	text := w.Text
	if len(text) > maxMention || strings.HasPrefix(text, "ASSENT_HOME=") {
		return target{}, false
	}
	if at := strings.IndexAny(text, "=:/"); at > 0 && text[at] != '/' {
		text = text[at+1:]
	}
	text, _, _ = strings.Cut(text, ":/")
	if w.Pattern() {
		// A star also matches nothing.
		text = strings.ReplaceAll(text, "*", "")
	}
	return v.named(v.Tilde(strings.TrimPrefix(text, "@"))), text != ""
}
