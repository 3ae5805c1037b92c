package program

import (
	"strings"

	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	// graveCommands are looked for among the arguments of a program that is not understood, in case it runs them.
	graveCommands = word.NewSet(`rm rimraf sudo dd shred mkfs chmod chown sh bash git curl wget kubectl docker reboot shutdown assent terraform tofu helm
		aws gcloud az psql mysql mongosh redis-cli dropdb rclone restic rsync scp ssh npm npx gh python python3 cat printenv`)
	// launchingWords stand before a command that a wrapper runs.
	launchingWords = word.NewSet(`-- exec run x`)
	// takesCode are the flags that take a name for some programs, and a statement or a command for others.
	takesCode = word.NewSet(`query q e run`)
	// runsCode are the subcommands and flags after which a program takes code.
	runsCode = word.NewSet(`ssh exec run runner r eval execute tinker shell rpc`)
	// commandFlags take a command line.
	commandFlags = word.NewSet(`-c -C -a -x --run --command --commands --cmd --exec --script --scripts --args --shell`)
)

// guess looks for signs of danger in the arguments of something that is not understood.
func (c *Call) guess(args []word.Word) {
	c.Files.Report.Opaque()
	at := embedded(args)
	c.mention(args[:at])
	if at < len(args) {
		c.probe(func() { c.Run(args[at:]) })
	}
	// Many programs have subcommands named rm and cat, so these words are also judged as verbs.
	if at < len(args) && (args[at].Is("rm") || args[at].Is("cat")) && (at == 0 || !launchingWords[args[at-1].Text]) {
		at = len(args)
	}
	c.judgeWords(args[:at])
	c.judgeTexts(args[:at])
}

// embedded returns where a known command starts among some arguments, or their number if none does.
func embedded(args []word.Word) int {
	for i, arg := range args {
		switch {
		case arg.Kind != word.Literal:
		case i > 0 && launchingWords[args[i-1].Text] && tables().child(arg.Text) != nil && (i+1 < len(args) || args[i-1].Is("--")),
			i+1 < len(args) && startsAdministration(args[i:]):
			return i
		case i+1 < len(args) && graveCommands[arg.Text] && (i == 0 || !making[args[i-1].Text] && !working[args[i-1].Text]):
			return i
		}
	}
	return len(args)
}

// probe follows something that may not be a command at all, and keeps only the dangers in it.
func (c *Call) probe(follow func()) { c.Files.Report.Probe(follow) }

// probeLine follows a text as a command line, for its dangers.
func (c *Call) probeLine(line word.Word) {
	inner := *c
	inner.Stdin = word.Stream{}
	c.probe(func() {
		c.Shell.WithOwnBudget(len(line.Text), func() { c.Shell.Nested(&inner, "bash", line.As(word.Literal), nil) })
	})
}

// judgeTexts looks for command lines and for statements of a database in the arguments and on the input.
func (c *Call) judgeTexts(args []word.Word) {
	if isHelpOrDryRun(args) {
		return
	}
	for i, arg := range args {
		flag, value, attached := strings.Cut(arg.Text, "=")
		if attached && strings.HasPrefix(flag, "-") {
			arg = arg.With(value)
		} else if i > 0 {
			flag = args[i-1].Text
		}
		switch name := strings.TrimLeft(flag, "-"); {
		case (commandFlags[flag] || runsCode[name]) && strings.Contains(arg.Text, ".") && !graveCommands[strings.Split(arg.Text, " ")[0]]:
			c.findCalls(arg, true)
			c.probeLine(arg)
		case !strings.Contains(arg.Text, " "), namingFlags[name] && !takesCode[name], name == "p":
		case startsStatement().MatchString(arg.Text), strings.Contains(arg.Text, "MATCH"):
			c.warnStatements(arg)
		case commandFlags[flag], runsCode[name], graveCommands[strings.Split(arg.Text, " ")[0]] && !strings.HasPrefix(flag, "--"):
			c.probeLine(arg)
		}
	}
	if input, seen := c.Stdin.Seen(); seen {
		c.judgeInput(input)
	}
}

// destructiveLine matches a line for an interactive program that starts with a verb of destruction. Prose has more words.
var destructiveLine = lazy.Regexp(`(?im)(?:^|;)[ \t]*(?:update )?(delete(?:all)?|m?del|destroy|drop|purge|wipe|erase|truncate|nuke|rmr?)[ \t]+\S+(?:[ \t]+\S+){0,2}[ \t]*(?:;|$)`)

// judgeInput looks for a danger in what a program that is not understood gets on its input.
func (c *Call) judgeInput(input word.Word) {
	const longest = 2048
	switch found := destructiveLine().FindStringSubmatch(input.Text[:min(len(input.Text), longest)]); {
	case startsStatement().MatchString(input.Text), wipesStore().MatchString(input.Text):
		c.warnStatements(input)
	case found != nil && !strings.HasSuffix(strings.ToLower(found[0]), " table"):
		c.danger(wire.DangerData, "Gives %s the word %q on its input, which suggests a loss.", c.name, found[1])
	case destructiveBody().MatchString(input.Text):
		c.danger(wire.DangerData, "Gives %s a message that asks for a deletion.", c.name)
	}
}
