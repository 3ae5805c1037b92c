package finding

import (
	"fmt"
	"slices"

	"assent/review/internal/mask"
	"assent/wire"
)

// reasons gives the gravest sentences, and counts those that do not fit. It leaves out steps that change nothing,
// and a milder sentence about a place in the command that a graver sentence already describes.
func (r *Report) reasons() []string {
	var told []string
	var explained []wire.Span
	for level := r.level; level >= min(r.level, Harmless); level-- {
		graver := explained
		for _, sentence := range r.sentences[level] {
			repeats := slices.ContainsFunc(graver, func(at wire.Span) bool {
				return at == sentence.at || level == Harmless && at.Start <= sentence.at.Start && sentence.at.End <= at.End
			})
			if !repeats && !slices.Contains(told, sentence.what) {
				told = append(told, sentence.what)
			}
			explained = append(explained, sentence.at)
		}
	}
	more := len(told) - maxReasons
	told = told[:min(len(told), maxReasons)]
	for i, sentence := range told {
		told[i] = cardSentence(sentence)
	}
	switch {
	case len(told) == 0:
		return []string{"Changes nothing."}
	case r.level == ReadOnly:
		return told[:min(len(told), 2)]
	case r.overflows:
		return append(told, "It does many more things. Read the whole command.")
	case more == 1:
		return append(told, "It does 1 more thing. Read the whole command.")
	case more > 1:
		return append(told, fmt.Sprintf("It does %d more things. Read the whole command.", more))
	}
	return told
}

// cardSentence masks a sentence, and makes one bounded line of it.
func cardSentence(sentence string) string {
	return wire.Shorten(wire.Line(mask.Text(sentence)), maxReason)
}
