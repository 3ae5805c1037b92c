package mask

import (
	"slices"
	"strings"

	"assent/review/internal/lazy"
)

// These are tried on what follows a credential's name. The group starts where the value does.
var (
	// element is the rest of an XML element that holds only text.
	element = lazy.Regexp(`^(?: [^<>]*=[^<>]*)?>\s*(?:<!\[CDATA\[)?([^\s<])[^<]*</`)
	// sibling is a field of its own for the value, as in name="password" value="…".
	sibling = lazy.Regexp(`^(?:\\?['"])?(?:</\w+>\s*<(?:string|value)>|[\s,]+(?:\\?['"])?(?:Parameter)?[vV]alue(?:\\?['"])?[=:] ?)(\S)`)
	// nextArgument is the string after the name's own, in a call or a list.
	nextArgument = lazy.Regexp(`^\\?['"], ?(\\?['"])`)
	// typed is a declaration, and fallback what a shell takes for a variable that is not set.
	typed    = lazy.Regexp(`^: ?(?:str|string|String) = (\S)`)
	fallback = lazy.Regexp(`^:?[-=]([^$])`)
)

// schemes stand between a header's name and its credential.
var schemes = strings.Fields(`bearer basic token bot apikey api-key key oauth negotiate ntlm ssws`)

// named takes the value that belongs to the name of a credential, and returns how far it has read.
func (s *scanner) named(start, end int) int {
	name := s.text[start:end]
	if at := s.apart(start, end); at > 0 {
		return s.enclosed(end + at)
	}
	sign := s.skip(s.skip(end, func(c byte) bool { return quoteByte(c) || c == '\\' || c == ']' }), blankByte)
	switch pair := s.text[sign:min(sign+2, len(s.text))]; {
	case pair == "==", pair == ":?", pair == ":+":
		return end
	case pair == "=>" && !quoteByte(s.at(s.skip(sign+2, blankByte))):
		return end
	case pair == "=>", pair == ":=":
		return s.value(s.skipScheme(s.skip(sign+2, blankByte)), 1)
	case s.at(sign) == '=' && sign == end && !strings.EqualFold(name, "authorization"):
		return s.value(sign+1, 1)
	case s.at(sign) == '=' || s.at(sign) == ':':
		return s.value(s.skipScheme(s.skip(sign+1, blankByte)), 1)
	case !blankByte(s.at(end)):
		return end
	case strings.HasPrefix(name, "-"):
		return s.value(sign, 1)
	}
	return s.spaced(name, sign, end)
}

// apart returns how far after a name its value starts, if more than a sign stands between them, or 0.
func (s *scanner) apart(start, end int) int {
	name, rest, before := s.text[start:end], s.text[end:], s.text[max(0, start-maxName):start]
	inTag := strings.HasSuffix(strings.TrimRight(strings.TrimSuffix(before, ":"), letters), "<")
	inCall := strings.HasSuffix(strings.TrimRight(before, `\'"`), "(")
	switch {
	case inTag:
		return groupAt(element(), rest)
	case strings.HasSuffix(before, "${"):
		return groupAt(fallback(), rest)
	case s.at(end) == ':':
		return groupAt(typed(), rest)
	case s.at(end) == '=':
		return 0
	case (name[0] == '-' || inCall && compound(name)) && !blankByte(s.at(end)):
		return groupAt(nextArgument(), rest)
	}
	return groupAt(sibling(), rest)
}

// enclosed takes the value at i, short of the brackets that close a CDATA section.
func (s *scanner) enclosed(i int) int {
	count := len(s.found)
	read := s.value(s.skipScheme(i), 1)
	if len(s.found) > count && strings.HasSuffix(s.text[:i], "[CDATA[") && strings.HasSuffix(s.text[i:read], "]]") {
		s.found[count].end -= len("]]")
	}
	return read
}

// spaced takes the value of "name value" or "name is value", unless it could be the next word of a sentence.
func (s *scanner) spaced(name string, i, end int) int {
	if strings.HasPrefix(s.text[i:], "is ") {
		i += len("is ")
	}
	start := s.skip(i, quoteByte)
	word := s.run(start, nameByte)
	after := s.skip(start+len(s.run(start, inertByte)), blankByte)
	quoted := start > i && word != "" && s.at(start+len(word)) == s.at(i)
	setting := s.sets && compound(name) && !strings.HasSuffix(word, ".") && strings.IndexByte("\x00\r\n;&|'\"-", s.at(after)) >= 0
	random := Opaque(strings.TrimRight(word, ".")) || Opaque(s.run(start, base64Byte)) && strings.Contains(name, "_")
	if s.at(i) != '-' && (quoted || setting || random || strings.ContainsAny(word, digits)) {
		return s.value(i, 6)
	}
	return end
}

// compound reports whether name is no plain word of prose.
func compound(name string) bool {
	return strings.ContainsAny(name, "_.-") || name != strings.ToLower(name)
}

func (s *scanner) skipScheme(i int) int {
	start := s.skip(i, quoteByte)
	scheme := s.run(start, nameByte)
	if end := start + len(scheme); blankByte(s.at(end)) && slices.Contains(schemes, strings.ToLower(scheme)) {
		return s.skip(end, blankByte)
	}
	return i
}
