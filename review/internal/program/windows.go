package program

import (
	"regexp"
	"strings"

	"assent/review/internal/lazy"
	"assent/review/internal/word"
	"assent/wire"
)

var (
	// windowsDangers match the commands of cmd and PowerShell that no table describes.
	windowsDangers = []struct {
		pattern func() *regexp.Regexp
		kind    wire.DangerKind
		does    string
	}{
		{lazy.Regexp(`(?i)\b(?:irm|iwr|invoke-(?:webrequest|restmethod)|curl)\b.*\|\s*(?:iex|invoke-expression)\b|\b(?:iex|invoke-expression)\b.*(?:downloadstring|irm|iwr)`), wire.DangerDownload, "Runs code straight from the network."},
		{lazy.Regexp(`(?i)\b(?:remove-item|ri|rm|del|rd|rmdir|erase)\s(?:.*\s)?(?:-r\w*|/s)\b`), wire.DangerFiles, "Deletes a folder with all that is in it."},
		{lazy.Regexp(`(?i)\b(?:format-volume|clear-disk|remove-partition|format\s+[a-z]:|diskpart|cipher\s+/w|bcdedit|stop-computer|restart-computer|set-mppreference)`), wire.DangerSystem, "Changes a disk or the system."},
	}
)

// evaluatesInput is for PowerShell's iex, which is also the name of Elixir's shell.
func evaluatesInput(c *Call, o options) {
	group(c, o)
	if c.Stdin.Piped && len(o.operands) == 0 {
		c.runsInput()
	}
}

// windowsShell is for cmd and PowerShell. Their syntax is not analysed, but programs are called much as in bash.
func windowsShell(c *Call, _ options) {
	c.unknown("Runs %s code, which is not analysed.", c.name)
	args := c.args
	for len(args) > 0 && len(args[0].Text) > 1 && (args[0].Text[0] == '-' || args[0].Text[0] == '/' && len(args[0].Text) <= 3) {
		flag := strings.ToLower(args[0].Text)
		if flag == "-e" || flag == "-ec" || strings.HasPrefix(flag, "-en") {
			c.danger(wire.DangerHidden, "Runs code that cannot be seen in the command.")
		} else if (flag == "-executionpolicy" || flag == "-ep") && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	source := word.Join(args)
	if input, seen := c.Stdin.Seen(); len(args) == 0 && seen {
		source = input
	} else if len(args) == 0 {
		c.runsInput()
	}
	for _, danger := range windowsDangers {
		if danger.pattern().MatchString(source.Text) && !strings.Contains(strings.ToLower(source.Text), "-whatif") {
			c.danger(danger.kind, "%s", danger.does)
		}
	}
	c.probeLine(source.With(strings.ReplaceAll(source.Text, `\`, "/")))
	c.skim(source)
}
