// Package mask finds literal credentials in commands and prose, and covers them.
package mask

import (
	"cmp"
	"slices"
	"strings"
)

// Cover stands in for a credential.
const Cover = "***"

// Text returns text with its literal credentials covered, and everything that could run in view.
func Text(text string) string {
	found := append(scan(text), byLook(text)...)
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(a.start, b.start) })
	if len(found) == 0 {
		return text
	}
	var roles roles
	if slices.ContainsFunc(found, func(c candidate) bool { return !c.certain }) {
		roles = readRoles(text)
	}
	var masked strings.Builder
	done := 0
	for _, c := range found {
		end := roles.coverable(text, c)
		if c.start >= done && end > c.start {
			masked.WriteString(text[done:c.start])
			masked.WriteString(Cover)
			done = end
		}
	}
	masked.WriteString(text[done:])
	return masked.String()
}

// HoldsToken reports whether text has a private key or a well-known service's token in it.
func HoldsToken(text string) bool {
	return slices.ContainsFunc(scan(text), func(c candidate) bool { return c.certain })
}

// HoldsCredential reports whether text has a token in it, or gives a value to a name such as "password".
func HoldsCredential(text string) bool {
	return slices.ContainsFunc(scan(text), func(c candidate) bool { return c.certain || plausible(text[c.start:c.end]) })
}

// plausible leaves out what settings hold under such names besides credentials: versions, modes and placeholders.
func plausible(value string) bool {
	lower := strings.ToLower(value)
	placeholder := slices.ContainsFunc([]string{"your", "example", "changeme", "xxx", "placeholder"}, func(p string) bool { return strings.Contains(lower, p) })
	return len(value) >= 6 && !placeholder && strings.Trim(value, digits+".^~=*x") != "" && (len(value) >= 10 || strings.ContainsAny(value, digits+"!@#"))
}
