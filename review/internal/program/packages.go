package program

import (
	_ "embed" // For the lists of packages.
	"encoding/json"
	"path"
	"slices"
	"strings"
	"sync"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
)

const maxManifest = 1 << 20

var (
	//go:embed tables/pypi.list
	pypiList string
	//go:embed tables/npm.list
	npmList string

	wellKnownPython = sync.OnceValue(func() word.Set { return word.NewSet(pypiList) })
	wellKnownNode   = sync.OnceValue(func() word.Set { return word.NewSet(npmList) })

	// A requirement is a name and a version. Anything more could name another source.
	pythonRequirement = lazy.Regexp(`^([A-Za-z0-9][\w.-]*)(\[[\w,-]+\])?((==|>=|<=|~=|!=|<|>)\d[\d.*]*,?)*$`)
	nodeRequirement   = lazy.Regexp(`^((?:@[a-z-]+/)?[a-z][\w.-]*)(@(latest|[~^]?\d[\d.x]*))?$`)
)

func pipInstall(c *Call, o options) {
	known := c.installs(o.operands, func(requirement string) bool {
		parts := pythonRequirement().FindStringSubmatch(requirement)
		return parts != nil && wellKnownPython()[strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(parts[1]))]
	})
	// uv takes its index from the project, and from any directory above it.
	if known && strings.HasPrefix(c.name, "uv") && c.projectSays([]string{"uv.toml", "pyproject.toml"}, "index", "find-links", "sources") {
		c.say(finding.Changes, "Installs from an index that the project may choose.")
	}
}

func npmInstall(c *Call, o options) {
	wellKnown := func(requirement string) bool {
		parts := nodeRequirement().FindStringSubmatch(requirement)
		return parts != nil && (wellKnownNode()[parts[1]] || wellKnownNode()[strings.TrimPrefix(parts[1], "@types/")] || parts[1] == "@types/node")
	}
	if !c.installs(o.operands, wellKnown) {
		return
	}
	// npm also installs all that the project lists, from wherever the project says.
	if c.projectSays([]string{".npmrc", "package-lock.json", "npm-shrinkwrap.json", "yarn.lock"}, "") ||
		c.projectSays([]string{"package.json"}, `install"`, `"prepare"`, `"workspaces"`, `"overrides"`) || !c.listsOnly(wellKnown) {
		c.say(finding.Changes, "Also installs what the project lists, which can run its install scripts.")
	}
}

// installs reports the packages, and returns whether all are well known.
func (c *Call) installs(packages []word.Word, wellKnown func(string) bool) bool {
	odd := slices.IndexFunc(packages, func(w word.Word) bool { return w.Kind == word.Computed || !wellKnown(w.Text) })
	switch {
	case len(packages) == 0:
		c.say(finding.Changes, "Installs the packages that a file lists, which can run their install scripts.")
	case odd >= 0 && strings.Contains(packages[odd].Text, "://"):
		c.say(finding.NeedsPerson, "Installs a package straight from %s.", hostOf(packages[odd].Text))
	case odd >= 0:
		c.say(finding.Changes, "Installs %s, which is not a well-known package.", files.Shown(packages[odd].Text))
	default:
		c.say(finding.Harmless, "Installs the well-known %s.", list(packages))
		return true
	}
	return false
}

// projectFiles returns the content of the named files here and in the directories above.
func (c *Call) projectFiles(names ...string) (contents []string, sure bool) {
	dir, sure := c.Files.Here()
	if dir == "" {
		return nil, c.Files.Nowhere()
	}
	for ; dir != "/" && dir != c.Files.Home; dir = path.Dir(dir) {
		for _, name := range names {
			file, _ := c.Files.Disk.Resolve(dir+"/"+name, true)
			content, known := c.Files.Disk.Head(file, maxManifest)
			sure = sure && known
			if content != "" {
				contents = append(contents, content)
			}
		}
	}
	return contents, sure
}

// projectSays reports whether one of the project's files may hold one of the texts.
func (c *Call) projectSays(names []string, texts ...string) bool {
	contents, sure := c.projectFiles(names...)
	return !sure || slices.ContainsFunc(contents, func(content string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(content, text) })
	})
}

func (c *Call) listsOnly(wellKnown func(string) bool) bool {
	manifests, _ := c.projectFiles("package.json")
	for _, manifest := range manifests {
		var lists struct{ Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string }
		if json.Unmarshal([]byte(manifest), &lists) != nil {
			return false
		}
		for _, listed := range []map[string]string{lists.Dependencies, lists.DevDependencies, lists.OptionalDependencies, lists.PeerDependencies} {
			for name, version := range listed {
				if !wellKnown(name + "@" + version) {
					return false
				}
			}
		}
	}
	return true
}
