package program

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"assent/review/internal/disk"
	"assent/wire"
)

//go:embed tables/*.txt
var tableFiles embed.FS

// entry is what the tables say about a program or one of its subcommands.
type entry struct {
	parent   *entry
	children map[string]*entry
	// patterns are the keys of children that hold a wildcard, in the order of the tables.
	patterns []string

	effect, sentence string
	// kind is the kind of its danger, or of its dangerous flags, if the tables name one.
	kind  wire.DangerKind
	flags map[string]role
	// open says that a flag which is not listed is harmless, leading that flags end at the first
	// operand, oneDash that -name is one flag, and anyCase that subcommands ignore case.
	open, leading, oneDash, anyCase bool
	// inspects says that a dangerous program also has orders that only show something.
	inspects bool
}

// role is what a flag does: zero or more of the marks that follow its name in the tables.
type role string

const roleMarks = "=<>?!^~$"

func (r role) has(mark string) bool { return strings.Contains(string(r), mark) }
func (r role) takesValue() bool     { return strings.ContainsAny(string(r), "=<>") && !r.has("?") }

// tables are read at first use, so that commands which review nothing start quickly.
var tables = sync.OnceValue(func() *entry {
	root := &entry{}
	names, _ := fs.Glob(tableFiles, "tables/*.txt")
	for _, name := range names {
		text, _ := tableFiles.ReadFile(name)
		for line := range strings.Lines(strings.ReplaceAll(string(text), "\n\t", " ")) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' {
				root.add(line)
			}
		}
	}
	return root
})

func (e *entry) add(line string) {
	columns := append(strings.Split(line, "|"), "", "", "")
	effect, kind, _ := strings.Cut(strings.TrimSpace(columns[1]), " ")
	row := entry{effect: effect, kind: wire.DangerKind(kind), sentence: strings.TrimSpace(columns[3]), flags: map[string]role{}}
	tokens := strings.Fields(columns[2])
	row.oneDash = slices.Contains(tokens, "one-dash")
	for _, token := range tokens {
		row.addFlag(token)
	}
	e.insert(strings.Fields(strings.ReplaceAll(columns[0], ", ", ",")), row)
}

func (e *entry) dangerKind() wire.DangerKind {
	if e.effect == "publish" {
		return wire.DangerRelease
	}
	return cmp.Or(e.kind, wire.DangerData)
}

func (e *entry) addFlag(token string) {
	name := strings.TrimRight(token, roleMarks)
	marks := role(token[len(name):])
	switch {
	case token == "*":
		e.open = true
	case token == "leading":
		e.leading = true
	case token == "any-case":
		e.anyCase = true
	case token == "inspects":
		e.inspects = true
	case token == "one-dash":
	case strings.HasPrefix(name, "--"), e.oneDash:
		e.flags[name] = marks
	default:
		for _, letter := range name[1:] {
			e.flags["-"+string(letter)] = marks
		}
	}
}

func (e *entry) insert(levels []string, row entry) {
	if len(levels) == 0 {
		if e.effect != "" {
			panic(fmt.Sprintf("the tables describe a command twice: as %s and as %s %q", e.effect, row.effect, row.sentence))
		}
		row.parent, row.children, row.patterns = e.parent, e.children, e.patterns
		*e = row
		return
	}
	for name := range strings.SplitSeq(levels[0], ",") {
		if e.children[name] == nil {
			if e.children == nil {
				e.children = map[string]*entry{}
			}
			e.children[name] = &entry{parent: e}
			if strings.Contains(name, "*") {
				e.patterns = append(e.patterns, name)
			}
		}
		e.children[name].insert(levels[1:], row)
	}
}

func (e *entry) child(name string) *entry {
	if e.anyCase {
		name = strings.ToLower(name)
	}
	if child := e.children[name]; child != nil {
		return child
	}
	for _, pattern := range e.patterns {
		if disk.Match(pattern, name, true) {
			return e.children[pattern]
		}
	}
	return nil
}

// role looks a flag up. A subcommand also takes the flags of the groups above it.
func (e *entry) role(name string) (role, bool) {
	for at := e; at != nil; at = at.parent {
		if r, ok := at.flags[name]; ok && (at == e || at.effect == "group" || at.effect == "redis") {
			return r, true
		}
	}
	return "", false
}

// expands returns the listed flag that starts with name, or "". Of several it takes a marked one, and then the shortest.
// A flag for a dry run counts only in full.
func (e *entry) expands(name string) (full string) {
	marked := false
	for at := e; at != nil && len(name) > len("--"); at = at.parent {
		for listed, r := range at.flags {
			if !strings.HasPrefix(listed, name) || r.has("~") || strings.Contains(listed, "=") {
				continue
			}
			grave := strings.ContainsAny(string(r), "<>!^$")
			// Where not every flag is listed, one that is not marked is likely to be a flag of its own.
			if (grave || !e.open) && (full == "" || grave && !marked || grave == marked && cmp.Or(len(listed)-len(full), strings.Compare(listed, full)) < 0) {
				full, marked = listed, grave
			}
		}
	}
	return full
}
