package wire

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Hidden reports whether r is invisible, looks like a space, or controls the surrounding text or the terminal. Newline, tab
// and the plain space are not hidden.
func Hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	const brailleBlank = 0x2800
	return r == brailleBlank || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// Visible writes each hidden character of text as its code, such as ⟨U+202E⟩.
func Visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if Hidden(r) {
			fmt.Fprintf(&b, "⟨U+%04X⟩", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// EscapeHidden writes each hidden character of a JSON text as an escape. That changes no value,
// and keeps the character from steering a terminal.
func EscapeHidden(json []byte) []byte {
	escaped := make([]byte, 0, len(json))
	for _, r := range string(json) {
		if !Hidden(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// Line is Visible for a place that has one line only.
func Line(text string) string {
	return lineSigns.Replace(Visible(text))
}

// Shorten cuts text to at most size bytes, between characters, and ends it with "…" if it did.
func Shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	end := max(size-len("…"), 0)
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}
