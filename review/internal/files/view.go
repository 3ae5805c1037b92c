// Package files judges reading, writing and deleting paths, by their names and by facts from disk.
package files

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

// maxDirDepth bounds a working directory that is followed.
const maxDirDepth = 48

// Session is what one analysis knows and learns about files.
type Session struct {
	Report *finding.Report
	Disk   *disk.Disk
	// Home is what ~ stands for.
	Home string
	// Uncertain says that the disk may differ by the time the command runs.
	Uncertain bool
	// Rearranged says that the command has moved or linked files, so a path may no longer lead where it does now.
	Rearranged bool

	movedFolders []movedFolder
	assentHomes  []string
	origin       string
	// endless says that the command reads a device that never ends, such as /dev/zero. writes says that it writes a file.
	endless, writes bool
	bytesSearched   int
	// temporaries lists the names that stand for what mktemp makes, and moved lists the places to which files worth keeping were moved.
	temporaries []string
	moved       []string
	// tested lists the files of which the command asks whether they exist.
	tested []string
	// These record what the command itself does to each resolved path.
	created, entered, deleted map[string]bool
	rewritten, rebuildable    map[string]bool
	// originals has the files that were copied, moved or linked to each path.
	originals map[string][]string

	// These keep what has been worked out about each path.
	joined                   lazy.Memo[spelledPath, string]
	resolved                 lazy.Memo[pathLookup, string]
	canonicalPaths           lazy.Memo[string, string]
	secretPaths, assentPaths lazy.Memo[string, bool]
}

// spelledPath is a path as the command spells it, with the directory from which a relative one starts.
type spelledPath struct{ dir, text string }

// pathLookup is a path to resolve on disk. With followLast, a link at its very end is followed too.
type pathLookup struct {
	spelledPath
	followLast bool
}

// full returns the path without cleaning it, because ".." after a link does not lead where the name suggests.
func (p spelledPath) full() string {
	if path.IsAbs(p.text) {
		return p.text
	}
	return p.dir + "/" + p.text
}

// View is a Session as seen from one working directory.
type View struct {
	*Session
	// Dir is absolute, or relative to a directory that nobody named.
	Dir string
	// Lost says that Dir is only a guess.
	Lost bool
	// Remote says that the files are not this computer's.
	Remote bool
	// Sandboxed says that the files and the processes are thrown away afterwards.
	Sandboxed bool
	// Program is the one that acts, with its subcommands.
	Program string
	// absent is a working directory that does not exist, or is a file. A file that is not found in it may still exist where the command really runs.
	absent string
}

// New returns the view in which cmd starts. Facts from disk are read until ctx is done.
func New(ctx context.Context, cmd wire.Command, report *finding.Report) View {
	s := &Session{
		Report: report, Disk: disk.New(ctx), Home: "/home/user", Uncertain: cmd.Uncertain,
		created: map[string]bool{}, entered: map[string]bool{}, deleted: map[string]bool{}, rebuildable: map[string]bool{},
		rewritten: map[string]bool{}, originals: map[string][]string{},
	}
	if home, err := os.UserHomeDir(); err == nil && path.IsAbs(home) {
		s.Home = path.Clean(home)
	}
	s.findHomes(cmd)
	backend := strings.ToLower(strings.TrimSpace(cmd.Backend))
	// A shell on Windows spells paths its own way, so they say nothing about the disk.
	v := View{Session: s, Remote: backend != "" && backend != "local" || runtime.GOOS == "windows"}
	v.Sandboxed, v.Program = sandboxes[backend], finding.Shell
	v.Dir = path.Clean(s.Tilde(cmd.Dir))
	v.Lost = cmd.Dir != "" && !path.IsAbs(v.Dir)
	if path.IsAbs(v.Dir) && !v.Remote {
		t := v.locate(v.Dir, true)
		s.origin, v.absent = t.real, v.ifAbsent(t)
		// The command will then run somewhere else, if at all.
		s.Uncertain = s.Uncertain || v.absent != ""
	}
	// The lookups above are made for every command, so their being late must not count against one that needs no facts.
	s.Disk.Late = false
	return v
}

func (v View) ifAbsent(dir target) string {
	if dir.real == "" || dir.isDir() || v.created[dir.real] {
		return v.absent
	}
	return dir.name
}

// Tilde replaces a leading ~ with the home directory.
func (s *Session) Tilde(name string) string {
	if under(name, "~") {
		return s.Home + name[1:]
	}
	return name
}

// ToolPath returns a path as an agent's tool or a script takes it: literal, apart from a leading ~.
func (s *Session) ToolPath(name string) word.Word {
	return word.Word{Text: s.Tilde(filepath.ToSlash(name))}
}

// Elsewhere returns the view of a command in a container or on another computer.
func (v View) Elsewhere() View {
	return View{Session: v.Session, Dir: ".", Lost: true, Remote: true, Program: v.Program}
}

// Enter returns the view after a change of directory, and whether that is sure to succeed.
// A shell's cd takes ".." off the name. With physical, ".." follows the disk instead, as it does for other programs.
func (v View) Enter(w word.Word, physical bool) (View, bool) {
	entered, sure := v.enter(w, physical)
	entered.NoteDir()
	return entered, sure
}

func (v View) enter(w word.Word, physical bool) (View, bool) {
	// Every later path is joined to the directory, so its length would multiply the work.
	if name := v.named(w.Text).name; len(name) > maxMention || strings.Count(name, "/") > maxDirDepth {
		v.Dir, v.Lost = ".", true
		return v, false
	}
	t := v.locate(w.Text, true)
	v.Dir, v.Lost = t.name, w.Kind != word.Literal || v.Lost && !path.IsAbs(w.Text)
	if logical := v.locate(t.name, true); !physical {
		v.Lost = v.Lost || t.real != logical.real
		t = logical
	} else if t.real != "" {
		v.Dir = t.real
	}
	if t.real == "" || v.Lost {
		return v, false
	}
	v.entered[t.real], v.absent = true, v.ifAbsent(t)
	// Looking up "dir/." needs the same permission as entering the directory.
	info, _ := v.Disk.Stat(t.real + "/.")
	return v, info != nil
}

// Finish reports the findings that depend on the command as a whole.
func (s *Session) Finish() {
	s.Report.Finish()
	// The facts could have shown any danger, and being late must not make a command look safer.
	if s.Disk.Late && !s.Report.MustAsk() {
		s.Report.Add(finding.Danger, wire.Span{}, "Could not be checked on disk in time.")
		s.Report.RequireAsking(finding.Shell, wire.DangerHidden)
	}
	if s.endless && s.writes {
		s.Report.Add(finding.Changes, wire.Span{}, "Writes a file from a source without end, which can fill the disk.")
	}
	for dir := range s.entered {
		for ; dir != "/"; dir = path.Dir(dir) {
			if s.deleted[dir] {
				s.Report.Add(finding.NeedsPerson, wire.Span{}, "Deletes a directory that it also works in.")
			}
		}
	}
}

// Here returns the resolved working directory, or "" if it is not on this disk, and whether the
// command is sure to run there on the disk as it is now.
func (v View) Here() (dir string, sure bool) {
	t := v.locate(".", true)
	return t.real, t.sure
}

// Nowhere reports whether the command is reviewed with no directory given. Files are then judged by their names alone.
func (v View) Nowhere() bool { return !path.IsAbs(v.Dir) && !v.Lost && !v.Remote && !v.Uncertain }

// onDisk reports whether this computer's disk can say anything about a cleaned path.
func (v View) onDisk(name string) bool {
	return !v.Remote && path.IsAbs(name) && !under(name, v.absent)
}

// byName reports whether t is judged by its name alone, because no directory was given.
func (v View) byName(t target) bool {
	return v.Nowhere() && !v.onDisk(t.name) && !under(t.name, "..")
}

// target is one path that a command touches.
type target struct {
	// name is cleaned, and absolute if the directory is known.
	name string
	// real is where it leads on disk, or "" if that is not known.
	real string
	// info describes real, and is nil if nothing is there.
	info fs.FileInfo
	// sure says that these facts will hold when the command runs.
	sure bool
}

func (t target) is(class func(string) bool) bool {
	return class(t.name) || t.real != "" && t.real != t.name && class(t.real)
}

// quiet reports whether w is exactly the name of a device that can be used without effect.
func quiet(w word.Word) bool { return w.Kind == word.Literal && quietDevices[w.Text] }

func (t target) isDir() bool { return t.info != nil && t.info.IsDir() }

// named returns what is known of a path without the disk.
func (v View) named(text string) target {
	return target{name: v.joined.Get(spelledPath{v.Dir, text}, func(p spelledPath) string { return path.Clean(p.full()) })}
}

func (v View) locate(text string, followLast bool) target {
	t := v.named(text)
	if !v.onDisk(t.name) {
		return t
	}
	sure := !v.Uncertain && (!v.Lost || path.IsAbs(text))
	resolved := v.resolved.Get(pathLookup{spelledPath{v.Dir, text}, followLast}, func(p pathLookup) string {
		resolved, _ := v.Disk.Resolve(p.full(), p.followLast)
		return resolved
	})
	// Stat is asked even about a path that could not be resolved, because it notes whether the time has run out.
	if info, known := v.Disk.Stat(resolved); known && resolved != "" {
		// Links below /proc lead wherever the command's own process says.
		t.real, t.info, t.sure = resolved, info, sure && !throughProcess(resolved)
	}
	return t
}

func throughProcess(name string) bool {
	return (under(name, "/proc") || under(name, "/dev")) && containsAny(name+"/", []string{"/cwd/", "/root/", "/fd/", "/map_files/", "/shm/"})
}

// expand returns the paths that w stands for. If they cannot be known it returns w's own name, not sure.
func (v View) expand(w word.Word, followLast bool) []target {
	pattern := v.named(w.Text)
	switch {
	case w.Kind == word.Literal:
		return []target{v.locate(w.Text, followLast)}
	case w.Kind == word.Computed, !v.onDisk(pattern.name):
		return []target{pattern}
	}
	base := v.Dir
	if path.IsAbs(w.Text) {
		base = "/"
	}
	matches, known := v.Disk.Glob(base, w.Text, w.Kind == word.Search, w.Follows)
	if !known || w.Split && slices.ContainsFunc(matches, func(m string) bool { return strings.ContainsAny(m[len(base)-1:], " \t\n'\"\\*?[") }) {
		return []target{pattern}
	}
	// A shell passes on a pattern that matches nothing as it is.
	targets := []target{v.locate(w.Text, followLast)}
	if len(matches) > 0 && targets[0].info == nil {
		targets = nil
	}
	for _, match := range matches {
		t := v.locate(match, followLast)
		t.sure = t.sure && (!v.Lost || path.IsAbs(w.Text))
		targets = append(targets, t)
	}
	return targets
}

// Holds reports whether an entry of the working directory passes a test, and whether the answer is sure.
func (v View) Holds(test func(name string) bool) (name string, sure bool) {
	dir, sure := v.Here()
	if dir == "" {
		return "", v.Nowhere()
	}
	entries, known := v.Disk.List(dir)
	for _, entry := range entries {
		if test(entry.Name()) {
			return entry.Name(), true
		}
	}
	return "", sure && known
}

// inProject reports whether a resolved path lies strictly inside the directory or the repository that the command works in.
func (v View) inProject(name string) bool {
	here, _ := v.Here()
	return slices.ContainsFunc([]string{v.origin, here}, func(dir string) bool {
		if info, _ := v.Disk.Stat(dir); info == nil {
			return false
		}
		if root := v.Disk.RepoRoot(dir); root != "" && !v.isVital(root) {
			dir = root
		}
		return dir != name && under(name, dir) && !v.isVital(dir)
	})
}

// isScratch reports whether a resolved path lies in a temporary directory, and is part of nothing that is kept there.
func (v View) isScratch(name string) bool {
	inHome := under(name, v.Home) && !slices.Contains(tempDirs, v.Home)
	return underAny(path.Dir(name), tempDirs) && !inHome && !under(v.origin, name) && !v.inProject(name) && v.Disk.RepoRoot(name) == ""
}

// IsPlainFile reports whether w names a regular file, and not a link to one.
func (v View) IsPlainFile(w word.Word) bool {
	t := v.locate(w.Text, false)
	return w.Kind == word.Literal && (t.sure && t.info != nil && t.info.Mode().IsRegular() || v.byName(t))
}

// MayBeFile reports whether w could name a file, as opposed to a branch for instance.
func (v View) MayBeFile(w word.Word) bool {
	t := v.locate(w.Text, false)
	return w.Kind != word.Literal || t.info != nil || strings.HasPrefix(w.Text, ".") || strings.HasSuffix(w.Text, "/") || strings.ContainsAny(w.Text, "*?:") ||
		codeFiles[path.Ext(w.Text)] || dataFiles[path.Ext(w.Text)] || configFiles[path.Ext(w.Text)]
}

// Name returns the path that w spells, so that two spellings can be compared.
func (v View) Name(w word.Word) string { return v.named(w.Text).name }
