package files

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"assent/review/internal/lazy"
	"assent/review/internal/word"
)

// The safety net lets files with these names be deleted. None of these lists makes a command approved.
var (
	scrapFiles = word.NewSet(`.log .tmp .temp .bak .orig .rej .swp .swo .out .pid .lock .o .a .so .obj .class .pyc .pyo .tsbuildinfo .map .prof .cov
		.coverage .DS_Store .whl .aux .toc .gcda .gcno .test`)
	scrapDirs = word.NewSet(`tmp temp .tmp cache caches .cache logs bin vendor deps generated gen .terraform pods deriveddata .npm .yarn .pnpm-store
		.m2 .gradle .expo .docusaurus .astro .serverless .aws-sam cdk.out .wrangler .ipynb_checkpoints bower_components site-packages env .build`)
	// scrapName matches a name that says that its file, variable or database is for tests or is temporary.
	scrapName = lazy.Regexp(`(?i)(^|[^a-z])(tmp|temp|scratch|test|cache|build|dist|out|output|work|venv|coverage|staging_?dir)(dir|file)?\d*([^a-z]|$)`)
	// databases are the extensions of files that no editor or build can make again.
	databases = word.NewSet(`.db .sqlite .sqlite3 .dump .duckdb .mdb .rdb .kdbx .tfstate .qcow2 .vmdk`)
	// systemCaches are the system's places that package managers and services fill again.
	systemCaches = strings.Fields(`/var/cache /var/lib/apt/lists /run /var/run /var/lock`)
	// installPlaces are where installing a program adds files.
	installPlaces = strings.Fields(`/usr/local/bin /usr/local/lib /usr/local/share /usr/local/include /usr/local/go /usr/share/keyrings /opt/homebrew
		/etc/apt/sources.list.d /etc/apt/keyrings /etc/yum.repos.d /applications /var/log`)
)

// IsScrap reports whether a path is, by its last names, build output, a cache, a log or something temporary.
func IsScrap(name string) bool {
	name = strings.TrimRight(name, "/*")
	base := path.Base(name)
	parts := strings.Split(strings.ToLower(name), "/")
	inCache := slices.ContainsFunc(parts, func(part string) bool {
		return part == ".cache" || part == "caches" || part == ".npm" || part == "$tmpdir" || toolDirs[part] != ""
	})
	return hasOutputName(name) || scrapFiles[path.Ext(base)] || strings.HasSuffix(base, "~") || scrapDirs[strings.ToLower(base)] ||
		len(parts) > 1 && (parts[len(parts)-2] == "tmp" || parts[len(parts)-2] == "cache") || inCache || underAny(name, systemCaches)
}

// namesScrap reports whether the last part of a name says that it is for tests or is temporary.
func namesScrap(name string) bool {
	return scrapName().MatchString(path.Base(strings.TrimRight(name, "/*")))
}

// isKeptData reports whether a file is a database that is not made for tests.
func isKeptData(name string) bool { return databases[path.Ext(name)] && !namesScrap(name) }

func (v View) inTemp(name string) bool {
	return underAny(path.Dir(name), tempDirs) && !under(name, v.Home) && !under(name, v.origin) && !under(v.origin, name)
}

// isExpendable reports whether the safety net lets t be deleted with all that is in it.
func (v View) isExpendable(t target) bool {
	name := t.name
	if under(name, v.origin) {
		name = name[len(v.origin):]
	}
	switch {
	case v.holdsMoved(t), t.real != "" && path.Base(t.real) != path.Base(t.name):
		return false
	case v.inTemp(t.name):
		return true
	case !IsScrap(name) || isKeptData(name):
		return false
	}
	// A tool's own directory is too large to search. Any other directory is searched, because a person may keep data in it.
	keeps := false
	if t.isDir() && toolDirs[path.Base(name)] == "" && !strings.Contains(strings.ToLower(name), "cache") {
		v.Disk.Walk(t.real, func(name string, entry fs.DirEntry) bool {
			keeps = keeps || !entry.IsDir() && isKeptData(name) || entry.Name() == ".git"
			return !keeps && !vendored[entry.Name()]
		})
	}
	return !keeps
}

// isOwn reports whether t lies in the project or the directory in which the command starts, or is temporary.
func (v View) isOwn(t target) bool {
	return !path.IsAbs(t.name) || under(t.name, v.origin) || v.inTemp(t.name) || t.real != "" && v.inProject(t.real) ||
		v.Remote && !v.Lost && under(t.name, v.Dir)
}

// isInstalling reports whether a change to t is of the kind that installing or running a program makes.
func (v View) isInstalling(t target) bool {
	return underAny(strings.ToLower(t.name), installPlaces) || underAny(t.name, systemCaches) || under(t.name, v.Home+"/.local/bin")
}

// Receives records that a file which is worth keeping is moved to destination, so that deleting it there is a loss.
func (v View) Receives(source, destination word.Word) {
	if name := v.Name(source); !v.inTemp(name) && !IsScrap(source.Text) {
		v.moved = append(v.moved, v.Name(destination))
	}
}

func (v View) holdsMoved(t target) bool {
	return slices.ContainsFunc(v.moved, func(moved string) bool { return under(moved, t.name) })
}

// temporaryPrefix starts the name that stands for what mktemp makes.
const temporaryPrefix = "/tmp/tmp.XXXXXXXXXX"

// Temporary returns a name for a new temporary file or directory.
func (v View) Temporary() string {
	name := temporaryPrefix
	if len(v.temporaries) > 0 {
		name = fmt.Sprintf("%s-%d", temporaryPrefix, len(v.temporaries)+1)
	}
	v.temporaries = append(v.temporaries, name)
	return name
}

// IsTemporary reports whether a path starts with a name from [View.Temporary].
func IsTemporary(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// IsScratchDatabase reports whether w names a database in memory, or one that is temporary or for tests.
func (v View) IsScratchDatabase(w word.Word) bool {
	return w.Is(":memory:") || w.Is("") || v.inTemp(v.Name(w)) || namesScrap(w.Text)
}
