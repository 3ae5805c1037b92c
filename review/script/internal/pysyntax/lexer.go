package pysyntax

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tEnd tokenKind = iota
	tNewline
	tIndent
	tDedent
	tName
	tWord // an operator, a bracket or a reserved word
	tNumber
	tStr
	tBlob
	tFormatOpen
	tFormatClose
)

type token struct {
	kind       tokenKind
	start, end int
	text       string
}

type lexer struct {
	src      string
	at       int
	tokens   []token
	indents  []string
	brackets int
	fields   int // how many f-string fields are open
}

func tokenize(src string) []token {
	checkEncoding(src)
	l := lexer{src: src, indents: []string{""}, tokens: make([]token, 0, len(src)/3+4)}
	for l.at < len(src) {
		l.line()
	}
	for range l.indents[1:] {
		l.emit(tDedent, l.at, "")
	}
	l.emit(tEnd, l.at, "")
	return l.tokens
}

var codingComment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`coding[:=][ \t]*([-\w.]+)`)
})

// checkEncoding refuses whatever lets a comment or a string end, for CPython,
// somewhere else than it seems to.
func checkEncoding(src string) {
	if !utf8.ValidString(src) {
		fail(0, "is not valid UTF-8")
	}
	for i := range len(src) {
		if c := src[i]; c == 0 || c == '\f' || c == 0x1a || c == '\r' && !strings.HasPrefix(src[i:], "\r\n") {
			fail(i, "has a control character that can hide code")
		}
	}
	lines := strings.SplitN(src, "\n", 3)
	for _, line := range lines[:min(2, len(lines))] {
		if !strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") {
			continue
		}
		for _, match := range codingComment().FindAllStringSubmatch(line, -1) {
			if name := strings.ToLower(match[1]); name != "utf-8" && name != "utf8" {
				fail(0, "declares an encoding other than UTF-8")
			}
		}
	}
}

func (l *lexer) emit(kind tokenKind, start int, text string) {
	l.tokens = append(l.tokens, token{kind, start, l.at, text})
}

// peek returns 0 at the end; checkEncoding has refused that byte in the source.
func (l *lexer) peek(ahead int) byte {
	if l.at+ahead >= len(l.src) {
		return 0
	}
	return l.src[l.at+ahead]
}

func (l *lexer) skip(prefix string) bool {
	found := strings.HasPrefix(l.src[l.at:], prefix)
	if found {
		l.at += len(prefix)
	}
	return found
}

func (l *lexer) skipAny(set string) {
	for strings.IndexByte(set, l.peek(0)) >= 0 {
		l.at++
	}
}

func (l *lexer) skipLineBreak() bool { return l.skip("\n") || l.skip("\r\n") }

func (l *lexer) skipComment() {
	if l.peek(0) != '#' {
		return
	}
	for l.peek(0) != '\n' && l.peek(0) != 0 {
		l.at++
	}
}

// line reads one logical line, which brackets and backslashes may prolong.
func (l *lexer) line() {
	start := l.at
	l.skipAny(" \t")
	margin := l.src[start:l.at]
	l.skipComment()
	if l.skipLineBreak() || l.peek(0) == 0 {
		return
	}
	l.indent(margin)
	for l.token(); !l.endOfLine(); {
		l.token()
	}
	l.emit(tNewline, l.at, "")
}

func (l *lexer) endOfLine() bool {
	for {
		l.skipAny(" \t")
		l.skipComment()
		switch {
		case l.peek(0) == 0:
			return true
		case l.skipLineBreak():
			if l.brackets == 0 {
				return true
			}
		case !l.skip("\\\n") && !l.skip("\\\r\n"):
			return false
		}
	}
}

// indent compares margins as text, so the width of a tab never matters.
func (l *lexer) indent(margin string) {
	if top := l.indents[len(l.indents)-1]; len(margin) > len(top) && strings.HasPrefix(margin, top) {
		l.indents = append(l.indents, margin)
		l.emit(tIndent, l.at, "")
		return
	}
	for l.indents[len(l.indents)-1] != margin {
		l.indents = l.indents[:len(l.indents)-1]
		if len(l.indents) == 0 {
			fail(l.at, "has uneven indentation")
		}
		l.emit(tDedent, l.at, "")
	}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

func (l *lexer) token() {
	switch c := l.peek(0); {
	case isLetter(c) || isQuote(c):
		l.word()
	case isDigit(c) || c == '.' && isDigit(l.peek(1)):
		l.number()
	case c >= utf8.RuneSelf:
		// CPython folds names by NFKC, so other letters can spell "exec".
		fail(l.at, "has a character outside ASCII in its code")
	default:
		l.operator()
	}
}

func (l *lexer) word() {
	start := l.at
	for isLetter(l.peek(0)) || isDigit(l.peek(0)) {
		l.at++
	}
	word := l.src[start:l.at]
	if isQuote(l.peek(0)) {
		switch prefix := strings.ToLower(word); prefix {
		case "", "r", "u", "b", "br", "rb", "f", "fr", "rf":
			l.quoted(start, prefix)
			return
		}
	}
	switch word {
	case "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def",
		"del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda",
		"nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield":
		l.emit(tWord, start, word)
	default:
		l.emit(tName, start, word)
	}
}

func (l *lexer) number() {
	const digits = "0123456789_"
	start := l.at
	if l.peek(0) == '0' && strings.IndexByte("xXoObB", l.peek(1)) >= 0 {
		l.at += 2
		l.skipAny(digits + "abcdefABCDEF")
	} else {
		l.skipAny(digits)
		if l.skip(".") {
			l.skipAny(digits)
		}
		if sign := l.peek(1) == '+' || l.peek(1) == '-'; l.peek(0)|0x20 == 'e' && (isDigit(l.peek(1)) || sign) {
			l.at += 2
			l.skipAny(digits)
		}
		l.skipAny("jJ")
	}
	if isLetter(l.peek(0)) {
		fail(l.at, "has a number that runs into a word")
	}
	l.emit(tNumber, start, l.src[start:l.at])
}

func (l *lexer) operator() {
	start := l.at
	for size := min(3, len(l.src)-start); size > 0; size-- {
		op := l.src[start : start+size]
		switch op {
		case "(", "[", "{":
			l.brackets++
		case ")", "]", "}":
			l.brackets--
		case "**=", "//=", ">>=", "<<=", "...", "**", "//", ">>", "<<", "<=", ">=", "==", "!=", "->", ":=",
			"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "@=",
			"+", "-", "*", "/", "%", "&", "|", "^", "~", "@", "<", ">", "=", ".", ",", ":", ";":
		default:
			continue
		}
		l.at += size
		l.emit(tWord, start, op)
		return
	}
	fail(start, badSyntax)
}
