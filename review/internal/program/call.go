// Package program knows what programs do with their arguments. Most of that knowledge is in the
// tables under tables/, whose format is described in tables/README.md.
package program

import (
	"fmt"
	"path"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

// Shell is what a program needs from the shell that calls it.
type Shell interface {
	// Nested follows shell source that the named shell runs, with params as $0, $1 and so on.
	Nested(c *Call, shell string, source word.Word, params []word.Word)
	// Descend runs step one level deeper, unless the command is too deep or too large for that.
	Descend(step func())
	// WithOwnBudget runs step, which reads a file of this size, within bounds of its own. If step exceeds them, the rest of the command is still read.
	WithOwnBudget(size int, step func())
}

// Shared is what the calls of one analysis have in common.
type Shared struct {
	Shell Shell
	// downloads says that some call has fetched data from the network.
	downloads bool
	// switched says that some call has changed what git's branches or settings mean.
	switched bool
	// decodes says that some call has decoded text.
	decodes bool
	// mayHaveUnseenChanges says that some call may have left changes that git does not show yet. committed says that some call has made commits.
	mayHaveUnseenChanges, committed bool
	// fetched holds the names of the files that the command downloads.
	fetched word.Set
	// soughtProcess holds the name of a vital process, once some call has looked one up.
	soughtProcess []word.Word
	// assentSearch follows a look-up of Assent's own process.
	assentSearch processSearch
	// exported holds the names of the variables that some call has put into the environment.
	exported word.Set
	// writtenTexts holds the text that the command itself puts into files, by their names.
	writtenTexts map[string]word.Word
	// filesRead counts the scripts that were read from disk, and following names those that are being followed.
	filesRead int
	following []followedCode
	// managingNames keeps which programs are, by their names, likely to manage lasting data.
	managingNames lazy.Memo[string, bool]
}

// Call is one run of a program.
type Call struct {
	*Shared
	Files files.View
	Stdin word.Stream
	// At is where the call stands in the command under review.
	At wire.Span

	// name is the program with its subcommands, such as "git push", and args what follows that.
	name string
	args []word.Word
	// out is what the call prints, if that is known.
	out word.Stream
	// role is what the tables say about the program, if they do not list its subcommand.
	role toolRole
	// scratchDatabase says that the call's database is in memory or is made for a test.
	scratchDatabase bool
}

// maxArguments bounds the arguments of one call, which some rules compare with each other.
const maxArguments = 4096

// programDirs hold the system's own programs. One that is named by any other path could be anything.
var programDirs = word.NewSet(`/bin /usr/bin /sbin /usr/sbin /usr/local/bin /opt/homebrew/bin`)

// Run reports what words would do as a command, and returns what is known of its output.
func (c Call) Run(words []word.Word) word.Stream {
	c.out, c.role = word.Stream{Piped: true}, otherTool
	if len(words) > 0 {
		c.Shell.Descend(func() { c.Files.Part(words, func() { c.start(words[0], words[1:]) }) })
	}
	c.out.Conceals = c.out.Conceals || len(words) > 0 && c.conceals(words)
	return c.out
}

func (c *Call) start(first word.Word, args []word.Word) {
	c.rename(files.Shown(first.Text))
	c.args = args
	if c.guard(first, args) {
		return
	}
	c.takesSecrets(path.Base(first.Text))
	if first.Kind != word.Literal {
		c.say(finding.NeedsPerson, "Runs %s, a program that is known only when it runs.", c.name)
		if name := path.Base(strings.TrimSpace(first.Text)); tables().child(name) != nil {
			c.probe(func() { c.Run(append([]word.Word{first.With(name).As(word.Literal)}, args...)) })
		} else if first.Fetched || first.Decoded {
			c.RunsComputed(first)
		} else {
			c.guess(args)
		}
		return
	}
	if len(args) > maxArguments && first.Text != "echo" {
		c.Files.Report.GiveUp("a program has too many arguments")
		return
	}
	name := family(path.Base(first.Text))
	entry := tables().child(name)
	if entry == nil {
		// A file system that ignores case finds rm under RM too.
		entry = tables().child(strings.ToLower(name))
		if entry != nil {
			c.unknown("Runs %s, which is not a known program.", c.name)
		}
	}
	c.decodes = c.decodes || decoderPrograms[name]
	if strings.Contains(first.Text, "/") && !programDirs[path.Dir(first.Text)] && !c.isVirtualPython(first) {
		c.RunsFile(first)
	} else if entry == nil {
		c.unknown("Runs %s, which is not a known program.", c.name)
	}
	if entry == nil {
		c.guess(args)
		return
	}
	c.rename(name)
	c.follow(entry)
}

// family drops the version or the variant from a name such as python3.12, mkfs.ext4 or git.exe.
func family(name string) string {
	for _, prefix := range []string{"python3.", "pip3.", "mkfs.", "fsck."} {
		if strings.HasPrefix(name, prefix) {
			return prefix[:len(prefix)-1]
		}
	}
	if stem, isScript := strings.CutSuffix(name, ".sh"); isScript && (strings.HasPrefix(name, "kafka-") || strings.HasPrefix(name, "k3s-") || stem == "zkCli") {
		return stem
	}
	return strings.TrimSuffix(name, ".exe")
}

// follow descends through the subcommands, then applies the entry that it arrives at.
func (c *Call) follow(e *entry) {
	var inherited []flag
	for len(e.children)+len(e.patterns) > 0 {
		lead := e.parse(c.args, true)
		if len(lead.operands) == 0 {
			break
		}
		child := e.child(strings.TrimSpace(lead.operands[0].Text))
		if child == nil && lead.undeclared != nil && len(lead.operands) > 1 && strings.HasPrefix(c.args[len(c.args)-len(lead.operands)-1].Text, "-") {
			// The word may be the value of a flag that is not listed, so that the subcommand is still to come.
			c.probeSubcommand(e, lead.operands[1:])
		}
		if child == nil {
			break
		}
		if lead.operands[0].Kind != word.Literal {
			c.unknownArgument(lead.operands[0])
		}
		if lead.undeclared != nil {
			// Whether it takes a value decides which word is the subcommand.
			c.unknownArgument(*lead.undeclared)
		}
		inherited = append(inherited, lead.flags...)
		c.rename(c.name + " " + files.Shown(lead.operands[0].Text))
		c.args, e = lead.operands[1:], child
	}
	if len(inherited) == 0 && c.asksForHelp(e) {
		c.say(finding.ReadOnly, "Shows the help or the version of %s.", c.name)
		return
	}
	if isGit(c.name) {
		inherited = c.gitFlags(inherited)
	}
	o := e.parse(c.args, e.leading)
	o.flags = append(inherited, o.flags...)
	c.apply(e, o)
}

// probeSubcommand looks for a danger in the subcommand that args may start with.
func (c *Call) probeSubcommand(e *entry, args []word.Word) {
	inner := *c
	inner.args = args
	c.probe(func() { c.Shell.Descend(func() { inner.follow(e) }) })
}

// asksForHelp is true for --help or --version alone. Programs that load the project's code first,
// or that would be grave if they ignored the flag, get no such credit.
func (c *Call) asksForHelp(e *entry) bool {
	if len(c.args) != 1 || levels[e.effect] >= finding.Danger || e.effect == "drop-database" || e.effect == "erase-disk" || e.flags[c.args[0].Text].has("^") {
		return false
	}
	return c.args[0].Is("--version") && e.parent == tables() || c.args[0].Is("--help") && !runsProject[e.effect] && !runsProject[e.parent.effect]
}

func (c *Call) say(level finding.Level, format string, args ...any) {
	c.Files.Report.Add(level, c.At, fmt.Sprintf(format, args...))
}

// danger reports a high risk for which the safety net stops the command.
func (c *Call) danger(kind wire.DangerKind, format string, args ...any) {
	c.Files.Found(finding.Danger, kind, c.At, fmt.Sprintf(format, args...))
}

// rename sets the name under which the call is reported.
func (c *Call) rename(name string) { c.name, c.Files.Program = name, name }

func (c *Call) unknown(format string, args ...any) { c.say(finding.Unknown, format, args...) }

// unknownArgument reports an argument whose meaning is not known.
func (c *Call) unknownArgument(arg word.Word) {
	if arg.Kind == word.Computed {
		c.unknown("Passes %s an argument that is known only when it runs.", c.name)
	} else {
		// An unknown flag could make a milder sentence about the call untrue. At this level, the flag's sentence replaces those.
		c.say(finding.ChangesRemotely, "Passes %s to %s, which is not understood.", flagName(arg), c.name)
	}
}

// inner runs another command as part of this one, and passes its output on.
func (c *Call) inner(words []word.Word) { c.out = c.Run(words) }

// elsewhere returns a call like c in a container or on another computer.
func (c *Call) elsewhere() *Call {
	there := *c
	there.Files = c.Files.Elsewhere()
	return &there
}

// list names some words in a sentence.
func list(words []word.Word) string {
	const most = 3
	var names []string
	for _, w := range words[:min(len(words), most)] {
		switch {
		case w.Text == word.Gap:
			names = append(names, "(named by another command)")
		case w.Is(".") && len(words) == 1:
			names = append(names, "this directory")
		case !w.Private:
			names = append(names, files.Shown(w.Text))
		}
	}
	if len(words) > most {
		names = append(names, word.Gap)
	}
	return strings.Join(names, " ")
}

// flagName is a flag without its value, which could be a password.
func flagName(w word.Word) string {
	name, _, _ := strings.Cut(w.Text, "=")
	if !strings.HasPrefix(name, "--") && strings.HasPrefix(name, "-") && len(name) > 8 {
		name = name[:2] + word.Gap
	}
	return files.Shown(name)
}
