package program

import (
	"slices"
	"strings"

	"assent/review/internal/word"
)

// maxAwk bounds a program that is read. The search below goes over it once for each print.
const maxAwk = 4 << 10

// awkReachesOut names everything besides a redirected print through which awk meets the world.
var awkReachesOut = []string{"system", "getline", "ENVIRON", "ARGV", "ARGC", "SYMTAB", "extension", "@", "\\\n"}

func awk(c *Call, o options) {
	programs, inputs := c.program(o)
	for _, program := range programs {
		if program.Kind != word.Literal || !awkOnlyPrints(program.Text) {
			c.unknown("Runs an awk program that could write files or run commands.")
			c.skim(program)
		}
		if strings.Contains(program.Text, "ENVIRON") {
			c.ShowsEnvironment()
		}
	}
	for _, input := range inputs {
		// Gawk opens a network connection for such a name.
		if strings.HasPrefix(input.Text, "/inet") {
			c.unknown("Has awk open a network connection.")
		}
	}
	read(c, options{operands: inputs})
}

func awkOnlyPrints(program string) bool {
	if len(program) > maxAwk || slices.ContainsFunc(awkReachesOut, func(name string) bool { return strings.Contains(program, name) }) {
		return false
	}
	for {
		_, rest, found := strings.Cut(program, "print")
		if !found {
			return true
		}
		program = rest
		if redirects(rest) {
			return false
		}
	}
}

// redirects reports whether the statement that rest continues could send its output elsewhere.
func redirects(rest string) bool {
	quoted, depth := false, 0
	for i := 0; i < len(rest); i++ {
		switch c := rest[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '/' || c == '#':
			// This may start a pattern or a comment, in which a quote is no quote.
			return strings.ContainsAny(rest[i:], ">|")
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == '|', c == '>' && depth <= 0:
			return true
		case c == ';' || c == '}':
			return false
		}
	}
	return false
}
