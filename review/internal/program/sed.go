package program

import (
	"strings"

	"assent/review/internal/files"
	"assent/review/internal/lazy"
	"assent/review/internal/word"
)

func sed(c *Call, o options) {
	inPlace := o.has("-i", "-I", "--in-place")
	// On macOS -i takes its suffix as the next argument, usually an empty one.
	if inPlace && len(o.operands) > 0 && o.operands[0].Is("") {
		o.operands = o.operands[1:]
	}
	scripts, inputs := c.program(o, "-e", "--expression")
	for _, script := range scripts {
		if script.Kind != word.Literal || !sedOnlyPrints(script.Text) {
			c.unknown("Runs a sed script that could write files or run commands.")
			c.skim(script)
		}
	}
	if !inPlace {
		read(c, options{operands: inputs})
		return
	}
	c.unknown("Edits files in place.")
	for _, input := range inputs {
		c.Files.Write(input, files.Edit)
	}
}

// sedOnlyPrints reports whether a script has only commands that touch no file and run nothing.
func sedOnlyPrints(script string) bool {
	for script != "" {
		command, rest, ok := script[0], script[1:], true
		switch {
		case strings.IndexByte("0123456789$,~+!; \t\n{}pPdDqQnNgGhHxlz=I", command) >= 0:
		case command == '/':
			rest, ok = skipDelimited(rest, '/', true)
		case (command == 's' || command == 'y') && rest != "" && strings.IndexByte("/|#,:@!%_~;", rest[0]) >= 0:
			delimiter := rest[0]
			rest, ok = skipDelimited(rest[1:], delimiter, command == 's')
			if ok {
				rest, ok = skipDelimited(rest, delimiter, false)
			}
			rest = strings.TrimLeft(rest, "gpiImM0123456789")
		default:
			ok = false
		}
		script = rest
		if !ok {
			return false
		}
	}
	return true
}

// skipDelimited returns what follows the closing delimiter. It gives up on a delimiter between
// brackets, because versions of sed differ on whether that one closes.
func skipDelimited(text string, delimiter byte, isPattern bool) (string, bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\n':
			return "", false
		case '\\':
			i++
		case delimiter:
			return text[i+1:], true
		case '[':
			if !isPattern {
				continue
			}
			bracket := bracketExpression().FindString(text[i:min(len(text), i+maxBracket)])
			if bracket == "" || strings.IndexByte(bracket, delimiter) >= 0 {
				return "", false
			}
			i += len(bracket) - 1
		}
	}
	return "", false
}

const maxBracket = 128

var bracketExpression = lazy.Regexp(`^\[(?:\^\]?|\]|[^\]^\[\n]|\[:\w+:\])(?:\[:\w+:\]|[^\]\[\n])*\]`)
