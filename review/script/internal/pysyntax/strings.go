package pysyntax

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// quoting is how a string literal is written.
type quoting struct {
	quote              string
	raw, bytes, format bool
}

func (l *lexer) quoted(start int, prefix string) {
	q := quoting{
		quote:  l.src[l.at : l.at+1],
		raw:    strings.Contains(prefix, "r"),
		bytes:  strings.Contains(prefix, "b"),
		format: strings.Contains(prefix, "f"),
	}
	if l.peek(1) == l.peek(0) && l.peek(2) == l.peek(0) {
		q.quote = l.src[l.at : l.at+3]
	}
	l.at += len(q.quote)
	if !q.format {
		kind, text := l.characters(q, false)
		l.at += len(q.quote)
		l.emit(kind, start, text)
		return
	}
	l.emit(tFormatOpen, start, "")
	l.formatParts(q, false)
	if !l.skip(q.quote) {
		fail(l.at, badSyntax)
	}
	l.emit(tFormatClose, l.at, "")
}

// characters reads up to the closing quote or, in an f-string, a lone brace.
func (l *lexer) characters(q quoting, inSpec bool) (tokenKind, string) {
	var text strings.Builder
	exact := !q.bytes
	for !strings.HasPrefix(l.src[l.at:], q.quote) {
		c := l.peek(0)
		if q.format && (c == '{' || c == '}') {
			if inSpec || l.peek(1) != c {
				break
			}
			l.at++
		}
		switch {
		case c == 0 || c == '\n' && len(q.quote) == 1:
			fail(l.at, "has a string that never ends")
		case c == '\\':
			exact = l.escape(q, &text) && exact
			continue
		case c != '\r':
			text.WriteByte(c)
		}
		l.at++
	}
	if !exact {
		return tBlob, ""
	}
	return tStr, text.String()
}

// escape reads what a backslash starts, and reports whether its value is known.
func (l *lexer) escape(q quoting, text *strings.Builder) bool {
	l.at++
	c := l.peek(0)
	switch {
	case l.skipLineBreak():
		if q.raw {
			text.WriteString("\\\n")
		}
	case isQuote(c) || c == '\\':
		if q.raw {
			text.WriteByte('\\')
		}
		text.WriteByte(c)
		l.at++
	case q.raw || q.bytes:
		text.WriteByte('\\')
	case l.skip("N{"):
		for isLetter(l.peek(0)) || isDigit(l.peek(0)) || l.peek(0) == ' ' || l.peek(0) == '-' {
			l.at++
		}
		if !l.skip("}") {
			fail(l.at, badSyntax)
		}
		return false
	case strings.IndexByte("abfnrtvxuU", c) >= 0:
		r, _, rest, err := strconv.UnquoteChar(l.src[l.at-1:], 0)
		if err != nil || !utf8.ValidRune(r) {
			return false
		}
		text.WriteRune(r)
		l.at = len(l.src) - len(rest)
	case isDigit(c):
		return false
	default:
		text.WriteByte('\\')
	}
	return true
}

// formatParts reads the text and fields of an f-string, or of a field's format.
func (l *lexer) formatParts(q quoting, inSpec bool) {
	for {
		start := l.at
		if kind, text := l.characters(q, inSpec); l.at > start {
			l.emit(kind, start, text)
		}
		if l.peek(0) != '{' {
			return
		}
		if l.peek(1) == '{' {
			fail(l.at, "has an f-string that Python versions read differently")
		}
		l.field(q)
	}
}

// field reads {value!r:format} as Python 3.12 does. Older versions either
// agree or find a syntax error. Comments and backslashes are refused here.
func (l *lexer) field(q quoting) {
	l.fields++
	if l.fields > MaxDepth {
		fail(l.at, tooDeep)
	}
	l.operator()
	for outer := l.brackets; ; l.token() {
		l.skipAny(" \t\r\n")
		if c := l.peek(0); l.brackets == outer && (c == '}' || c == ':' || c == '!' && l.peek(1) != '=') {
			break
		}
	}
	if l.skip("!r") || l.skip("!s") || l.skip("!a") {
		l.emit(tWord, l.at-2, "!")
	}
	if l.skip(":") {
		l.emit(tWord, l.at-1, ":")
		l.formatParts(q, true)
	}
	if l.peek(0) != '}' {
		fail(l.at, badSyntax)
	}
	l.operator()
	l.fields--
}

// literal parses neighbouring strings, which Python joins into one.
func (p *parser) literal() *Node {
	start := p.start()
	var parts []*Node
	for {
		if p.acceptKind(tFormatOpen) {
			parts = append(parts, p.formatParts()...)
			p.expectKind(tFormatClose)
		} else if part := p.characters(); part != nil {
			parts = append(parts, part)
		} else {
			break
		}
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Kind != Str {
			return p.node(FString, start, "", parts...)
		}
		text.WriteString(part.Text)
	}
	return p.node(Str, start, text.String())
}

func (p *parser) characters() *Node {
	switch p.peek().kind {
	case tStr:
		return p.leaf(Str)
	case tBlob:
		return p.leaf(Blob)
	default:
		return nil
	}
}

func (p *parser) formatParts() (parts []*Node) {
	for {
		if part := p.characters(); part != nil {
			parts = append(parts, part)
			continue
		}
		start := p.start()
		if !p.accept("{") {
			return parts
		}
		kids, style := []*Node{p.yieldOrList()}, ""
		for _, mark := range [...]string{"=", "!", ":"} {
			if p.accept(mark) {
				style += mark
			}
		}
		kids = append(kids, p.formatParts()...)
		p.expect("}")
		parts = append(parts, p.node(Field, start, style, kids...))
	}
}
