package files

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// How is a way to write a file.
type How int

// The ways to write.
const (
	// Replace puts new content in place of the old.
	Replace How = iota
	// Edit keeps most of the content, as appending does.
	Edit
	// Create makes an empty file or a directory, and leaves one that exists as it is.
	Create
)

// Write judges writing to the paths that w names.
func (v View) Write(w word.Word, how How) {
	for _, t := range v.expand(w, true) {
		if how != Create && t.info != nil {
			v.rewritten[t.real] = true
		}
		switch {
		case quiet(w) && !strings.HasSuffix(t.name, "stdin") && !strings.HasSuffix(t.name, "/0"):
		case isSocket(t.name):
			v.connects(w, t)
		case t.is(isDevice):
			v.ruin(wire.DangerSystem, w, "Writes over the device %s.", v.show(t))
		case v.writesSettings(w, t, how), v.judgeSensitivePath(w, t, "Writes to", how == Create && (t.info == nil || t.isDir()) && !t.is(v.isStartup) || v.installs(t, how)):
		case w.Kind == word.Computed:
			v.say(finding.Changes, w, "Writes to %s.", computed(w))
		case how == Replace && t.info == nil && !t.sure && isKeptData(t.name) && v.truncates():
			v.danger(wire.DangerFiles, w, "Overwrites %s, which could not be checked on disk.", v.show(t))
		case !t.sure && t.info == nil:
			v.say(finding.Changes, w, "Writes to %s, which could not be checked on disk.", v.show(t))
		default:
			v.writeFile(w, t, how)
		}
	}
}

// writesSettings reports a write to one of the project's files of credentials that destroys no credential, such as adding a line to .env.
func (v View) writesSettings(w word.Word, t target, how How) bool {
	personal := containsAny(v.canonical(t.name), secretDirs) && !under(t.name, v.origin) || v.isHome(path.Dir(t.name))
	if !t.is(v.isSecret) || !v.isOwn(t) || personal || v.withHomes(t).is(v.isAssent) || v.withHomes(t).is(v.holdsApprovals) || t.is(v.isStartup) || t.real != "" && !v.isOwn(target{name: t.real}) ||
		how == Replace && t.info != nil && t.info.Size() > 0 && !namesScrap(t.name) && !slices.Contains(v.tested, t.name) {
		return false
	}
	v.touches(t)
	v.say(finding.Danger, w, "Writes to %s, where credentials are kept.", v.show(t))
	return true
}

// RecordExistenceTest records that the command asks whether a file exists, as it does before it makes one that is missing.
func (v View) RecordExistenceTest(w word.Word) { v.tested = append(v.tested, v.Name(w)) }

// installs reports whether a write outside the project only adds what installing or running a program adds.
func (v View) installs(t target, how How) bool {
	return v.isInstalling(t) && (how != Replace || !under(t.name, "/var/log")) || strings.HasSuffix(t.name, "/.git/info/exclude") || strings.HasSuffix(t.name, "/known_hosts")
}

// truncates reports whether the program empties the file that it writes, as opposed to making it anew from something else.
func (v View) truncates() bool { return v.Program == finding.Shell || v.Program == "truncate" }

// judgeSensitivePath reports a change to a path whose name alone makes that a danger. The safety net lets a routine change pass.
func (v View) judgeSensitivePath(w word.Word, t target, verb string, routine bool) bool {
	v.touches(t)
	var what string
	var kind wire.DangerKind
	switch {
	case v.guardsChange(w, t, verb, false):
		return true
	case t.is(v.isSecret):
		kind, what = wire.DangerLogin, "where credentials are kept"
	case t.is(func(name string) bool { return strings.Contains(v.canonical(name), "/.git/") }):
		kind, what = wire.DangerFiles, "part of a repository's history and settings"
	case t.is(v.isStartup):
		kind, what = wire.DangerStartup, "which decides what runs later"
	case t.is(isSystem):
		kind, what = wire.DangerSystem, "part of the system"
	default:
		return false
	}
	if routine {
		v.say(finding.Danger, w, "%s %s, %s.", verb, v.show(t), what)
	} else {
		v.danger(kind, w, "%s %s, %s.", verb, v.show(t), what)
	}
	return true
}

func (v View) writeFile(w word.Word, t target, how How) {
	base := strings.ToLower(path.Base(t.real))
	inert := how == Create || dataFiles[path.Ext(base)] && !containsAny(base, steeringNames)
	v.writes = true
	plain := inert && t.sure && v.ordinary(t.real)
	switch {
	case t.info == nil && plain:
		v.created[t.real] = true
		v.say(finding.Harmless, w, "Creates %s.", v.show(t))
	case t.info == nil:
		v.say(finding.Changes, w, "Creates %s.", v.show(t))
	case how == Create && (plain || t.sure && t.isDir() && t.real == v.origin):
		v.say(finding.Harmless, w, "Leaves the content of %s as it is.", v.show(t))
	case plain && t.info.Mode().IsRegular() && v.isOutput(t.real):
		v.say(finding.Harmless, w, "Writes to %s, which is build output.", v.show(t))
	case how != Replace || !t.info.Mode().IsRegular() || t.info.Size() == 0 || v.isScratch(t.real):
		v.say(finding.Changes, w, "Changes %s.", v.show(t))
	case v.loss(t).committed():
		v.say(finding.Changes, w, "Overwrites %s, which is committed.", v.show(t))
	case isKeptData(t.name), !v.isOwn(t) && !IsScrap(t.name) && !strings.Contains(t.name, "/.") && (preciousFiles[path.Ext(t.name)] || v.Program == "truncate"):
		v.danger(wire.DangerFiles, w, "Overwrites %s, which may be the only copy.", v.show(t))
	default:
		v.say(finding.NeedsPerson, w, "Overwrites %s, which may be the only copy.", v.show(t))
	}
}

// ordinary reports whether a resolved path is in the project or a temporary directory, is not hidden,
// and has a name that no pattern turns into a flag and that xargs does not split.
func (v View) ordinary(name string) bool {
	visible := name
	if under(name, v.origin) && !containsAny(v.canonical(v.origin), agentSkills) {
		visible = name[len(v.origin):]
	}
	return !strings.Contains(visible, "/.") && !strings.Contains(visible, "/-") && !strings.ContainsAny(visible, " \t\n'\"\\") &&
		(v.inProject(name) || v.isScratch(name))
}

// Into returns the path that a file gets when it is copied or moved to destination.
func (v View) Into(source, destination word.Word) word.Word {
	if !strings.HasSuffix(destination.Text, "/") && !v.locate(destination.Text, true).isDir() {
		return destination
	}
	inside := destination.With(path.Join(destination.Text, path.Base(source.Text)))
	if source.Kind != word.Literal || strings.Contains(destination.Text, "..") {
		inside.Kind = word.Computed
	}
	return inside
}

// Move judges taking the paths that w names away from where they are.
func (v View) Move(w word.Word) {
	v.touchesTrees(w, false)
	for _, t := range v.expand(w, false) {
		if t.is(v.isVital) {
			v.ruin(wire.DangerFiles, w, "Moves %s away.", v.show(t))
		} else if !v.judgeSensitivePath(w, t, "Moves", v.isOwn(t) && t.is(v.isSecret) && !v.isHome(v.origin) || v.isInstalling(t)) && !v.guardsChange(w, t, "Moves", true) {
			v.say(finding.Changes, w, "Moves %s.", v.show(t))
		}
	}
	v.Rearranged = true
}

// Mode is what a change of a file's mode or owner amounts to.
type Mode int

// The modes.
const (
	OtherMode Mode = iota
	// Executable only lets a file be run.
	Executable
	// Private keeps a file from other users.
	Private
	// Open lets every user write.
	Open
)

// Permit judges changing the mode or the owner of the paths that w names.
func (v View) Permit(w word.Word, recursive bool, mode Mode) {
	if recursive {
		v.touchesTrees(w, true)
	}
	for _, t := range v.expand(w, true) {
		nameOnly := v.byName(t) && w.Kind == word.Literal && !strings.Contains("/"+t.name, "/.")
		switch {
		case recursive && (t.is(v.isVital) || v.isVital(patternDir(w, t))):
			v.ruin(wire.DangerSystem, w, "Changes who may use everything in %s.", v.show(t))
		case v.judgeSensitivePath(w, t, "Changes who may use", t.is(v.isSecret) && !isSystem(t.name) && (mode == Private || mode == Executable && (t.isDir() || t.info == nil)) || v.isInstalling(t) || mode == Executable && v.isOwn(t)):
		case mode == Open && (recursive || !v.isOwn(t)):
			v.danger(wire.DangerLogin, w, "Lets every user change %s.", v.show(t))
		case recursive:
			v.say(finding.NeedsPerson, w, "Changes who may use everything in %s.", v.show(t))
		case mode == Executable && (nameOnly || t.sure && !t.isDir() && v.ordinary(t.real)):
			v.say(finding.Harmless, w, "Makes %s executable.", v.show(t))
		default:
			v.say(finding.Changes, w, "Changes who may use %s.", v.show(t))
		}
	}
}
