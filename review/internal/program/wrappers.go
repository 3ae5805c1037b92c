package program

import (
	"slices"
	"strings"

	"assent/review/internal/finding"
	"assent/review/internal/word"
)

// wrap is for a program that runs its operands as a command, and adds nothing that matters.
func wrap(c *Call, o options) {
	if len(o.operands) == 0 {
		c.unknown("Runs %s with no command.", c.name)
	}
	c.inner(o.operands)
}

// launch is for a program that runs its operands as a command, in an environment of the project's choosing.
func launch(c *Call, o options) {
	c.say(finding.Changes, "Runs a command in the project's environment, through %s.", c.name)
	c.inner(o.operands)
}

// uvRun first installs the project and all that it lists, unless a flag says not to.
func uvRun(c *Call, o options) {
	if !o.has("--no-sync", "--no-project") && c.projectSays([]string{"pyproject.toml"}, "[project]") {
		c.say(finding.Changes, "May first install the project's packages, which can run their code.")
	}
	wrap(c, o)
}

// wrapAfter is wrap with one operand of its own first, such as a time limit.
func wrapAfter(c *Call, o options) {
	if len(o.operands) > 0 && o.operands[0].Kind != word.Literal {
		c.unknownArgument(o.operands[0])
	}
	wrap(c, options{operands: o.operands[min(1, len(o.operands)):]})
}

func asRoot(c *Call, o options) {
	if len(o.operands) == 0 || o.has("-s", "-i", "--shell", "--login") {
		c.say(finding.NeedsPerson, "Opens a shell as another user.")
	} else {
		c.say(finding.Changes, "Runs with another user's rights, through %s.", c.name)
	}
	for _, dir := range o.values("-D", "--chdir") {
		c.Files, _ = c.Files.Enter(dir, true)
	}
	if o.has("-e", "--edit") || c.name == "sudoedit" {
		write(c, o)
		return
	}
	c.inner(c.assignments(o.operands))
}

// assignments judges the NAME=value words before a command, and returns the command.
func (c *Call) assignments(words []word.Word) []word.Word {
	for len(words) > 0 && strings.Contains(words[0].Text, "=") {
		name, _, _ := strings.Cut(words[0].Text, "=")
		if words[0].Kind != word.Literal {
			c.unknown("Sets %s to a value that is known only when it runs.", name)
		}
		c.Export(name)
		words = words[1:]
	}
	return words
}

func env(c *Call, o options) {
	for _, dir := range o.values("-C", "--chdir") {
		c.Files, _ = c.Files.Enter(dir, true)
	}
	for _, text := range o.values("-S", "--split-string") {
		c.Shell.Nested(c, "bash", word.Join(append([]word.Word{text}, o.operands...)), nil)
	}
	if len(o.operands) > 0 && o.operands[0].Is("-") {
		o.operands = o.operands[1:]
	}
	if command := c.assignments(o.operands); len(command) > 0 {
		c.inner(command)
	} else if !o.has("-S", "--split-string") {
		c.ShowsEnvironment()
	}
}

// remote is for a program that runs a command in a container, which its first operand names.
func remote(c *Call, o options) {
	c.say(finding.Changes, "Runs a command in %s.", list(o.operands[:min(1, len(o.operands))]))
	command := o.operands[min(1, len(o.operands)):]
	if dashes := slices.IndexFunc(command, func(w word.Word) bool { return w.Is("--") }); dashes >= 0 && !strings.Contains(c.name, "docker") {
		command = command[dashes+1:]
	}
	c.elsewhere().Run(command)
}

func ssh(c *Call, o options) {
	if len(o.operands) == 0 {
		group(c, o)
		return
	}
	host := list(o.operands[:1])
	c.downloads = true
	c.say(finding.ChangesRemotely, "Runs a command on %s.", host)
	// More of ssh's own flags may follow the host.
	command := tables().child("ssh").parse(o.operands[1:], true).operands
	if c.Stdin.Piped || slices.ContainsFunc(command, func(w word.Word) bool { return w.Kind == word.Computed }) {
		c.sends(host)
	}
	if len(command) > 0 {
		c.Shell.Nested(c.elsewhere(), "bash", word.Join(command), nil)
	} else if c.Stdin.Text != nil {
		c.Shell.Nested(c.elsewhere(), "bash", *c.Stdin.Text, nil)
	}
}

// line is for a program that hands a shell its -c value, or else its operands joined.
func line(c *Call, o options) {
	c.unknown("Runs a command through %s.", c.name)
	if command := o.values("-c", "--command"); len(command) > 0 {
		o.operands = command
	}
	if len(o.operands) > 0 {
		c.Shell.Nested(c, "bash", word.Join(o.operands), nil)
	}
}

func xargs(c *Call, o options) {
	command := o.operands
	if len(command) == 0 {
		command = []word.Word{{Text: "echo", At: c.At}}
	}
	items := c.Stdin.Paths
	if items == nil || o.has("-a", "--arg-file", "-d", "--delimiter") {
		items = []word.Word{{Text: word.Gap, Kind: word.Computed, At: c.At}}
		if text := c.Stdin.Text; text != nil && strings.TrimSpace(text.Text) != "" {
			items[0].Text = strings.Fields(text.Text)[0]
		}
	}
	marker := ""
	if values := o.values("-I", "-J", "-i", "--replace"); len(values) > 0 {
		marker = values[len(values)-1].Text
	} else if o.has("-i", "--replace") {
		marker = "{}"
	}
	// The command gets no input, and may be run with no item at all.
	c.Stdin = word.Stream{}
	for _, item := range items {
		item.Split = item.Split || !o.has("-0", "--null")
		if marker == "" {
			c.Run(append(slices.Clip(command), item))
		} else {
			c.Run(substitute(command, marker, item))
		}
	}
}

// substitute puts a file name for each marker. Inside a longer word, a name could be read as code.
func substitute(command []word.Word, marker string, item word.Word) []word.Word {
	words := slices.Clone(command)
	for i, w := range words {
		if w.Is(marker) {
			item.At = w.At
			words[i] = item
		} else if strings.Contains(w.Text, marker) {
			words[i] = w.With(strings.ReplaceAll(w.Text, marker, word.Gap)).As(word.Computed)
		}
	}
	return words
}

func shell(c *Call, o options) {
	for _, option := range o.values("-o") {
		c.ShellOption(option)
	}
	if len(o.operands) > 0 && o.operands[0].Is("-") {
		o.operands = o.operands[1:]
	}
	switch {
	case o.has("-c") && len(o.operands) > 0:
		c.Shell.Nested(c, c.name, o.operands[0], o.operands[1:])
	case o.has("-n") && !o.has("-i") && len(o.operands) > 0:
		read(c, o)
	case len(o.operands) > 0 && !o.has("-s"):
		c.runsScript(o.operands[0])
	case c.Stdin.Text != nil:
		source := *c.Stdin.Text
		// A command in the text that reads its input would swallow the text that follows.
		c.Stdin = word.Stream{Piped: true}
		c.Shell.Nested(c, c.name, source, nil)
	default:
		if c.Stdin.Hint != nil {
			c.probeLine(*c.Stdin.Hint)
		}
		c.runsInput()
	}
}

// plainShellOptions change only when a shell stops, or what it prints.
var plainShellOptions = word.NewSet(`pipefail errexit nounset xtrace verbose errtrace noclobber`)

// ShellOption judges setting a shell's named option.
func (c *Call) ShellOption(option word.Word) {
	if option.Kind != word.Literal || !plainShellOptions[option.Text] {
		c.unknown("Sets the shell option %s, which is not understood.", list([]word.Word{option}))
	}
}
