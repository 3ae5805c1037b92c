package program

import (
	"io/fs"
	"slices"
	"strings"

	"assent/review/internal/disk"
	"assent/review/internal/files"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
)

func echo(c *Call, o options) {
	// Shells differ on backslashes and flags, so only without them is the output known.
	if len(c.args) > 0 && c.args[0].Kind == word.Literal && !strings.HasPrefix(c.args[0].Text, "-") {
		if text := word.Join(c.args); text.Kind == word.Literal && !strings.Contains(text.Text, `\`) {
			c.out.Text = &text
		}
	}
	c.hint(slices.DeleteFunc(slices.Clone(c.args), func(w word.Word) bool { return w.Is("-e") || w.Is("-n") || w.Is("-ne") || w.Is("-en") }))
	look(c, o)
}

var lineEscapes = strings.NewReplacer(`\r`, "", `\n`, "\n", "%s", "")

// hint notes roughly what a call prints whose output is not known for sure.
func (c *Call) hint(words []word.Word) {
	if c.out.Text == nil && len(words) > 0 {
		text := word.Join(words)
		c.out.Hint = new(text.With(lineEscapes.Replace(text.Text)))
	}
}

// printf assigns to a variable with -v, and with %n.
func printf(c *Call, o options) {
	args := c.args
	if len(args) > 0 && args[0].Is("--") {
		args = args[1:]
	} else if len(args) > 0 && strings.HasPrefix(args[0].Text, "-v") {
		c.unknown("Sets a variable through printf.")
	}
	if len(args) > 0 && (args[0].Kind != word.Literal || assigningFormat().MatchString(args[0].Text)) {
		c.unknown("Gives printf a format that could set a variable.")
	} else if len(args) > 0 && len(args) == len(c.args) {
		// A format with no directive, and no escape but that of a line break, is all that is printed.
		if text := strings.ReplaceAll(args[0].Text, `\n`, "\n"); !strings.ContainsAny(text, `%\`) && !strings.HasPrefix(text, "-") {
			c.out.Text = new(args[0].With(text))
		}
	}
	c.hint(args)
	look(c, o)
}

var assigningFormat = lazy.Regexp(`%[-+ #0-9.*lh]*n`)

// test evaluates the subscript of the name after -v, and so runs what is in it.
func test(c *Call, o options) {
	if at := slices.IndexFunc(c.args, func(w word.Word) bool { return w.Is("-f") || w.Is("-e") }); at >= 0 && at+1 < len(c.args) {
		c.Files.RecordExistenceTest(c.args[at+1])
	}
	computed := 0
	for i, arg := range c.args {
		if arg.Kind == word.Computed {
			computed++
		}
		startsTest := i == 0 || c.args[i-1].Is("!") || c.args[i-1].Is("-a") || c.args[i-1].Is("-o") || c.args[i-1].Is("(")
		mayBeFlag := arg.Kind == word.Computed && (arg.Split || startsTest && i+1 < len(c.args) && strings.Contains(c.args[i+1].Text, "["))
		if arg.Is("-v") || arg.Is("-R") || mayBeFlag || computed > 1 && i > 0 && c.args[i-1].Kind == word.Computed {
			c.unknown("Tests something that could run a command.")
		}
	}
	look(c, o)
}

// date sets the clock when given an operand that is no format.
func date(c *Call, o options) {
	if slices.ContainsFunc(o.operands, func(w word.Word) bool { return !strings.HasPrefix(w.Text, "+") }) && !o.has("-j") {
		c.unknown("Sets the clock.")
	}
	look(c, o)
}

// program takes a text tool's first operand as its program, unless flags gave one.
func (c *Call) program(o options, flags ...string) (programs, inputs []word.Word) {
	programs, inputs = o.values(flags...), o.operands
	if len(programs) == 0 && len(inputs) > 0 && !o.has("-f", "--file", "--from-file") {
		programs = inputs[:1]
		// A pattern may become several words, and all but the first are files.
		if !inputs[0].Pattern() {
			inputs = inputs[1:]
		}
	}
	return programs, inputs
}

func grep(c *Call, o options) {
	recursive := o.has("-r", "-R", "--recursive", "--dereference-recursive", "-d", "--directories")
	includes, excludedDirs := o.values("--include"), o.values("--exclude-dir")
	c.search(o, recursive, o.has("-l", "-L", "-c", "-q", "--files-with-matches", "--count", "--quiet"), func(entry fs.DirEntry) bool {
		if entry.IsDir() {
			return slices.ContainsFunc(excludedDirs, func(w word.Word) bool { return w.Is(entry.Name()) })
		}
		// With --exclude first, files that match nothing are searched too.
		return len(includes) > 0 && !o.has("--exclude", "--exclude-from") &&
			!slices.ContainsFunc(includes, func(w word.Word) bool { return disk.Match(w.Text, entry.Name(), true) || strings.Contains(w.Text, "/") })
	})
}

func ripgrep(c *Call, o options) {
	if o.has("--files", "--type-list") {
		look(c, o)
		return
	}
	hidden := o.has("-u", "--hidden", "-.", "--unrestricted", "-g", "--glob", "--iglob", "-t", "--type") || c.name != "rg"
	recursive := len(o.operands) > 1 || o.has("-e", "--regexp", "-f", "--file") || !c.Stdin.Piped
	c.search(o, recursive, o.has("-l", "-c", "-q", "--files-with-matches", "--count"), func(entry fs.DirEntry) bool {
		return !hidden && strings.HasPrefix(entry.Name(), ".")
	})
}

func (c *Call) search(o options, recursive, namesOnly bool, skips func(fs.DirEntry) bool) {
	patterns, inputs := c.program(o, "-e", "--regexp")
	if c.Stdin.Piped && !o.has("-v", "--invert-match") {
		c.seeks(patterns)
	}
	if !recursive {
		if len(inputs) == 1 && !o.has("-v", "--invert-match", "-f", "--file", "-A", "-B", "-C") && !strings.ContainsAny(inputs[0].Text[:min(1, len(inputs[0].Text))], "+@") {
			shows := couldMatch(patterns)
			if slices.ContainsFunc(patterns, func(w word.Word) bool { return huntsSecrets().MatchString(w.Text) }) {
				shows = nil
			}
			c.Files.ReadMatchingLines(inputs[0], shows)
			inputs = nil
		}
		read(c, options{operands: inputs})
		return
	}
	if len(inputs) == 0 {
		inputs = []word.Word{{Text: ".", At: c.At}}
	}
	search := files.Search{Skips: skips, Prints: !namesOnly}
	search.Hunts = !namesOnly && slices.ContainsFunc(patterns, func(w word.Word) bool { return huntsSecrets().MatchString(w.Text) })
	if namesOnly {
		search.Shows = func(string) bool { return false }
	} else if !o.has("-v", "--invert-match", "-f", "--file", "--passthru", "--passthrough") {
		search.Shows = couldMatch(patterns)
	}
	if slices.ContainsFunc(patterns, func(w word.Word) bool { return huntsSecrets().MatchString(w.Text) }) {
		if _, sure := c.Files.Here(); !sure {
			c.unknown("Searches for credentials in files that could not be checked on disk.")
		}
	}
	for _, input := range inputs {
		c.Files.ReadTree(input, search)
	}
	look(c, o)
}

var (
	huntsSecrets = lazy.Regexp(`(?i)passw|secret|token|api.?key|private.key|credential|AKIA|^\W*$`)
	// plainPattern has only words, joined by what matches anything or by alternation.
	plainPattern = lazy.Regexp(`^(?:[\w :=/,'"@#<>-]|\.\*?|\\?\||\\[.b]|\^|\$|\\?\($)+$`)
	patternWord  = lazy.Regexp(`\\.|\w+`)
)

// couldMatch returns a test that content passes if any of the patterns might match in it, or nil if they are not plain.
func couldMatch(patterns []word.Word) func(string) bool {
	var needles []string
	for _, pattern := range patterns {
		if pattern.Kind != word.Literal || !plainPattern().MatchString(pattern.Text) {
			return nil
		}
		for branch := range strings.SplitSeq(strings.ToLower(pattern.Text), "|") {
			longest := ""
			for _, part := range patternWord().FindAllString(branch, -1) {
				if part[0] != '\\' && len(part) > len(longest) {
					longest = part
				}
			}
			needles = append(needles, longest)
		}
	}
	return func(content string) bool {
		content = strings.ToLower(content)
		return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(content, needle) })
	}
}

var jqReachesOut = lazy.Regexp(`(^|[^.\w"])(env|ENV|import|include|load\w*|strenv|envsubst|eval|system|get_search_list|modulemeta)\b`)

func (c *Call) jqFilters(filters []word.Word) {
	for _, filter := range filters {
		if jqReachesOut().MatchString(filter.Text) {
			c.ShowsEnvironment()
		} else if filter.Kind != word.Literal {
			c.unknownArgument(filter)
		}
	}
}

func jq(c *Call, o options) {
	// These flags take two values, and the second arrives here as an operand.
	operands := slices.Clone(o.operands)
	for i, arg := range c.args {
		pair := arg.Is("--arg") || arg.Is("--argjson")
		if i+2 < len(c.args) && (pair || arg.Is("--slurpfile") || arg.Is("--rawfile")) {
			second := c.args[i+2]
			if at := slices.Index(operands, second); at >= 0 {
				operands = slices.Delete(operands, at, at+1)
			}
			if !pair {
				c.Files.Read(second)
			}
		}
	}
	if c.name == "yq" && len(operands) > 0 && (operands[0].Is("e") || operands[0].Is("eval")) {
		operands = operands[1:]
	}
	o.operands = operands
	filters, inputs := c.program(o)
	c.jqFilters(filters)
	for _, filter := range filters {
		// yq takes a lone operand for a file if there is one of that name.
		if c.name == "yq" && len(inputs) == 0 && !c.Stdin.Piped {
			c.Files.Read(filter)
		}
	}
	read(c, options{operands: inputs})
}
