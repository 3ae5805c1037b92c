package session

import (
	"path"
	"slices"
	"strings"

	"assent/wire"
)

// A rule that allows is matched to the letter. A rule that asks or denies is matched generously, so that it also
// holds for the other ways in which the same command is commonly written.

// likelihood says how certain a match of a rule is.
type likelihood int

const (
	no likelihood = iota
	// maybe means that the match depends on something that is known only when the call runs.
	maybe
	yes
)

func yesIf(matches bool) likelihood {
	if matches {
		return yes
	}
	return no
}

// glob reports whether text fits a pattern in which * stands for any text, and a backslash makes the next byte plain.
func glob(pattern, text string) bool {
	p, t, starP, starT := 0, 0, -1, 0
	for t < len(text) {
		escape := 0
		if p+1 < len(pattern) && pattern[p] == '\\' {
			escape = 1
		}
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			starP, starT = p, t
		case p < len(pattern) && pattern[p+escape] == text[t]:
			p, t = p+escape+1, t+1
		case starP >= 0:
			starT++
			p, t = starP, starT
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// hasWildcard reports whether a part of a pattern has a * that is not escaped.
func hasWildcard(part string) bool {
	return strings.Count(part, "*") > strings.Count(strings.ReplaceAll(part, `\\`, ""), `\*`)
}

// boundary stands on both sides of each word in a line. No argument can hold it.
const boundary = "\x00"

// patternLine joins a pattern's words, so that a * can stand for several words, and a lone * also for none.
func patternLine(pattern []string) string {
	var line strings.Builder
	for _, word := range pattern {
		if word == "*" {
			line.WriteString(word)
		} else {
			line.WriteString(boundary + word + boundary)
		}
	}
	return line.String()
}

func commandLine(words []wire.Word) string {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(boundary + word.Text + boundary)
	}
	return line.String()
}

// matchesExactly compares a pattern with a command word for word.
func matchesExactly(pattern []string, words []wire.Word) bool {
	mayStart := hasWildcard(pattern[0]) || glob(pattern[0], words[0].Text)
	return mayStart && !slices.ContainsFunc(words, func(w wire.Word) bool { return w.Computed }) && glob(patternLine(pattern), commandLine(words))
}

// loosen returns words in lower case, with the program's directory left out and with "--name=value" as two words.
func loosen(words []wire.Word) []wire.Word {
	loose := make([]wire.Word, 0, len(words))
	for i, word := range words {
		text := strings.ToLower(word.Text)
		if at := strings.LastIndexByte(text, '/'); i == 0 && at >= 0 {
			text = text[at+1:]
			word.Computed = word.Computed && strings.ContainsAny(text, "$…")
		}
		if name, value, joined := strings.Cut(text, "="); joined && isOption(name) {
			loose, text = append(loose, wire.Word{Text: name}), value
		}
		loose = append(loose, wire.Word{Text: text, Computed: word.Computed})
	}
	return loose
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// loosePattern is a command pattern as a rule that asks or denies reads it. More arguments may always follow.
type loosePattern struct {
	// line is the pattern as text, in which a quoted phrase may match several words.
	line string
	// options may stand anywhere in the command, and the other words must stand in order.
	options, words []string
}

func newLoosePattern(parts []string) loosePattern {
	words := make([]wire.Word, len(parts))
	for i, part := range parts {
		words[i].Text = part
	}
	var pattern loosePattern
	var all []string
	for i, word := range loosen(words) {
		all = append(all, strings.Fields(word.Text)...)
		if i > 0 && isOption(word.Text) {
			pattern.options = append(pattern.options, word.Text)
		} else {
			pattern.words = append(pattern.words, word.Text)
		}
	}
	pattern.line = patternLine(all) + "*"
	return pattern
}

// looseCommand is a command as a rule that asks or denies reads it.
type looseCommand struct {
	words []wire.Word
	line  string
}

func newLooseCommand(words []wire.Word) looseCommand {
	command := looseCommand{words: loosen(words)}
	var line strings.Builder
	for _, word := range command.words {
		for field := range strings.FieldsSeq(word.Text) {
			line.WriteString(boundary + field + boundary)
		}
	}
	command.line = line.String()
	return command
}

// mayStart is a quick test of whether the command's program can be the pattern's program.
func (c *looseCommand) mayStart(program string) bool {
	program = strings.ToLower(program[strings.LastIndexByte(program, '/')+1:])
	return c.words[0].Computed || strings.ContainsAny(program, "* ") || glob(program, c.words[0].Text)
}

func (p *loosePattern) match(command *looseCommand) likelihood {
	if glob(p.line, command.line) {
		return yes
	}
	found := p.matchWords(command.words)
	for _, option := range p.options {
		found = min(found, hasOption(option, command.words[1:]))
	}
	return found
}

// matchWords finds the pattern's words in order, and steps over the command's options and their values.
func (p *loosePattern) matchWords(words []wire.Word) likelihood {
	// A pattern that starts with a wildcard would otherwise hold for every command that has a variable in it.
	guesses := !strings.HasPrefix(p.words[0], "*")
	// reached[n] is how certain it is that the words so far match the first n words of the pattern.
	reached := make([]likelihood, len(p.words)+1)
	reached[0] = yes
	for i, word := range words {
		p.passWildcards(reached)
		isValue := i > 1 && isOption(words[i-1].Text)
		for n, wanted := range slices.Backward(p.words) {
			switch {
			case glob(wanted, word.Text):
				reached[n+1] = max(reached[n+1], reached[n])
			case word.Computed && guesses && (!isValue || len(p.options) > 0):
				reached[n+1] = max(reached[n+1], min(reached[n], maybe))
			}
			if wanted != "*" && (n == 0 || !isOption(word.Text) && !isValue) {
				reached[n] = no
			}
		}
	}
	p.passWildcards(reached)
	if len(words) == 1 && words[0].Computed && guesses {
		// The one word may turn into a whole command.
		return max(reached[len(p.words)], maybe)
	}
	return reached[len(p.words)]
}

// passWildcards lets each lone * stand for no word at all.
func (p *loosePattern) passWildcards(reached []likelihood) {
	for n, word := range p.words {
		if word == "*" {
			reached[n+1] = max(reached[n+1], reached[n])
		}
	}
}

// hasOption looks for an option anywhere among args. The letters of "-rf" may be given apart, or in another order.
func hasOption(option string, args []wire.Word) likelihood {
	found, letters := no, ""
	for _, arg := range args {
		switch {
		case glob(option, arg.Text):
			return yes
		case isOption(arg.Text) && arg.Text[1] != '-':
			letters += arg.Text[1:]
		case arg.Computed && !strings.Contains(arg.Text, "/"):
			found = maybe
		}
	}
	const longestCluster = len("-xdff")
	missing := strings.ContainsFunc(option[1:], func(letter rune) bool { return !strings.ContainsRune(letters, letter) })
	return max(found, yesIf(option[1] != '-' && len(option) <= longestCluster && !missing))
}

// splitPath returns the names in a path. An absolute one starts with the name "/".
func splitPath(name string) []string {
	names := strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
	if path.IsAbs(name) {
		return append([]string{"/"}, names...)
	}
	return names
}

// splitPattern is splitPath for a pattern, which may start at any depth unless it is absolute.
func splitPattern(pattern string) []string {
	if !path.IsAbs(pattern) {
		pattern = "**/" + pattern
	}
	return splitPath(pattern)
}

// matchesPath reports whether a path, or a directory above it, fits a pattern. A * stays within one name, and ** stands for
// any number of directories. With tree, the path stands for all that is below it, so it also fits an absolute pattern further down.
func matchesPath(wanted, names []string, tree bool) bool {
	for i, want := range wanted {
		switch {
		case i == len(names):
			return tree && wanted[0] == "/"
		case want == "**":
			return matchesBelow(wanted[i:], names[i:]) || tree && wanted[0] == "/"
		case !glob(want, names[i]):
			return false
		}
	}
	return true
}

// matchesBelow is matchesPath for the rest of a pattern, from a ** on.
func matchesBelow(wanted, names []string) bool {
	w, n, starW, starN := 0, 0, 0, 0
	for w < len(wanted) {
		switch {
		case wanted[w] == "**":
			w++
			starW, starN = w, n
		case n == len(names):
			return false
		case glob(wanted[w], names[n]):
			w, n = w+1, n+1
		default:
			starN++
			w, n = starW, starN
		}
	}
	return true
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
