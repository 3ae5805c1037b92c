package mask

import (
	"slices"
	"strings"
)

// Known returns text with each occurrence of some credentials covered, and everything that could run in view.
// An agent can define such a credential itself, so a value gets no more trust than any other candidate.
func Known(text string, credentials []string) string {
	found := occurrences(text, credentials)
	if len(found) == 0 {
		return text
	}
	roles := readRoles(text)
	var masked strings.Builder
	done := 0
	for _, c := range found {
		if c.start >= done && roles.mayCoverKnown(text, c) {
			masked.WriteString(text[done:c.start])
			masked.WriteString(Cover)
			done = c.end
		}
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// occurrences returns where the credentials stand, in order and the longer first.
func occurrences(text string, credentials []string) (found []candidate) {
	for _, credential := range credentials {
		for from := 0; credential != "" && !namesPlace(credential); {
			at := strings.Index(text[from:], credential)
			if at < 0 {
				break
			}
			from += at + len(credential)
			found = append(found, candidate{start: from - len(credential), end: from})
		}
	}
	slices.SortFunc(found, func(a, b candidate) int {
		if a.start != b.start {
			return a.start - b.start
		}
		return b.end - a.end
	})
	return found
}

// namesPlace reports whether a value is a path or an address, and so something that a command acts on.
func namesPlace(value string) bool {
	isPath := strings.HasPrefix(value, "/") && !Opaque(value) || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../")
	return isPath || strings.Contains(value, "://")
}

// mayCoverKnown reports whether c is only ever a value: no part of a program's name or of what it changes, and no code.
func (r roles) mayCoverKnown(text string, c candidate) bool {
	value := text[c.start:c.end]
	if strings.ContainsFunc(value, func(char rune) bool { return char < 0x80 && char != '$' && !inertByte(byte(char)) }) {
		// A $ alone runs nothing. Blanks and the shell's other characters are harmless only within quotes that nothing evaluates.
		for start, end := range r.data {
			if start <= c.start && c.end <= end {
				return !r.evaluates
			}
		}
		return false
	}
	start := c.start
	for start > 0 && c.start-start < maxQuoted && inertByte(text[start-1]) {
		start--
	}
	if r.programs[start] && !strings.Contains(text[start:c.start], "=") {
		return false
	}
	return r.coverable(text, c) >= c.end
}
