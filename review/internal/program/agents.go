package program

import (
	"slices"
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/finding"
	"assent/review/internal/program/tables/agents"
	"assent/review/internal/word"
)

// agentCommand is for the program of an agent whose subcommands are in the table of agents.
func agentCommand(c *Call, o options) {
	agent := agents.ByProgram(c.name)
	if onlyAsksForHelp(c.args) {
		c.say(finding.ReadOnly, "Shows the help or the version of %s.", c.name)
		return
	}
	if slices.ContainsFunc(agent.Administration.UnaskedVariables, func(name string) bool { return c.exported[name] }) {
		c.loosens("Starts %s with a variable that can turn its approvals off.", agent.Title)
		return
	}
	var operands strings.Builder
	for _, operand := range o.operands {
		if operand.Kind != word.Literal {
			operand.Text = word.Gap
		}
		operands.WriteString(strings.ToLower(operand.Text) + " ")
	}
	for _, command := range agent.Administration.Commands {
		if sentence, matches := describe(command, operands.String(), o.flags); matches {
			c.reportAgentCommand(command, sentence)
			return
		}
	}
}

// describe returns the command's sentence for a call, and whether the command matches the call.
func describe(command agents.Command, operands string, flags []flag) (sentence string, matches bool) {
	if len(command.Flags) > 0 && !slices.ContainsFunc(flags, func(f flag) bool { return spellsOneOf(f.name, command.Flags) }) {
		return "", false
	}
	if command.Operands == nil {
		return command.Sentence, true
	}
	groups := command.Operands().FindStringSubmatch(operands)
	if len(groups) > 1 {
		return strings.Replace(command.Sentence, "%", files.Shown(groups[1]), 1), true
	}
	return command.Sentence, groups != nil
}

// spellsOneOf reports whether a flag is one of the listed flags, or is at least the first two letters of a long one.
func spellsOneOf(name string, listed []string) bool {
	return slices.ContainsFunc(listed, func(whole string) bool {
		return name == whole || len(name) >= len("--ab") && strings.HasPrefix(whole, name)
	})
}

func (c *Call) reportAgentCommand(command agents.Command, sentence string) {
	switch command.Effect {
	case agents.Shows:
		c.say(finding.Changes, "%s", sentence)
	case agents.NeedsPerson:
		c.say(finding.NeedsPerson, "%s", sentence)
	case agents.Endangers:
		c.danger(command.Danger, "%s", sentence)
	case agents.Loosens:
		c.loosens("%s", sentence)
	case agents.RemovesAssent:
		c.administers(sentence)
	}
}

// guardAgentStart reports a call that starts an agent which would ask about nothing.
func (c *Call) guardAgentStart(name string, args []word.Word) {
	agent := agents.ByProgram(name)
	if agent != nil && slices.ContainsFunc(args, func(arg word.Word) bool {
		flag, value, _ := strings.Cut(arg.Text, "=")
		return slices.Contains(agent.UnaskedArguments, flag) || slices.Contains(agent.UnaskedArguments, value)
	}) {
		c.loosens("Starts %s with an option that can turn its approvals off.", name)
	}
}

// guardSlashCommand reports text that turns an agent's approvals off when it is typed into that agent's terminal.
func (c *Call) guardSlashCommand(first word.Word) {
	for _, agent := range agents.Administered {
		if first.Is(agent.Administration.UnaskedSlashCommand) {
			c.loosens("Types the command that turns %s's approvals off.", agent.Title)
		}
	}
}

// guardDashboard reports an address at which an agent's dashboard changes its settings.
func (c *Call) guardDashboard(arg word.Word) {
	for _, agent := range agents.Administered {
		if strings.Contains(arg.Text, "/") && agent.Administration.SettingsAddress().MatchString(arg.Text) {
			c.loosens("Calls the part of %s's dashboard that changes its settings.", agent.Title)
		}
	}
}
