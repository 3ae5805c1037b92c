package wire

import (
	"strings"
	"unicode"
)

// flags are the only emoji that are written with tag characters, which elsewhere can carry a whole hidden text.
var flags = []string{
	"🏴\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",
	"🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	"🏴\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",
}

// Runs reports whether the text of this kind of request is run or acted on. It is then shown with Visible, and never as prose.
func (k Kind) Runs() bool { return k == KindApproval || k == KindSudo }

// Prose is like Visible, but for text that is never run, such as a question or a name. It keeps hidden characters where
// ordinary writing needs them, and treats CRLF as a line break. The app's prose() does the same, and testdata/prose.json tests
// both.
func Prose(text string) string {
	var shown strings.Builder
	runes := []rune(strings.ReplaceAll(text, "\r\n", "\n"))
	for at := 0; at < len(runes); at++ {
		if flag := flagAt(runes[at:]); flag != "" {
			shown.WriteString(flag)
			at += len([]rune(flag)) - 1
		} else if !Hidden(runes[at]) || belongsInProse(runes, at) {
			shown.WriteRune(runes[at])
		} else {
			shown.WriteString(Visible(string(runes[at])))
		}
	}
	return shown.String()
}

// ProseLine is Prose for a place that has one line only.
func ProseLine(text string) string { return lineSigns.Replace(Prose(text)) }

var lineSigns = strings.NewReplacer("\n", "⏎", "\t", "⇥")

func flagAt(runes []rune) string {
	const flagLength = 7
	for _, flag := range flags {
		if runes[0] == '🏴' && string(runes[:min(len(runes), flagLength)]) == flag {
			return flag
		}
	}
	return ""
}

// belongsInProse reports whether the hidden character at runes[at] is part of an emoji or of a language's spelling.
func belongsInProse(runes []rune, at int) bool {
	near := func(offset int) rune {
		if at+offset < 0 || at+offset >= len(runes) {
			return ' '
		}
		return runes[at+offset]
	}
	r, before, after := near(0), near(-1), near(1)
	switch r {
	case '\u00ad': // A soft hyphen.
		return unicode.IsLetter(before) && unicode.IsLetter(after)
	case '\ufe0e', '\ufe0f': // These choose between a symbol's text and emoji forms. U+20E3 makes a keycap.
		return symbol(before) || after == '\u20e3' && strings.ContainsRune("0123456789#*", before)
	case '\u200d': // The joiner.
		return shaped(before) || symbol(after) && (symbol(before) || before == '\ufe0f' && symbol(near(-2)))
	case '\u200b', '\u200c': // The word break of Thai and Khmer, and the non-joiner of Persian.
		return shaped(before)
	case '\u200e', '\u200f', '\u061c': // Marks of direction, which unlike overrides reorder no letters.
		return !Hidden(before) && (rightToLeft(before) || rightToLeft(after))
	}
	if unicode.Is(unicode.Variation_Selector, r) {
		return unicode.IsLetter(before) && unicode.In(before, unicode.Han, unicode.Mongolian)
	}
	return unicode.Is(unicode.Zs, r)
}

// symbol reports whether r could be an emoji.
func symbol(r rune) bool {
	return r > unicode.MaxASCII && (unicode.In(r, unicode.S, unicode.P) || r == 'ℹ')
}

// shaped reports whether r is a letter or a mark of a script whose spelling uses joiners and invisible breaks.
func shaped(r rune) bool {
	// From Hebrew to Myanmar, then Khmer.
	return (0x590 <= r && r <= 0x109f || 0x1780 <= r && r <= 0x17ff) && unicode.In(r, unicode.L, unicode.M) && !Hidden(r)
}

func rightToLeft(r rune) bool { return 0x590 <= r && r <= 0x8ff && !Hidden(r) }
