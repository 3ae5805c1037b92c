package mask

import (
	"maps"
	"slices"
	"strings"
)

// Known returns text with each occurrence of some credentials covered, and everything that could run in view.
// An agent can define such a credential itself in order to hide a part of its command, so each occurrence is checked like any other candidate.
func Known(text string, credentials []string) string {
	search := newCredentialSearch(text, credentials)
	if len(search.pending) == 0 {
		return text
	}
	roles := readRoles(text)
	quoted := roles.sortedData()
	var masked strings.Builder
	done := 0
	for c, found := search.next(done); found; c, found = search.next(done) {
		if roles.mayCoverKnown(text, c, quoted) {
			masked.WriteString(text[done:c.start])
			masked.WriteString(Cover)
			done = c.end
		}
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// credentialSearch finds the occurrences of some credentials in order. It holds only the next occurrence of each,
// because a credential of one or two characters can occur a million times.
type credentialSearch struct {
	text    string
	pending []candidate
}

func newCredentialSearch(text string, credentials []string) *credentialSearch {
	search := &credentialSearch{text: text}
	for _, credential := range slices.Compact(slices.Sorted(slices.Values(credentials))) {
		if at := strings.Index(text, credential); at >= 0 && credential != "" && !namesPlace(credential) {
			search.pending = append(search.pending, candidate{start: at, end: at + len(credential)})
		}
	}
	return search
}

// next returns the first occurrence that starts at or after from, and has not been returned yet. Of two at one place, the longer comes first.
func (s *credentialSearch) next(from int) (c candidate, found bool) {
	for len(s.pending) > 0 {
		first := 0
		for i, other := range s.pending {
			if best := s.pending[first]; other.start < best.start || other.start == best.start && other.end > best.end {
				first = i
			}
		}
		c = s.pending[first]
		if c.start >= from {
			s.advance(first, c.end)
			return c, true
		}
		s.advance(first, from)
	}
	return candidate{}, false
}

// advance replaces a pending occurrence by the next one of its credential that starts at or after from, or drops it if there is none.
func (s *credentialSearch) advance(i, from int) {
	credential := s.text[s.pending[i].start:s.pending[i].end]
	if at := strings.Index(s.text[from:], credential); at >= 0 {
		s.pending[i] = candidate{start: from + at, end: from + at + len(credential)}
	} else {
		s.pending = slices.Delete(s.pending, i, i+1)
	}
}

// sortedData returns where the quoted literals start that are only ever a value, in order.
func (r roles) sortedData() []int { return slices.Sorted(maps.Keys(r.data)) }

// namesPlace reports whether a value is a path or an address, and so something that a command acts on.
func namesPlace(value string) bool {
	isPath := strings.HasPrefix(value, "/") && !Opaque(value) || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../")
	return isPath || strings.Contains(value, "://")
}

// mayCoverKnown reports whether c is only ever a value: no part of a program's name or of what it changes, and no code.
// quoted is the result of sortedData.
func (r roles) mayCoverKnown(text string, c candidate, quoted []int) bool {
	value := text[c.start:c.end]
	if strings.ContainsFunc(value, func(char rune) bool { return char < 0x80 && char != '$' && !inertByte(byte(char)) }) {
		// A $ alone runs nothing. Blanks and the shell's other characters are harmless only within quotes that nothing evaluates.
		after, _ := slices.BinarySearch(quoted, c.start+1)
		return after > 0 && c.end <= r.data[quoted[after-1]] && !r.evaluates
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
