package check

import (
	"fmt"
	"path"
	"strings"

	"assent/wire"
)

// maxCommands and maxCommand bound the number and the length of the commands in one cover. A cover that would exceed either lists no commands.
const (
	maxCommands = 8
	maxCommand  = 1024
)

// covers returns what This session and Always would allow of a call.
func covers(judged *wire.Review) (covers []wire.Cover) {
	for _, danger := range judged.Dangers {
		cover := wire.Cover{Words: danger.Program + " can " + danger.Words}
		// Two kinds get no key, and so no lasting approval: code that cannot be read, which could do anything, and a change to what needs approval.
		if danger.Kind != wire.DangerHidden && danger.Kind != wire.DangerApprovals {
			cover.Key = fmt.Sprintf("safety net: %s (%s)", danger.Program, danger.Kind)
			cover.Commands = plainCommands(judged.Parts, danger.Program)
		}
		covers = append(covers, cover)
	}
	return covers
}

// plainCommands returns the high-risk commands that run a program. It returns none if any has an argument with spaces. Such an argument
// may be code, and an agent that allows `python -c` has not been told to allow whatever that code does.
func plainCommands(parts []wire.Part, program string) (commands []string) {
	name, _, _ := strings.Cut(program, " ")
	for _, part := range parts {
		if part.Risk != wire.RiskHigh || len(part.Words) == 0 || path.Base(part.Words[0].Text) != name {
			continue
		}
		var words []string
		for _, word := range part.Words {
			words = append(words, word.Text)
		}
		command := strings.Join(words, " ")
		if len(strings.Fields(command)) != len(words) || strings.ContainsAny(command, "(;") || len(command) > maxCommand || len(commands) == maxCommands {
			return nil
		}
		commands = append(commands, command)
	}
	return commands
}
