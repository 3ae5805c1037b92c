package opencode

import (
	"slices"
	"strings"

	"assent/wire"
)

// In auto mode, OpenCode's user interface answers "once" to every prompt. Its server, where the plugin runs, is not told
// of that mode, and gets the same reply as from a person. This file has the two signs by which Assent knows the mode.

// autoFlags start OpenCode in auto mode.
var autoFlags = []string{"--auto", "--yolo", "--dangerously-skip-permissions", "--dangerouslySkipPermissions"}

// startsInAutoMode reports whether OpenCode's command line turns auto mode on.
func startsInAutoMode(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		flag, value, _ := strings.Cut(arg, "=")
		return slices.Contains(autoFlags, flag) && value != "false"
	})
}

// quickestPerson is the least time in which a person reads a prompt and answers it. Auto mode takes a small part of that.
const quickestPerson wire.Millis = 1000

// answeredByPerson reports whether the reply to a prompt counts as a person's. It finds an auto mode that the
// command line does not show, because it was turned on later or belongs to a client of `opencode serve`.
func answeredByPerson(open *prompt, reply *properties) bool {
	return reply.Reply != "once" || reply.At-open.askedAt >= quickestPerson
}
