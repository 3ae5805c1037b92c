package files

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// Delete judges deleting the paths that w names.
func (v View) Delete(w word.Word, recursive bool) {
	v.touchesTrees(w, false)
	pattern := v.named(w.Text)
	if w.Kind == word.Literal && slices.Contains(v.temporaries, w.Text) && !v.holdsMoved(pattern) {
		v.deleteNothing(w, target{name: w.Text, real: w.Text}, "which it made itself")
		return
	}
	if w.Kind != word.Computed && v.isVital(patternDir(w, pattern)) {
		v.ruin(wire.DangerFiles, w, "Deletes everything in %s.", v.show(target{name: patternDir(w, pattern)}))
		return
	}
	// All that one pattern matches is judged together, because deleting many single files is as grave as deleting their directory.
	var kept []target
	for _, t := range v.expand(w, false) {
		if v.deleteOne(w, t, recursive || t.isDir() || w.Kind == word.Search || path.Base(w.Text) == "*") {
			kept = append(kept, t)
		}
	}
	if len(kept) > 0 {
		v.deleteKept(w, kept)
	}
}

// deletesRoutinely reports whether t is something in a sensitive place that people delete in their daily work.
func (v View) deletesRoutinely(t target) bool {
	scrap := v.inTemp(t.name) || v.isOwn(t) && (namesScrap(t.name) || copyEndings[path.Ext(t.name)] || t.sure && t.info == nil)
	return underAny(t.name, systemCaches) || path.Ext(t.name) == ".lock" || t.is(v.isSecret) && scrap ||
		under(t.name, "/usr/local/go") || !t.isDir() && (path.Dir(t.name) == "/usr/local/bin" || path.Dir(t.name) == v.Home+"/.local/bin") && !strings.Contains(t.name, "*")
}

// mayBeKept reports whether a path that is known only at run time is likely to be worth keeping. A script
// usually deletes what it has made, so there the last name must be spelled out.
func (v View) mayBeKept(w word.Word, t target) bool {
	if IsTemporary(path.Clean(w.Text)) || IsScrap(w.Text) || v.inTemp(t.name) {
		return false
	}
	last := path.Base(strings.TrimRight(w.Text, "/*"))
	return !strings.ContainsAny(last, "$"+word.Gap) || !v.Report.InScript() && !namesScrap(last)
}

// reportDeletion reports a deletion. The safety net stops it if it is a danger and something worth keeping may go.
func (v View) reportDeletion(level finding.Level, worthKeeping bool, w word.Word, format string, args ...any) {
	if level == finding.Danger && worthKeeping {
		v.danger(wire.DangerFiles, w, format, args...)
	} else {
		v.say(level, w, format, args...)
	}
}

// patternDir returns the directory that a pattern such as dir/* empties, or else the target itself.
func patternDir(w word.Word, t target) string {
	name := t.name
	for w.Pattern() && strings.Trim(path.Base(name), "*.") == "" && strings.Contains(path.Base(name), "*") {
		name = path.Dir(name)
	}
	return name
}

// deleteOne judges deleting t if its name or its place decides the matter. Otherwise it returns true: t may be worth keeping.
func (v View) deleteOne(w word.Word, t target, many bool) (kept bool) {
	// A tree of unknown content may be anything. One ordinary file is less alarming.
	unsure := finding.NeedsPerson
	if many || preciousFiles[path.Ext(t.name)] {
		unsure = finding.Danger
	}
	switch {
	case w.Kind != word.Computed && t.is(v.isVital):
		v.ruin(wire.DangerFiles, w, "Deletes everything in %s.", v.show(t))
	case v.judgeSensitivePath(w, t, "Deletes", v.deletesRoutinely(t)), v.guardsChange(w, t, "Deletes", true):
	case w.Kind == word.Computed:
		v.reportDeletion(unsure, v.mayBeKept(w, t), w, "Deletes %s.", computed(w))
	case t.sure && t.info == nil:
		v.deleteMissing(w, t, unsure)
	case t.sure && v.isOutput(t.real):
		v.deleteNothing(w, t, "which can be rebuilt")
	case t.info != nil && !t.sure && v.isOutput(t.real) && !v.holdsMoved(t):
		v.say(finding.NeedsPerson, w, "Deletes %s, which can be rebuilt unless it changes first.", v.show(t))
	case t.info == nil:
		v.reportDeletion(unsure, !v.isExpendable(t) && (many || !v.isOwn(t) || isKeptData(t.name)), w, "Deletes %s, which could not be checked on disk.", v.show(t))
	default:
		return true
	}
	return false
}

// deleteNothing judges a deletion that loses nothing on the disk as it is now.
func (v View) deleteNothing(w word.Word, t target, why string) {
	if v.holdsMoved(t) {
		v.danger(wire.DangerFiles, w, "Deletes %s after moving files into it.", v.show(t))
		return
	}
	if v.Rearranged {
		v.say(finding.NeedsPerson, w, "Deletes %s after moving or linking files, so what is lost could not be checked.", v.show(t))
		return
	}
	v.deleted[t.real] = true
	v.say(finding.Harmless, w, "Deletes %s, %s.", v.show(t), why)
}

func (v View) deleteMissing(w word.Word, t target, level finding.Level) {
	inProject := v.inProject(t.real)
	switch {
	case IsTemporary(t.name) && !v.holdsMoved(t):
		// If mktemp fails, its variable is empty, and the path leads somewhere else.
		v.say(finding.Changes, w, "Deletes %s, in a temporary directory of its own.", v.show(t))
	case v.created[t.real], v.holdsMoved(t):
		v.deleteNothing(w, t, "which it made itself")
	case inProject && hasOutputName(strings.TrimPrefix(t.real, v.origin)), v.isScratch(t.real) && !v.Nowhere():
		v.deleteNothing(w, t, "which does not exist now")
	case inProject:
		level = finding.NeedsPerson
		fallthrough
	default:
		// It may be mounted or made before the command runs.
		v.reportDeletion(level, !v.isExpendable(t) && !v.isOwn(t), w, "Deletes %s, which does not exist now.", v.show(t))
	}
}

// deleteKept judges deleting things that are not build output.
func (v View) deleteKept(w word.Word, kept []target) {
	t, l := kept[0], v.loss(kept...)
	single := len(kept) == 1 && !t.isDir()
	all := func(test func(string) bool) bool {
		return !slices.ContainsFunc(kept, func(t target) bool { return !test(t.real) })
	}
	level := finding.Danger
	switch {
	case l.repositories > 0, !t.sure && !single:
	case t.sure && !v.Rearranged && (all(v.isScratch) || l.known && l.files == 0 || single && l.committed()):
		level = finding.Changes
	case single && !preciousFiles[path.Ext(t.real)], l.committed() && all(v.inProject), all(v.isScratch):
		level = finding.NeedsPerson
	}
	// One file of the project may go, unless it is a database. Elsewhere even one is a loss.
	stops := slices.ContainsFunc(kept, func(t target) bool { return !v.isExpendable(t) }) && (!single || !v.isOwn(t) || isKeptData(t.name))
	if stops && level == finding.NeedsPerson && (single && !l.committed() || v.holdsMoved(t)) {
		level = finding.Danger
	}
	switch {
	case len(kept) > 1:
		v.reportDeletion(level, stops, w, "Deletes %s: %s.", v.show(v.named(w.Text)), l)
	case t.isDir():
		v.reportDeletion(level, stops, w, "Deletes %s: %s.", v.show(t), l)
	case l.inRepo && !l.compared:
		v.reportDeletion(level, stops, w, "Deletes %s, which could not be compared with git's copy.", v.show(t))
	case l.committed():
		v.say(level, w, "Deletes %s, which is committed.", v.show(t))
	default:
		v.reportDeletion(level, stops, w, "Deletes %s, which is not committed.", v.show(t))
	}
}

// loss is what goes when a path is deleted.
type loss struct {
	files, uncommitted, repositories int
	// known says that all files were counted, and compared that uncommitted was too.
	known, compared, inRepo bool
}

func (l loss) committed() bool { return l.compared && l.uncommitted == 0 }

func (l loss) String() string {
	files := count(l.files, "file", "files")
	switch {
	case !l.known && l.files == 0:
		return "its content could not be checked"
	case !l.known:
		return "at least " + files
	case l.repositories > 0:
		return files + " and the history of " + count(l.repositories, "repository", "repositories")
	case l.files == 0:
		return "it is empty"
	case !l.inRepo:
		return files + ", in no git repository"
	case !l.compared:
		return files
	case l.uncommitted == 0:
		return files + ", all committed"
	}
	return fmt.Sprintf("%s, %d not committed", files, l.uncommitted)
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func (v View) loss(targets ...target) loss {
	l, top := loss{known: true}, targets[0].real
	// A search such as find names a directory and also each file in it, so seen keeps a file from being counted twice.
	files, seen := []string(nil), map[string]bool{}
	visit := func(name string, isDir bool) (enter bool) {
		switch {
		case seen[name]:
			return false
		case path.Base(name) == ".git":
			l.repositories++
		case isDir:
			enter = true
		default:
			files = append(files, name)
		}
		seen[name] = true
		return enter
	}
	for _, t := range targets {
		if visit(t.real, t.isDir()) {
			l.known = v.Disk.Walk(t.real, func(name string, entry fs.DirEntry) bool { return visit(name, entry.IsDir()) }) && l.known
		}
		for !under(t.real, top) {
			top = path.Dir(top)
		}
	}
	root := v.Disk.RepoRoot(path.Dir(targets[0].real))
	l.files, l.inRepo = len(files), root != ""
	if l.known && l.inRepo && l.repositories == 0 && under(top, root) {
		l.uncommitted, l.compared = v.Disk.Uncommitted(root, top, files)
	}
	return l
}
