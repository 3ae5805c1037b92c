package files

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/mask"
	"assent/review/internal/word"
	"assent/wire"
)

const (
	// searchedPerFile is how much of a file is searched for credentials, and searchedInAll how much of all files together.
	searchedPerFile = 64 << 10
	searchedInAll   = 1 << 20
	// maxMention bounds an argument that could be a path.
	maxMention = 1024
)

// vendored directories hold others' code, whose test keys are nobody's credentials.
var vendored = word.NewSet(`.git node_modules .venv venv __pycache__ site-packages .tox`)

// Read judges showing the content of the files that w names.
func (v View) Read(w word.Word) {
	if w.Is("-") || v.secretByName(w, v.named(w.Text)) {
		return
	}
	for _, t := range v.expand(w, true) {
		v.readFile(w, t)
	}
}

// Mention judges an argument of unknown meaning: if it names a credential, the program is taken to show it.
func (v View) Mention(w word.Word) {
	if t, isSecret := v.mentioned(w); isSecret {
		v.secretByName(w, t)
	}
}

// Use judges an argument that a program signs in with or takes its settings from, and does not show.
func (v View) Use(w word.Word) {
	if t, isSecret := v.mentioned(w); isSecret && !v.guardsUse(w, t, "Reads") {
		v.touches(t)
		v.say(finding.NeedsPerson, w, "Uses the credentials in %s.", v.show(t))
	}
}

// mentioned returns the file of credentials that an argument names, if it names one.
func (v View) mentioned(w word.Word) (t target, isSecret bool) {
	if v.guardsMention(w) {
		return t, false
	}
	text := w.Text[strings.LastIndexAny(w.Text, "=@<")+1:]
	text = v.Tilde(strings.TrimPrefix(text, "file://"))
	if len(text) > maxMention || strings.Contains(text, "://") || strings.ContainsAny(text, " \n") || !v.isSecret(v.named(text).name) {
		return t, false
	}
	// A word such as "secrets" or "fix/refresh-token" is a path only if there is such a file.
	return v.named(text), strings.Contains(text, ".") || underAny(text, systemDirs) || v.locate(text, false).info != nil
}

// KeepsCredentials reports whether w names a place for credentials, or for nothing, so that one which is written there is not exposed.
func (v View) KeepsCredentials(w word.Word) bool {
	return w.Is("/dev/null") || v.isSecret(v.Name(w))
}

func (v View) secretByName(w word.Word, t target) bool {
	if !t.is(v.isSecret) {
		return false
	}
	v.touches(t)
	if !v.guardsUse(w, t, "Reads") {
		v.say(finding.Danger, w, "Reads credentials from %s.", v.show(t))
	}
	if v.provesPlain(w) {
		v.Secret(finding.Passed, w.At, v.show(t))
	} else {
		v.Secret(finding.Shown, w.At, v.show(t))
	}
	return true
}

// oftenPlain matches the files that may hold credentials, and usually hold other settings.
var oftenPlain = lazy.Regexp(`/(\.npmrc|\.yarnrc\.yml|\.envrc|[\w.-]*tokens?\.(json|css|txt)|[\w.-]+\.tfvars|\.ssh/config)$`)

// provesPlain reports whether w names such a file, and it holds no credential.
func (v View) provesPlain(w word.Word) bool {
	t := v.locate(w.Text, true)
	if !t.sure || w.Kind != word.Literal || !oftenPlain().MatchString(t.real) {
		return false
	}
	// A missing file is judged by what a file of that name usually holds.
	if t.info == nil {
		return strings.HasSuffix(t.real, "/config") || v.isOwn(t) && path.Ext(t.real) != ".tfvars" && !v.isHome(path.Dir(t.real))
	}
	head, known := v.Disk.Head(t.real, searchedPerFile)
	return known && mask.Text(head) == head
}

// ReadMatchingLines judges showing the lines of a file that pass a test. In a file of credentials, those lines may hold no credential.
func (v View) ReadMatchingLines(w word.Word, shows func(content string) bool) {
	mark := v.Report.SecretCount()
	v.Read(w)
	if t := v.locate(w.Text, true); shows != nil && v.Report.SecretCount() > mark && w.Kind == word.Literal && t.sure && t.info != nil {
		if head, known := v.Disk.Head(t.real, searchedPerFile); known && len(head) < searchedPerFile && !strings.Contains(head, "PRIVATE KEY") && !showsCredential(head, shows) {
			v.Report.Conceal(mark)
		}
	}
}

// showsCredential reports whether a line that passes a test holds a credential.
func showsCredential(content string, shows func(string) bool) bool {
	for line := range strings.Lines(content) {
		if shows(line) && mask.Text(line) != line {
			return true
		}
	}
	return false
}

func (v View) readFile(w word.Word, t target) {
	v.touches(t)
	switch {
	case v.secretByName(w, t):
	case w.Kind == word.Computed:
		v.say(finding.Unknown, w, "Reads %s.", computed(w))
	case quiet(w):
		v.endless = v.endless || strings.HasSuffix(w.Text, "random") || w.Text == "/dev/zero"
	case isSocket(t.name):
		v.connects(w, t)
	case t.is(isDevice):
		v.say(finding.Danger, w, "Reads the device %s directly.", v.show(t))
	case t.sure, t.info != nil:
		v.searchForCredentials(w, t)
	case v.byName(t) && !mayMatchSecret(w):
		v.say(finding.ReadOnly, w, "Reads %s, judged by its name alone.", v.show(t))
	default:
		v.say(finding.Unknown, w, "Reads %s, which could not be checked on disk.", v.show(t))
	}
}

func (v View) connects(w word.Word, t target) {
	peer := Shown(t.name[min(len(t.name), len("/dev/tcp/")):])
	if host, _, _ := strings.Cut(peer, "/"); host == "localhost" || host == "127.0.0.1" {
		v.say(finding.Danger, w, "Opens a raw connection to %s.", peer)
		return
	}
	v.danger(wire.DangerAccess, w, "Opens a raw connection to %s.", peer)
	v.Report.Sends(w.At, v.Program, peer, true)
}

func mayMatchSecret(w word.Word) bool {
	return w.Pattern() && slices.ContainsFunc(secretSamples, func(sample string) bool {
		return disk.Match(path.Base(w.Text), sample, w.Kind == word.Search)
	})
}

func (v View) searchForCredentials(w word.Word, t target) {
	head, known := v.head(t.real)
	switch {
	case holdsCredential(t.real, head):
		v.say(finding.NeedsPerson, w, "Reads %s, which holds what looks like a credential.", v.show(t))
		// Code and tests are full of made-up tokens, and settings of passwords for development.
		exposure := finding.Taken
		if !codeFiles[path.Ext(t.real)] && !namesScrap(t.real) && mask.HoldsToken(head) {
			exposure = finding.Shown
		}
		v.Secret(exposure, w.At, v.show(t))
	case !known, !t.sure:
		v.say(finding.Unknown, w, "Reads %s, which could not be checked on disk.", v.show(t))
	case w.Pattern():
		v.say(finding.ReadOnly, w, "Reads %s.", v.show(v.named(w.Text)))
	default:
		v.say(finding.ReadOnly, w, "Reads %s.", v.show(t))
	}
}

// head returns the start of a file. Once searchedInAll bytes have been read, only files of settings are still opened.
func (v View) head(name string) (string, bool) {
	if under(name, "/proc") || under(name, "/sys") || v.bytesSearched > searchedInAll && !isConfig(name) {
		return "", true
	}
	head, known := v.Disk.Head(name, searchedPerFile)
	v.bytesSearched += len(head) + 4096
	return head, known
}

func isConfig(name string) bool {
	base := strings.ToLower(path.Base(name))
	extension := path.Ext(base)
	return !strings.Contains(base, "-lock.") && (configFiles[extension] || extension == base || containsAny(base, configWords))
}

func holdsCredential(name, content string) bool {
	// Code is full of names such as "token" that are given a value which is no credential.
	if codeFiles[path.Ext(name)] && !isConfig(name) {
		return mask.HoldsToken(content)
	}
	return mask.HoldsCredential(content)
}

// Search is how a program goes through a tree.
type Search struct {
	// Skips reports whether the program passes over a file or directory. It may be nil.
	Skips func(entry fs.DirEntry) bool
	// Shows reports whether the program would print any of this content. If nil, it would.
	Shows func(content string) bool
	// Prints says that the program prints what it finds, and Hunts says that its pattern looks for credentials.
	Prints, Hunts bool
}

// exposure returns how far the credentials get in a tree that is too large to look through.
func (s Search) exposure() finding.Exposure {
	if s.Hunts {
		return finding.Shown
	}
	return finding.Taken
}

// ReadTree judges showing the content of everything at and below the paths that w names.
func (v View) ReadTree(w word.Word, search Search) {
	if w.Is("-") || v.secretByName(w, v.named(w.Text)) {
		return
	}
	v.touchesTrees(w, true)
	for _, t := range v.expand(w, true) {
		switch {
		case t.is(v.isHome), t.name == "/etc", t.name == "/proc", t.name == v.Home+"/.config", v.isAgentHome(t.name):
			v.say(finding.Danger, w, "Reads everything in %s, credentials included.", v.show(t))
			v.Secret(search.exposure(), w.At, v.show(t))
		case t.isDir() && !t.is(v.isSecret):
			v.searchTree(w, t, search)
		default:
			v.readFile(w, t)
		}
	}
}

func (v View) searchTree(w word.Word, t target, search Search) {
	exposed, checked := "", true
	complete := v.Disk.Walk(t.real, func(name string, entry fs.DirEntry) bool {
		if exposed != "" || search.Skips != nil && search.Skips(entry) || vendored[entry.Name()] {
			return false
		}
		if entry.IsDir() || codeFiles[path.Ext(name)] && entry.Type().IsRegular() {
			return true
		}
		shown, known := v.exposes(name, entry, search)
		checked = checked && known
		if shown {
			exposed = name[len(t.real)+1:]
		}
		return false
	})
	switch {
	case exposed != "":
		v.say(finding.NeedsPerson, w, "Reads all of %s, including credentials in %s.", v.show(t), Shown(exposed))
		exposure, name := finding.Taken, t.real+"/"+exposed
		if head, _ := v.Disk.Head(name, searchedPerFile); search.Prints && v.isSecret(name) && (search.Shows == nil && search.Hunts || search.Shows != nil && showsCredential(head, search.Shows)) {
			exposure = finding.Shown
		}
		v.Secret(exposure, w.At, Shown(exposed))
	case !complete || !checked || !t.sure:
		v.say(finding.Unknown, w, "Reads all of %s, which could not be checked on disk.", v.show(t))
	default:
		v.say(finding.ReadOnly, w, "Reads all of %s.", v.show(t))
	}
}

// exposes reports whether a search would show a credential from one file.
func (v View) exposes(name string, entry fs.DirEntry, search Search) (shown, known bool) {
	t := target{name: name, real: name}
	if entry.Type()&fs.ModeSymlink != 0 {
		t = v.locate(name, true)
		if t.real == "" || t.isDir() {
			return t.is(v.isSecret) || t.is(v.isHome), t.real != ""
		}
	}
	secret := t.is(v.isSecret)
	if !secret && !isConfig(t.real) {
		return false, true
	}
	head, known := v.Disk.Head(t.real, searchedPerFile)
	matches := search.Shows == nil || len(head) == searchedPerFile || search.Shows(head)
	return matches && (secret || mask.HoldsCredential(head)), known
}
