package finding

import (
	"slices"
	"strings"

	"assent/wire"
)

// Bounds on the facts of one card.
const (
	maxFacts     = 8
	maxFactLines = 200
)

// KeepFacts makes the report collect what a command touches, for a card.
func (r *Report) KeepFacts() { r.keepsFacts = true }

// KeepsFacts reports whether facts are collected. Without a card to show them, nothing need be read for them alone.
func (r *Report) KeepsFacts() bool { return r.keepsFacts }

// Show adds a fact to the card, unless the card has it already. Of a long list only the start is shown.
func (r *Report) Show(fact wire.Fact) {
	if !r.keepsFacts || fact.Text == "" && len(fact.Lines) == 0 {
		return
	}
	fact = shortened(fact)
	shown := slices.ContainsFunc(r.facts, func(f wire.Fact) bool {
		return f.Title == fact.Title && f.Text == fact.Text && slices.Equal(f.Lines, fact.Lines)
	})
	switch {
	case shown:
	case len(r.facts) < maxFacts:
		r.facts = append(r.facts, fact)
	case !slices.Contains(r.omittedFacts, fact.Title):
		r.omittedFacts = append(r.omittedFacts, fact.Title)
	}
}

// shortened returns a fact with a bounded title, and a bounded number of bounded lines.
func shortened(fact wire.Fact) wire.Fact {
	fact.Title = wire.Shorten(wire.Line(fact.Title), maxReason)
	fact.More += max(len(fact.Lines)-maxFactLines, 0)
	fact.Lines = slices.Clone(fact.Lines[:min(len(fact.Lines), maxFactLines)])
	for i, line := range fact.Lines {
		fact.Lines[i] = wire.Shorten(wire.Line(strings.ToValidUTF8(line, "\uFFFD")), maxReason)
	}
	return fact
}

// cardFacts returns the facts for a card. If some did not fit, a last fact lists their titles.
func (r *Report) cardFacts() []wire.Fact {
	if len(r.omittedFacts) == 0 {
		return r.facts
	}
	return append(slices.Clip(r.facts), shortened(wire.Fact{Title: "More that this card has no room for", Lines: r.omittedFacts}))
}

// RecordRead records the content of a file on which the review rests, so that a later change to the file is noticed.
func (r *Report) RecordRead(path, content string) {
	if !slices.ContainsFunc(r.read, func(f wire.FileRead) bool { return f.Path == path }) {
		r.read = append(r.read, wire.FileRead{Path: path, Sum: wire.Sum([]byte(content))})
	}
}

// WithinScript counts what follow finds as being in a script or a recipe with this name.
func (r *Report) WithinScript(name string, follow func()) {
	outer := r.inside
	r.inside = name
	follow()
	r.inside = outer
}

// InScript reports whether a script or a recipe is being followed, and not the command's own text.
func (r *Report) InScript() bool { return r.inside != "" }
