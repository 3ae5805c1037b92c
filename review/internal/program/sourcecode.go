package program

import (
	"regexp"
	"slices"
	"strings"

	"assent/review/internal/lazy"
)

// quotedText matches a string of most languages, and has its content in one of its groups.
const quotedText = `(?:"""((?s:.*?))"""|'''((?s:.*?))'''|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|\x60([^\x60]*)\x60)`

var stringOrComment = lazy.Regexp(quotedText + `|(?m:(?:^|\s)(?:#|//)\s.*$)`)

// code is source in any common language, in which strings and comments are roughly told from what runs.
type code struct {
	text string
	// inert holds the places of the strings and the comments, in order, each with its groups.
	inert [][]int
}

func newCode(text string) code {
	return code{text, stringOrComment().FindAllStringSubmatchIndex(text, -1)}
}

// find returns the groups of the first matches that start outside strings and comments.
func (c code) find(pattern *regexp.Regexp) (found [][]string) {
	for _, at := range pattern.FindAllStringSubmatchIndex(c.text, maxSigns) {
		after, _ := slices.BinarySearchFunc(c.inert, at[0], func(span []int, start int) int { return span[0] - start })
		if after == 0 || c.inert[after-1][1] <= at[0] {
			found = append(found, c.groups(at))
		}
	}
	return found
}

// strings returns the content of each string.
func (c code) strings() (texts []string) {
	for _, at := range c.inert {
		if c.text[at[0]] == '"' || c.text[at[0]] == '\'' || c.text[at[0]] == '`' {
			texts = append(texts, strings.Join(c.groups(at)[1:], ""))
		}
	}
	return texts
}

func (c code) groups(at []int) (groups []string) {
	for pair := range slices.Chunk(at, 2) {
		groups = append(groups, c.text[max(pair[0], 0):max(pair[1], 0)])
	}
	return groups
}
