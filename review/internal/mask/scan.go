package mask

import (
	"slices"
	"strings"
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	// active characters end a value: past one of them the text could run, in some shell or script.
	active  = " \t\r\n$`;|&<>(){}'\"\\"
	maxName = 80
	// maxQuoted bounds the search for a closing quote, which keeps the scan linear.
	maxQuoted = 256
	// keyLine is the least length of a full line of a private key.
	keyLine = 40
)

// candidate is a stretch of text that looks like a credential.
type candidate struct {
	start, end int
	// quotedEnd, if not zero, is where the quotes that open just before start close.
	quotedEnd int
	// certain is a credential by its own shape, whatever stands around it.
	certain bool
	// byLook is a word that only looks random.
	byLook bool
}

type scanner struct {
	text  string
	found []candidate
	// program is the last on this line whose arguments are known, and sets says that the line gives a setting a value.
	program     string
	sets, inKey bool
}

func scan(text string) []candidate {
	s := scanner{text: text}
	for i := 0; i < len(text); {
		if !nameByte(text[i]) {
			// An & before a name is more likely part of an address than the end of a command.
			if strings.IndexByte("\n;|", text[i]) >= 0 || text[i] == '&' && !nameByte(s.at(i+1)) {
				s.program, s.sets = "", false
			}
			i++
			continue
		}
		end := s.skip(i, nameByte)
		i = max(end, s.word(i, end))
	}
	return s.found
}

func nameByte(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' || c == '-' || c == '.'
}

func base64Byte(c byte) bool {
	return nameByte(c) && c != '-' && c != '.' && c != '_' || c == '+' || c == '/' || c == '='
}
func inertByte(c byte) bool { return c > ' ' && strings.IndexByte(active, c) < 0 }
func blankByte(c byte) bool { return c == ' ' || c == '\t' }
func quoteByte(c byte) bool { return c == '"' || c == '\'' }

func (s *scanner) skip(i int, while func(byte) bool) int {
	for i < len(s.text) && while(s.text[i]) {
		i++
	}
	return i
}

// run returns the bytes from i on that pass a test. It looks only a little ahead, so the scan may go over them again.
func (s *scanner) run(i int, while func(byte) bool) string {
	start := min(i, len(s.text))
	for i = start; i < min(len(s.text), start+maxQuoted) && while(s.text[i]); {
		i++
	}
	return s.text[start:i]
}

func (s *scanner) at(i int) byte {
	if i < len(s.text) {
		return s.text[i]
	}
	return 0
}

// word looks at one name and what follows it, and returns how far it has read.
func (s *scanner) word(start, end int) int {
	word, rest := s.text[start:end], s.text[end:]
	idiom := idiomAt(word, rest)
	switch {
	case word == "PRIVATE" && strings.HasPrefix(rest, " KEY"):
		s.inKey = strings.Contains(s.text[max(0, start-20):start], "BEGIN")
		return s.skip(end+1, nameByte)
	case s.inKey && s.keyLine(start):
		return s.found[len(s.found)-1].end
	case tokenShaped(word):
		return s.add(candidate{start: start, end: start + len(strings.TrimRight(word, ".")), certain: true})
	case strings.HasPrefix(rest, "://"):
		return s.userInfo(end+len("://"), strings.HasPrefix(word, "http"))
	case idiom > 0:
		return s.value(end+idiom, 1)
	case strings.EqualFold(word, "bearer") && blankByte(s.at(end)):
		return s.bearer(start, s.skip(end, blankByte))
	case s.at(end) == ':' && len(word) >= 8 && strings.Trim(strings.TrimPrefix(word, "bot"), digits) == "" && strings.HasPrefix(rest, ":AA"):
		return s.value(end+1, 30) // A Telegram bot's token.
	case s.at(end) == '=' && (word == "key" || word == "session" || word == "sid") && Opaque(s.run(end+1, inertByte)):
		return s.value(end+1, 1)
	}
	if read := s.argument(word, start, end); read > end {
		return read
	}
	if strings.IndexByte("=: \t\r\n\"'\\<>,", s.at(end)) >= 0 && SecretName(word) {
		return s.named(start, end)
	}
	return end
}

// bearer takes the token at i. After X=Bearer, a plain word is a program.
func (s *scanner) bearer(start, i int) int {
	if start > 0 && s.text[start-1] == '=' && !Opaque(s.run(i, inertByte)) {
		return i
	}
	return s.value(i, 8)
}

func (s *scanner) add(c candidate) int {
	s.found = append(s.found, c)
	return c.end
}

// keyLine takes a line of a private key. The last is short, and so could also be a command.
func (s *scanner) keyLine(start int) bool {
	if s.text[start] == 'n' && s.text[start-1] == '\\' {
		start++
	}
	end := s.skip(start, base64Byte)
	last := strings.HasPrefix(strings.TrimLeft(s.text[end:min(end+16, len(s.text))], "\r\n\\n "), "-----END")
	if end-start < keyLine && (!last || end == start) {
		return false
	}
	s.add(candidate{start: start, end: end, certain: end-start >= keyLine || s.text[end-1] == '='})
	return true
}

// userInfo takes the credentials of a URL whose authority starts at i. On the web a ? or # ends the
// authority, and covering past one would hide the real host.
func (s *scanner) userInfo(i int, web bool) int {
	authority := s.text[i:s.skip(i, func(c byte) bool { return inertByte(c) && c != '/' && (!web || c != '?' && c != '#') })]
	at := max(0, strings.LastIndexByte(authority, '@'))
	switch user, password, _ := strings.Cut(authority[:at], ":"); {
	case tokenShaped(user) || password == "" && Opaque(user):
		return s.add(candidate{start: i, end: i + at})
	case password != "":
		return s.add(candidate{start: i + len(user) + 1, end: i + at})
	}
	return i
}

// value takes the literal at i, if it has at least the given length.
func (s *scanner) value(i, least int) int {
	// What may stand before a quote: an escape, a string's prefix, or two more quotes.
	if strings.IndexByte(`\$bfru`, s.at(i)) >= 0 && quoteByte(s.at(i+1)) && (!nameByte(s.at(i)) || nameByte(s.at(i+2))) {
		i++
	} else if quoteByte(s.at(i)) && s.at(i+1) == s.at(i) && s.at(i+2) == s.at(i) {
		i += 2
	}
	c := candidate{start: i}
	if quote := s.at(i); quoteByte(quote) {
		c.start++
		if n := strings.IndexByte(s.text[c.start:min(c.start+maxQuoted, len(s.text))], quote); n > 0 {
			c.quotedEnd = c.start + n
		}
	}
	if c.start >= len(s.text) {
		return i
	}
	c.end = s.skip(c.start, inertByte)
	value := s.text[c.start:c.end]
	if c.start == i {
		value = strings.TrimRight(value, ",")
		c.end = c.start + len(value)
		isCode := s.at(c.end) == '(' || strings.HasSuffix(value, "[") || len(value) <= 2 && quoteByte(s.at(c.end))
		if isCode || strings.HasPrefix(value, "-") {
			return c.end
		}
	}
	if max(c.end, c.quotedEnd)-c.start < least || pathLike(value) || plainValue(value) {
		return c.end
	}
	return s.add(c)
}

func plainValue(value string) bool {
	return len(value) <= 5 && slices.Contains([]string{"true", "false", "none", "null", "yes", "no", Cover}, strings.ToLower(value))
}
