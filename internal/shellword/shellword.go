// Package shellword writes text so that sh reads it back as it is.
package shellword

import (
	"strings"
)

// Quote makes text one word. Line breaks stay as they are, so that a person can read it too.
func Quote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:@+-"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Join returns the command line that has these words.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// Unquote returns the text of a word that Quote wrote.
func Unquote(word string) string {
	return strings.NewReplacer(`'\''`, "'", "'", "").Replace(word)
}
