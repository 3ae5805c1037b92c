package program

import (
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
)

var (
	enterKeys = word.NewSet(`enter c-m c-j kpenter`)
	// typedEnter has the ways to write the Enter key in the text that screen types.
	typedEnter = strings.NewReplacer(`\n`, "\n", `\r`, "\n", `\015`, "\n", `^M`, "\n")
)

// runsLine follows a command that is given as one line for a shell, or as several words.
func (c *Call) runsLine(words []word.Word) {
	if len(words) == 1 {
		c.Shell.Nested(c, "bash", words[0], nil)
	} else {
		c.Run(words)
	}
}

// startsElsewhere is for a program that runs its operands, or else its input, later or with other rights.
func startsElsewhere(c *Call, o options) {
	c.say(finding.NeedsPerson, "Runs a command outside this shell, through %s.", c.name)
	c.Run(c.assignments(o.operands))
}

// startsAfter is startsElsewhere with one operand of its own first, such as a directory.
func startsAfter(c *Call, o options) {
	startsElsewhere(c, options{operands: o.operands[min(1, len(o.operands)):]})
}

// runsPackage is for a program that runs a package's command, which may be anything that has that name.
func runsPackage(c *Call, o options) {
	if len(o.operands) == 0 {
		group(c, o)
		return
	}
	c.unknown("Runs %s %s, which is not understood.", c.name, list(o.operands[:1]))
	c.Files.Report.Opaque()
	command := slices.Clone(c.args[slices.Index(c.args, o.operands[0]):])
	if slices.Contains(agents.GuardedPrograms, plainName(command[0].Text)) {
		c.Run(command)
		return
	}
	command[0] = command[0].With(strings.TrimSuffix(strings.TrimSuffix(plainName(command[0].Text), "-tools"), "-cli"))
	c.probe(func() { c.Run(command) })
	for _, line := range o.values("-c", "--call") {
		c.probeLine(line)
	}
}

// schedules is for a program that runs its input later.
func schedules(c *Call, o options) {
	c.say(finding.NeedsPerson, "Schedules a command to run later.")
	if c.Stdin.Text != nil {
		c.Shell.Nested(c, "bash", *c.Stdin.Text, nil)
	}
	for _, file := range o.values("-f") {
		c.RunsFile(file)
	}
}

// lineOrWords is for a program that takes a line after -c, or else a command after one operand of its own or after -u.
func lineOrWords(c *Call, o options) {
	c.unknown("Runs a command through %s.", c.name)
	command := o.operands
	if !o.has("-u", "--user") {
		command = command[min(1, len(command)):]
	}
	if at := slices.IndexFunc(command, func(w word.Word) bool { return w.Is("-c") || w.Is("--command") }); at >= 0 && startsWithDash(command[0]) {
		command = command[at+1 : min(at+2, len(command))]
	}
	if lines := o.values("-c", "--command"); len(lines) > 0 {
		command = lines[:1]
	}
	c.runsLine(command)
}

// tmux takes several commands, with a semicolon between them.
func tmux(c *Call, o options) {
	c.say(finding.Changes, "Controls a terminal session, in which anything can run.")
	commands := tables().child("tmux-command")
	for rest := o.operands; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(w word.Word) bool { return w.Is(";") })
		if end < 0 {
			end = len(rest)
		}
		if e := commands.child(rest[0].Text); e != nil && end > 0 {
			handlers[e.effect](c, e.parse(rest[1:end], true))
		}
		rest = rest[min(end+1, len(rest)):]
	}
}

func tmuxRuns(c *Call, o options) { c.runsLine(o.operands) }

// tmuxTypes follows the keys that are typed into a session as a line for a shell.
func tmuxTypes(c *Call, o options) {
	keys := slices.Clone(o.operands)
	for i, key := range keys {
		if enterKeys[strings.ToLower(key.Text)] {
			keys[i] = key.With("\n")
		}
	}
	c.types(word.Join(keys))
}

// types follows text that is typed into a terminal. A key or a word alone is more likely an answer than a command.
func (c *Call) types(text word.Word) {
	if strings.ContainsAny(strings.TrimSpace(text.Text), " /") {
		c.Shell.Nested(c, "bash", text, nil)
	}
}

func screen(c *Call, o options) {
	c.say(finding.Changes, "Controls a terminal session, in which anything can run.")
	switch {
	case len(o.operands) > 1 && o.operands[0].Is("stuff"):
		text := word.Join(o.operands[1:])
		c.types(text.With(typedEnter.Replace(text.Text)))
	case o.has("-X", "-r", "-R", "-x", "-l"), o.has("-d", "-D") && !o.has("-m"):
		// The operand is a session, or one of screen's own commands.
	default:
		c.Run(o.operands)
	}
}
