package program

import (
	"strings"

	"assent/review/internal/word"
)

// unaskedFlags start an agent without its prompts, or without the hooks through which it asks.
var unaskedFlags = map[string]word.Set{
	"claude": word.NewSet(`--dangerously-skip-permissions --allow-dangerously-skip-permissions bypassPermissions --bare --settings --setting-sources`),
	"codex":  word.NewSet(`--dangerously-bypass-approvals-and-sandbox --yolo danger-full-access --disable`),
	"gemini": word.NewSet(`--yolo -y yolo`),
}

// guardAgentStart looks for one agent starting another that would ask about nothing.
func (c *Call) guardAgentStart(name string, args []word.Word) {
	flags := unaskedFlags[name]
	for i := 0; flags != nil && i < len(args); i++ {
		if flag, value, _ := strings.Cut(args[i].Text, "="); flags[flag] || flags[value] {
			c.loosens("Starts %s with an option that can turn its approvals off.", name)
			return
		}
	}
}
