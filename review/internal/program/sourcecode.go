package program

import (
	"regexp"
	"slices"
	"strings"

	"assent/review/internal/lazy"
	"assent/wire"
)

// quotedText matches a string of most languages, and has its content in one of its groups.
const quotedText = `(?:"""((?s:.*?))"""|'''((?s:.*?))'''|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|\x60([^\x60]*)\x60)`

const (
	// maxSigns bounds the lines that are looked at for one sign in one source.
	maxSigns = 256
	// maxCall bounds how far a call may reach past the word that shows it.
	maxCall = 1024
)

// sign is a pattern in source code. Matching a pattern is slow, so it is tried only where one of its words stands.
type sign struct {
	words   []string
	pattern func() *regexp.Regexp
}

// newSign takes the words in lower case, with blanks between them.
func newSign(words, pattern string) sign { return sign{strings.Fields(words), lazy.Regexp(pattern)} }

// code is source in any common language, in which strings and comments are roughly told from what runs.
type code struct {
	text, lower string
	// inert holds the places of the strings and the comments, in order.
	inert []wire.Span
}

func newCode(text string) code {
	c := code{text: text, lower: lowerASCII(text)}
	for i := 0; i < len(text); i++ {
		if length := inertLength(text[i:], i == 0 || text[i-1] <= ' '); length > 0 {
			c.inert = append(c.inert, wire.Span{Start: i, End: i + length})
			i += length - 1
		}
	}
	return c
}

// lowerASCII changes only the case of ASCII, so that places stay as they are.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, b := range lower {
		if b >= 'A' && b <= 'Z' {
			lower[i] = b | 0x20
		}
	}
	return string(lower)
}

// inertLength returns the length of the string or the comment that text starts with, or 0.
func inertLength(text string, afterBlank bool) int {
	quote := text[:1]
	switch {
	case afterBlank && (strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "// ")):
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	case quote != `"` && quote != "'" && quote != "`":
		return 0
	case len(text) > 2 && text[1] == text[0] && text[2] == text[0]:
		quote = text[:3]
	}
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && (quote == `"` || quote == "'"):
			return i
		}
	}
	return len(text)
}

func (c code) isInert(at int) bool {
	after, _ := slices.BinarySearchFunc(c.inert, at, func(span wire.Span, at int) int { return span.Start - at })
	return after > 0 && at < c.inert[after-1].End
}

// has reports whether one of the words, which are in lower case, stands anywhere in the source.
func (c code) has(words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(c.lower, w) })
}

// find returns the groups of the sign's matches that start outside strings and comments.
func (c code) find(s sign) (found [][]string) {
	seen, tries := map[int]bool{}, 0
	for _, w := range s.words {
		for from := 0; tries < maxSigns; tries++ {
			i := strings.Index(c.lower[from:], w)
			if i < 0 {
				break
			}
			at := from + i
			from = at + len(w)
			start := max(at-maxCall, 0)
			start += strings.LastIndexByte(c.text[start:at], '\n') + 1
			end := min(at+maxCall, len(c.text))
			// A call continues on the next line only if this line leaves a bracket or a block open.
			if line, _, _ := strings.Cut(c.text[at:end], "\n"); strings.Count(line, "(") <= strings.Count(line, ")") && !strings.HasSuffix(line, ":") {
				end = at + len(line)
			}
			for _, match := range s.pattern().FindAllStringSubmatchIndex(c.text[start:end], -1) {
				if place := start + match[0]; !seen[place] && !c.isInert(place) {
					seen[place] = true
					found = append(found, groups(c.text[start:end], match))
				}
			}
		}
	}
	return found
}

func groups(text string, match []int) (texts []string) {
	for pair := range slices.Chunk(match, 2) {
		texts = append(texts, text[max(pair[0], 0):max(pair[1], 0)])
	}
	return texts
}

// strings returns the content of each string.
func (c code) strings() (texts []string) {
	for _, span := range c.inert {
		if quote := c.text[span.Start : span.Start+1]; quote != "#" && quote != "/" {
			texts = append(texts, strings.Trim(c.text[span.Start:span.End], quote))
		}
	}
	return texts
}
