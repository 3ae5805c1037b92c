package finding

import (
	"fmt"
	"slices"

	"assent/review/internal/mask"
	"assent/wire"
)

// reasons gives the gravest sentences, and counts those that do not fit. It leaves out steps that change nothing,
// and a milder sentence about a place that a graver sentence already describes.
func (r *Report) reasons() []string {
	var told []string
	var explained []place
	for level := r.level; level >= min(r.level, Harmless); level-- {
		graver := explained
		for _, sentence := range r.sentences[level] {
			repeats := slices.ContainsFunc(graver, func(at place) bool {
				return at == sentence.place || level == Harmless && at.contains(sentence.place)
			})
			if !repeats && !slices.Contains(told, sentence.what) {
				told = append(told, sentence.what)
			}
			explained = append(explained, sentence.place)
		}
	}
	more := len(told) - maxReasons
	told = told[:min(len(told), maxReasons)]
	for i, sentence := range told {
		told[i] = cardSentence(sentence)
	}
	advice := "Read the whole command."
	if r.Subject == wire.SubjectEdit {
		advice = "Read all the changes."
	}
	switch {
	case len(told) == 0:
		return []string{"Changes nothing."}
	case r.level == ReadOnly:
		return told[:min(len(told), 2)]
	case r.overflows:
		return append(told, "It does many more things. "+advice)
	case more == 1:
		return append(told, "It does 1 more thing. "+advice)
	case more > 1:
		return append(told, fmt.Sprintf("It does %d more things. %s", more, advice))
	}
	return told
}

func (p place) contains(inner place) bool {
	return p.path == inner.path && p.Start <= inner.Start && inner.End <= p.End
}

// cardSentence masks a sentence, and makes one bounded line of it.
func cardSentence(sentence string) string {
	return wire.Shorten(wire.Line(mask.Text(sentence)), maxReason)
}
