package program

import (
	"path"
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/finding"
	"assent/review/internal/lazy"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	// assentShows are the commands that only show something. Only the owner may run a command that is not named in this file.
	assentShows = word.NewSet(`status review log help completion`)
	// assentAsks are the commands that an agent may use, and that do more than show.
	assentAsks = word.NewSet(`ask askpass doctor demo`)
	// assentLists only show something, unless they are given more than a profile.
	assentLists = word.NewSet(`devices mode`)
	helpFlags   = word.NewSet(`-h --help -v --version`)

	// administration matches the start of a command that is so grave that it counts even inside other text.
	administration = `assent\W{1,8}(?:setup|connect|disconnect|run|relay|pair|reset|phone|service|uninstall|backup|restore|devices\W+remove|mode\W+(?:off|smart|manual))\b`
	// agentAdministration has such a pattern for each agent, and administers matches any of them.
	agentAdministration = agents.Each(agents.Administered, func(a *agents.Agent) string { return a.Program + " " + a.Administration.GraveCommand })
	administers         = lazy.Regexp(`(?i)^(?:` + administration + `|` + strings.Join(agentAdministration, "|") + `)`)
	// codeAdministers matches such a command as the first argument of a function that starts programs.
	codeAdministers = lazy.Regexp(`(?i)(?:(?:system|popen|run|call|output|exec[lvfs]?\w{0,8}|spawn\w{0,8}|terminal)[( ]\W{0,8}(?:command=\W{1,2})?|` + "`" + `)(?:[\w./~-]{0,200}/)?` + administration)
	// pathJoint is what stands between the parts of a path in code, as in Path.home() / ".config" / "assent".
	pathJoint = lazy.Regexp(`["']\)? ?[/,+] ?["']/?`)
)

// plainName is the name of a program without its folder, its version as npx takes it, or its letter case.
func plainName(text string) string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(text)), "@")
	return strings.TrimSuffix(name, ".exe")
}

// guard looks in any call for what acts on Assent. It reports whether it has judged the call in place of the tables.
func (c *Call) guard(first word.Word, args []word.Word) (judged bool) {
	name := plainName(first.Text)
	for _, own := range agents.GuardedPrograms {
		disguised := name == own && path.Base(first.Text) != own || name == own && first.Kind != word.Literal
		if disguised || first.Pattern() && strings.Trim(name, "*?") != "" && disk.Match(name, own, false) {
			c.unknown("Runs %s, which may be %s.", c.name, own)
			c.Run(append([]word.Word{first.With(own).As(word.Literal)}, args...))
			return true
		}
	}
	if name != "echo" && name != "printf" && name != "assent" {
		for _, arg := range args {
			c.Files.GuardArgument(arg)
			c.guardDashboard(arg)
		}
	}
	c.Files.GuardArgument(first.With(".").As(word.Literal))
	c.guardSlashCommand(first)
	c.guardProcess(name, args)
	c.guardAgentStart(name, args)
	return false
}

func (c *Call) administers(sentence string) {
	c.Files.Guard(wire.GuardAdministers, c.At, "%s", sentence)
}

func (c *Call) loosens(format string, args ...any) {
	c.Files.Guard(wire.GuardLoosens, c.At, format, args...)
}

// startsAdministration reports whether some arguments of an unknown program read as a grave command of Assent or of an agent.
func startsAdministration(args []word.Word) bool {
	const enough = 8
	name := plainName(args[0].Text)
	return slices.Contains(agents.GuardedPrograms, name) && administers().MatchString(name+" "+word.Join(args[1:min(len(args), enough)]).Text)
}

func assent(c *Call, _ options) {
	args := slices.DeleteFunc(slices.Clone(c.args), func(w word.Word) bool { return w.Is("--json") })
	command := ""
	if len(args) > 0 && args[0].Kind == word.Literal {
		command = strings.ToLower(args[0].Text)
	}
	switch {
	case onlyAsksForHelp(args):
		c.say(finding.ReadOnly, "Shows the help or the version of assent.")
	case assentShows[command], assentLists[command] && onlyNamesProfile(args[1:]):
		c.say(finding.ReadOnly, "Runs assent %s, which changes nothing.", command)
	case assentAsks[command]:
		c.say(finding.Changes, "Runs assent %s, which may put a request on your devices.", command)
	default:
		// With no command it runs setup, and after a flag any word may be the command.
		c.administers("Administers Assent, which decides what may run.")
	}
}

func onlyAsksForHelp(args []word.Word) bool {
	return slices.ContainsFunc(args, startsWithDash) &&
		!slices.ContainsFunc(args, func(w word.Word) bool { return startsWithDash(w) && !helpFlags[w.Text] })
}

func onlyNamesProfile(args []word.Word) bool {
	literal := !slices.ContainsFunc(args, func(w word.Word) bool { return w.Kind != word.Literal })
	return len(args) == 0 || literal && (len(args) == 1 && strings.HasPrefix(args[0].Text, "--profile=") || len(args) == 2 && args[0].Is("--profile"))
}

// lookUp is for a program that prints where another is, such as which. Its output then counts as that program's name.
func lookUp(c *Call, o options) {
	if len(o.operands) == 1 && slices.ContainsFunc(agents.GuardedPrograms, o.operands[0].Is) {
		c.out.Text = new(o.operands[0].As(word.Computed))
	}
	look(c, o)
}

// guardCode searches source that is not understood for what acts on Assent or on an agent's approvals.
func (c *Call) guardCode(source word.Word) {
	if !agents.NamesGuardedProgram(source.Text) && !strings.Contains(strings.ToLower(source.Text), "approval") {
		return
	}
	if codeAdministers().MatchString(source.Text) {
		c.administers("Has a command that administers Assent, in code that is not understood.")
	}
	paths := pathJoint().ReplaceAllString(source.Text, "/")
	for _, agent := range agents.Administered {
		if agent.Administration.LooseningCode().MatchString(source.Text) {
			c.loosens("Has code that may change what %s asks you about.", agent.Title)
		}
		// Code reads a variable by its bare name, where a shell puts a $ before it.
		paths = strings.ReplaceAll(paths, agent.FolderVariable+"/", "$"+agent.FolderVariable+"/")
	}
	for text := range strings.FieldsFuncSeq(paths, func(r rune) bool { return strings.ContainsRune("\"'`\n", r) }) {
		if strings.Contains(text, "/") {
			named := source.With(text)
			c.Files.GuardArgument(named)
			c.Files.Mention(named)
		}
	}
}
