package program

import (
	"slices"
	"strings"

	"assent/review/internal/lazy"
	"assent/review/internal/word"
)

var (
	// processListers print processes, and lineFilters pick from what they print.
	processListers = word.NewSet(`pgrep pidof ps lsof systemctl launchctl`)
	lineFilters    = word.NewSet(`grep egrep rg awk sed`)
	serviceQueries = word.NewSet(`status show cat is-active is-enabled list print`)
	ownerFlags     = word.NewSet(`-u -U -g -G --user`)

	// assentProcess matches the program itself, and no folder or other program that has the word in its name.
	assentProcess = lazy.Regexp(`(?s)^(?:.*\|)?(?:\W*|\S*bin/)assent(?:\.service|\.exe)?(?:[ |].*|/[ {].*|\W*)$`)
	assentService = lazy.Regexp(`(?i)^(?:.*[./])?assent(?:\.service|\.plist|\.host)?$`)
)

// processSearch follows the commands by which a text may look up the number of Assent's process.
type processSearch struct {
	// listing says that the last commands list processes, and found that one of them picked Assent's.
	listing, found bool
}

// guardProcess reports a call that ends Assent's process: by its name, its service, or a number that was looked up.
func (c *Call) guardProcess(name string, args []word.Word) {
	has := func(test func(string) bool) bool {
		return slices.ContainsFunc(args, func(w word.Word) bool { return test(w.Text) })
	}
	search := &c.assentSearch
	search.listing = processListers[name] || search.listing && lineFilters[name]
	search.found = search.found || search.listing && !has(func(text string) bool { return text == "-v" }) && namesAssent(args)
	ends := false
	switch name {
	case "pkill", "killall":
		ends = namesAssent(args)
	case "kill":
		ends = search.found && !has(func(text string) bool { return text == "-0" }) &&
			slices.ContainsFunc(args, func(w word.Word) bool { return w.Kind == word.Computed && w.Text != word.Number })
	case "systemctl", "launchctl":
		ends = !has(func(text string) bool { return serviceQueries[text] }) && has(assentService().MatchString)
	}
	if ends {
		c.administers("Stops Assent, which puts the agent's requests on your devices.")
	}
}

// withoutBrackets undoes the habit of writing a pattern as "[a]ssent", so that grep does not find itself.
var withoutBrackets = strings.NewReplacer("[", "", "]", "")

func namesAssent(args []word.Word) bool {
	const longest = 256
	for i, arg := range args {
		pattern := withoutBrackets.Replace(strings.ToLower(arg.Text[:min(len(arg.Text), longest)]))
		if strings.Contains(pattern, "assent") && (i == 0 || !ownerFlags[args[i-1].Text]) && assentProcess().MatchString(pattern) {
			return true
		}
	}
	return false
}
