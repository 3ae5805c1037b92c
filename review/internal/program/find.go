package program

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/word"
)

var (
	findTests = word.NewSet(`-empty -executable -readable -writable -nouser -nogroup -true -false -depth -d -xdev -mount -daystart -noleaf
		-prune -quit -a -and -ignore_readdir_race -nowarn ( ) -print -print0`)
	findValueTests = word.NewSet(`-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size
		-perm -user -group -uid -gid -mtime -mmin -atime -amin -ctime -cmin -newer -anewer -cnewer -newermt -newerat -newerct -links
		-inum -samefile -fstype -maxdepth -mindepth -used`)
)

// finder follows the expression of one find.
type finder struct {
	*Call
	roots []word.Word
	// names are patterns of which every file that gets this far matches one. None means any name.
	names []string
	// loose says that the expression has alternatives, so no test is sure to have been applied.
	loose bool
	// follows says that links are followed out of the roots, and noisy that more than names is printed.
	follows, noisy bool
	// onlyEmpty says that only empty files and directories get this far.
	onlyEmpty bool
}

func find(c *Call, o options) {
	f, args := finder{Call: c}, c.args
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-X", "-x", "-s"}, args[0].Text) {
		f.follows, args = f.follows || args[0].Is("-L") || args[0].Is("-H"), args[1:]
	}
	for len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") && !args[0].Is("(") && !args[0].Is("!") {
		f.roots, args = append(f.roots, args[0]), args[1:]
	}
	if len(f.roots) == 0 {
		f.roots = []word.Word{{Text: ".", At: c.At}}
	}
	if at := slices.IndexFunc(c.args, func(w word.Word) bool { return w.Kind == word.Computed }); at >= 0 {
		c.unknownArgument(c.args[at])
	}
	f.follows = f.follows || slices.ContainsFunc(args, func(w word.Word) bool { return w.Is("-follow") })
	early := false
	for len(args) > 0 {
		early = early || f.names == nil && (args[0].Is("-print") || args[0].Is("-print0"))
		args = f.step(args)
	}
	if !f.noisy && !early {
		c.out.Paths = f.found()
	}
	look(c, o)
}

// step takes one term of the expression, and returns the rest.
func (f *finder) step(args []word.Word) []word.Word {
	term, rest := args[0], args[1:]
	if names, after := nameChoice(args); names != nil {
		if f.names == nil {
			f.names = names
		}
		return after
	}
	switch text := term.Text; {
	case text == "!" || text == "-not":
		// A negated test does not narrow the files. A single test is skipped, and anything longer makes the expression loose.
		if len(rest) > 1 && findValueTests[rest[0].Text] {
			return rest[2:]
		}
		if len(rest) > 0 && rest[0].Is("-empty") {
			return rest[1:]
		}
		f.loose = true
	case text == "-o" || text == "-or" || text == ",":
		f.loose = true
	case text == "-empty":
		f.onlyEmpty = true
	case findTests[text], text == "-follow":
	case text == "-ls":
		f.noisy = true
	case (findValueTests[text] || text == "-printf") && len(rest) > 0:
		f.noisy = f.noisy || text == "-printf"
		return rest[1:]
	case text == "-delete" && f.onlyEmpty && !f.loose:
		f.say(finding.NeedsPerson, "Deletes what is empty in %s.", list(f.roots))
	case text == "-delete":
		for _, found := range f.found() {
			found.At = f.At
			f.Files.Delete(found, true)
		}
	case text == "-exec" || text == "-execdir" || text == "-ok" || text == "-okdir":
		return f.exec(text, rest)
	case strings.HasPrefix(text, "-fprint") && len(rest) > 0, text == "-fls" && len(rest) > 0:
		f.Files.Write(rest[0], files.Replace)
		f.unknown("Has find write a file.")
		return rest[1:]
	default:
		f.unknownArgument(term)
	}
	return rest
}

// nameChoice reads "-name A" or "( -name A -o -name B … )".
func nameChoice(args []word.Word) (names []string, rest []word.Word) {
	isName := func(i int) bool {
		return i+1 < len(args) && (args[i].Is("-name") || args[i].Is("-iname")) && args[i+1].Kind == word.Literal && !strings.Contains(args[i+1].Text, "/")
	}
	if isName(0) {
		return []string{args[1].Text}, args[2:]
	}
	for i := 1; args[0].Is("(") && isName(i) && i+2 < len(args); i += 3 {
		names = append(names, args[i+1].Text)
		if args[i+2].Is(")") {
			return names, args[i+3:]
		} else if !args[i+2].Is("-o") {
			break
		}
	}
	return nil, nil
}

// found returns words for at least the files that get this far.
func (f *finder) found() []word.Word {
	const most = 64
	names := f.names
	if names == nil || f.loose {
		names = []string{"*"}
	}
	if f.follows || len(names)*len(f.roots) > most {
		return []word.Word{f.roots[0].With(f.roots[0].Text + "/" + word.Gap).As(word.Computed)}
	}
	var found []word.Word
	for _, root := range f.roots {
		for _, name := range names {
			if root.Pattern() || disk.Match(name, path.Base(root.Text), true) {
				found = append(found, root)
			}
			below := root.With(strings.TrimSuffix(root.Text, "/") + "/**/" + name).As(word.Search)
			if root.Kind == word.Computed || root.Kind == word.Literal && strings.ContainsAny(root.Text, `*?[\`) {
				below.Kind = word.Computed
			}
			found = append(found, below)
		}
	}
	return found
}

func (f *finder) exec(action string, args []word.Word) []word.Word {
	f.noisy = true
	end := 0
	for end < len(args) && !args[end].Is(";") && (!args[end].Is("+") || end == 0 || !args[end-1].Is("{}")) {
		end++
	}
	if end == 0 || end == len(args) {
		f.unknown("Gives find an incomplete %s.", action)
	}
	call := *f.Call
	call.Stdin = word.Stream{Piped: f.Stdin.Piped}
	if strings.HasSuffix(action, "dir") {
		f.unknown("Runs a command in each directory that find visits.")
	}
	for _, found := range f.found() {
		call.Run(substitute(args[:end], "{}", found))
	}
	return args[min(end+1, len(args)):]
}
