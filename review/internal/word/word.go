// Package word holds what is known about a command's arguments and input before it runs.
package word

import (
	"cmp"
	"strings"

	"assent/wire"
)

// Kind says how much of a word is known.
type Kind int

// The kinds of word.
const (
	// Literal is exactly its text.
	Literal Kind = iota
	// Glob is a shell pattern, in which wildcards skip hidden files.
	Glob
	// Search is a pattern whose wildcards match hidden files too, as those of find do.
	Search
	// Computed is known only at run time. Its text has a stand-in for each unknown part.
	Computed
)

// Gap stands in for an unknown part of a Computed word.
const Gap = "…"

// Number is the text of a Computed word that can only be digits.
const Number = "‹number›"

// Word is one argument after the shell's expansions.
type Word struct {
	Text string
	Kind Kind
	// At is where it stands in the command under review.
	At wire.Span
	// Exact says that Text is the very bytes at At, so that a place in one is a place in the other.
	Exact bool
	// Split says that each match of a pattern is split again at blanks, as xargs does.
	Split bool
	// Follows says that the "**" of a pattern also goes through links.
	Follows bool
	// Private says that it may be a password, and so stands in no sentence.
	Private bool
	Origin
}

// Origin says where the part of a word that is known only at run time comes from.
type Origin struct {
	// Secret names the credential that it holds, if any.
	Secret string
	// Fetched says that it comes from the network, and Decoded that it comes out of a decoder such as base64.
	Fetched, Decoded bool
}

// And returns the origin of a word that is made of two.
func (o Origin) And(other Origin) Origin {
	return Origin{cmp.Or(o.Secret, other.Secret), o.Fetched || other.Fetched, o.Decoded || other.Decoded}
}

// Is reports whether w is literally text.
func (w Word) Is(text string) bool { return w.Kind == Literal && w.Text == text }

// Pattern reports whether w stands for the files that match it.
func (w Word) Pattern() bool { return w.Kind == Glob || w.Kind == Search }

// With returns a word in the same place with another text.
func (w Word) With(text string) Word {
	w.Text, w.Exact = text, false
	return w
}

// As returns w as another kind of word.
func (w Word) As(kind Kind) Word {
	w.Kind = kind
	return w
}

// Part returns the place in the command of a range of Text, or of all of w if that is not known.
func (w Word) Part(start, end int) wire.Span {
	if !w.Exact || start < 0 || end > len(w.Text) || start >= end {
		return w.At
	}
	return wire.Span{Start: w.At.Start + start, End: w.At.Start + end}
}

// Join returns words as the one line that eval or ssh makes of them.
func Join(words []Word) Word {
	if len(words) == 1 {
		return words[0]
	}
	var line Word
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i], line.Origin = w.Text, line.And(w.Origin)
		if w.Kind != Literal {
			line.Kind = Computed
		}
		line.At = wire.Span{Start: words[0].At.Start, End: w.At.End}
	}
	return line.With(strings.Join(texts, " "))
}

// Stream is what flows through a pipe or a redirection. The zero Stream is a terminal.
type Stream struct {
	// Piped says that something flows.
	Piped bool
	// Text is all of it, when the command spells it out.
	Text *Word
	// Heredoc says that Text is a here-document.
	Heredoc bool
	// Early says that it is there before the command's words are expanded, as a pipe is, so a substitution can take from it.
	Early bool
	// Paths are patterns for the file names that flow, when nothing else does.
	Paths []Word
	// Hint is roughly what flows, when Text is not known. It can show a danger, but never that a command is harmless.
	Hint *Word
	// File is the file whose content flows.
	File *Word
	// Sure says that Text is all that a substitution would get, in every shell.
	Sure bool
	// Conceals says that none of the credentials that went into the command come out.
	Conceals bool
}

// Seen returns what the command shows of the stream's content.
func (s Stream) Seen() (text Word, seen bool) {
	if known := cmp.Or(s.Text, s.Hint); known != nil {
		return *known, true
	}
	return Word{}, false
}

// Set is a set of names.
type Set map[string]bool

// NewSet returns the set of the names in a list separated by blanks.
func NewSet(list string) Set {
	set := Set{}
	for name := range strings.FieldsSeq(list) {
		set[name] = true
	}
	return set
}
