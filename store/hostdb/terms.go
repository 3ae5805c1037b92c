package hostdb

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxSearch is how much of a search counts. It is less than the record keeps of a text, so
	// that a pasted command finds its entry however long it is.
	maxSearch = 3 << 10
	// doubleQuotes mark a phrase. A phone's keyboard types the curly ones by itself.
	doubleQuotes = `"“”„«»`
	// separators end a word, as a space does. They are what a keyboard replaces, and what History puts between words.
	separators = doubleQuotes + ",'‘’`—–·…⏎⇥"
	// firstUnspaced is Thai. From there on, Unicode has the scripts that put no spaces between words.
	firstUnspaced = '\u0e00'
)

// terms is a search as it was typed, folded and split.
type terms struct {
	// words has each word once, those of phrases too. The longest is first, since it rules out the most.
	words [][]byte
	// phrases have one space between their words.
	phrases [][]byte
}

func parseTerms(search string) (t terms) {
	rest := fold(strings.ToValidUTF8(search[:min(len(search), maxSearch)], ""))
	t.words = wordsIn(rest)
	slices.SortFunc(t.words, func(a, b []byte) int { return cmp.Or(len(b)-len(a), bytes.Compare(a, b)) })
	t.words = slices.CompactFunc(t.words, bytes.Equal)
	for quoted := false; len(rest) > 0; quoted = !quoted {
		end := bytes.IndexAny(rest, doubleQuotes)
		if end < 0 {
			break // An open quote is a phrase that is still being typed.
		}
		if words := wordsIn(rest[:end]); quoted && len(words) > 1 {
			t.phrases = append(t.phrases, bytes.Join(words, []byte(" ")))
		}
		_, size := utf8.DecodeRune(rest[end:])
		rest = rest[end+size:]
	}
	return t
}

// matches reports whether a folded text has every word and every phrase.
func (t terms) matches(text []byte) bool {
	if slices.ContainsFunc(t.words, func(word []byte) bool { return !startsWord(text, word) }) {
		return false
	}
	if len(t.phrases) > 0 {
		text = bytes.Join(wordsIn(text), []byte(" "))
	}
	return !slices.ContainsFunc(t.phrases, func(phrase []byte) bool { return !startsWord(text, phrase) })
}

func wordsIn(text []byte) [][]byte {
	return bytes.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) })
}

// startsWord reports whether term is in text other than in the middle of a word: "rm" is in "/bin/rm" and not in "terminal".
func startsWord(text, term []byte) bool {
	for from := 0; ; from++ {
		at := bytes.Index(text[from:], term)
		if at < 0 {
			return false
		}
		from += at
		before, _ := utf8.DecodeLastRune(text[:from])
		first, _ := utf8.DecodeRune(term)
		if !joins(before) || !joins(first) {
			return true
		}
	}
}

// joins reports whether r is a letter or a digit of a script that separates its words with spaces.
func joins(r rune) bool { return r < firstUnspaced && (unicode.IsLetter(r) || unicode.IsDigit(r)) }

// fold returns text in lower case. It converts to upper case first, so that both lower forms of Greek sigma become the same.
func fold(text string) []byte {
	return []byte(strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text))
}
