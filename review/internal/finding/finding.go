// Package finding collects what an analysis learns about a command, and sums it up as a review.
package finding

import (
	"cmp"
	"slices"

	"assent/wire"
)

// Level is how grave a finding is. The gravest finding decides the verdict.
type Level int

// The levels, lightest first.
const (
	// ReadOnly is harmless and changes nothing.
	ReadOnly Level = iota
	// Harmless changes something, and the facts show that nothing can be lost.
	Harmless
	// Unknown is not understood. A model may judge it.
	Unknown
	// Changes is understood, and neither harmless nor dangerous. A model may judge it.
	Changes
	// ChangesRemotely is a change that reaches beyond this computer, such as a push. A model may judge it.
	ChangesRemotely
	// NeedsPerson depends on something that a model cannot see either, so a person decides.
	NeedsPerson
	// Danger is high risk, and goes to a person.
	Danger
	// Catastrophic is denied.
	Catastrophic
)

// Bounds that keep a review fit for a card.
const (
	maxReasons = 4
	// maxSentences bounds the findings of one level that are kept in order to be counted.
	maxSentences = 32
	maxReason    = 240
	maxMarks     = 64
	maxDangers   = 16
)

// Shell is the program that is named for what the shell does itself.
const Shell = "shell"

// Report is the findings about one command.
type Report struct {
	// Comments are the places of the shell's own comments. Python are the places of inline Python that is
	// given as an argument, and PythonHeredocs those of inline Python in a here-document, which needs no quoting.
	Comments, Python, PythonHeredocs []wire.Span
	// CommentTexts are the comments of every shell that the command spells out, also those inside a quoted argument.
	CommentTexts []Comment
	// Screening says that only dangers are looked for, so nothing slow need be done to prove a command harmless.
	Screening bool
	// Subject is what is under review.
	Subject wire.Subject
	// path numbers the path of an edit or a tool call that is being judged.
	path int
	// parts are the simple commands, and current is the index of the one that is being followed.
	parts              []wire.Part
	current, partItems int

	// inside names the script or the recipe that is being followed.
	inside     string
	keepsFacts bool
	facts      []wire.Fact
	// omittedFacts are the titles of the facts past maxFacts.
	omittedFacts []string
	read         []wire.FileRead

	dangers   []wire.Danger
	guard     *wire.Guard
	sentences [Catastrophic + 1][]mention
	marks     []wire.Span
	level     Level
	// overflows says that some sentences were dropped, because there were more than maxSentences.
	overflows bool
	// probing says that what is being followed may be no command, so that only a danger in it counts.
	probing        bool
	secrets, sinks []flow
}

// Comment is a comment of a shell, from its # on, and its place in the command.
type Comment struct {
	Text string
	At   wire.Span
}

type mention struct {
	what string
	place
}

// place is what a sentence is about: a span of a command, or one of the paths of an edit or a tool call.
type place struct {
	wire.Span
	path int
}

// NextPath says that the findings that follow are about another path of an edit or a tool call.
// Such a path has no span, so without this a graver sentence about one file would hide those about the others.
func (r *Report) NextPath() { r.path++ }

// Add records a sentence about the part of the command at the given place.
func (r *Report) Add(level Level, at wire.Span, sentence string) {
	if r.probing && level < Danger {
		return
	}
	if r.inside != "" {
		// A script may never reach that line, so nothing in it is denied outright. Its milder findings are left out, because the card shows its text.
		if level < NeedsPerson {
			return
		}
		level, sentence = min(level, Danger), "In "+r.inside+": "+sentence
	}
	r.level = max(r.level, level)
	r.raisePartRisk(level)
	found := mention{sentence, place{at, r.path}}
	if kept := r.sentences[level]; len(kept) == maxSentences {
		r.overflows = r.overflows || level > ReadOnly
	} else if !slices.Contains(kept, found) {
		r.sentences[level] = append(kept, found)
	}
	if level >= Danger && at.End > at.Start && len(r.marks) < maxMarks {
		r.marks = append(r.marks, at)
	}
}

// Unread records that the command, or a part of it, could not be read at all.
// A script that cannot be followed counts as one that was not read.
func (r *Report) Unread(why string) {
	if r.inside == "" && !r.probing {
		r.Add(Danger, wire.Span{}, "Could not be read: "+why+".")
		r.part().Unread = true
	}
}

// GiveUp records that a limit ended the reading. Any danger could hide in the rest, so the safety net stops the command.
func (r *Report) GiveUp(why string) {
	if r.inside == "" && !r.probing {
		r.Unread(why)
		r.RequireAsking(Shell, wire.DangerHidden)
	}
}

// Probe keeps only the dangers that follow finds.
func (r *Report) Probe(follow func()) {
	outer := r.probing
	r.probing = true
	follow()
	r.probing = outer
}

// Level returns the level of the gravest finding.
func (r *Report) Level() Level { return r.level }

// MustAsk reports whether the safety net stops the command.
func (r *Report) MustAsk() bool { return len(r.dangers) > 0 }

// Review sums the findings up.
func (r *Report) Review() wire.Review {
	review := wire.Review{Verdict: wire.VerdictEscalate, Risk: wire.RiskMedium, Reasons: r.reasons(), Marks: merge(r.marks)}
	review.Facts, review.Read, review.Parts = r.cardFacts(), r.read, r.parts
	review.MustAsk, review.Dangers, review.Guard = r.MustAsk(), r.dangers, r.guard
	switch r.level {
	case ReadOnly, Harmless:
		review.Verdict, review.Risk = wire.VerdictApprove, wire.RiskLow
	case Danger:
		review.Risk = wire.RiskHigh
	case Catastrophic:
		review.Verdict, review.Risk = wire.VerdictDeny, wire.RiskHigh
	case Unknown, Changes, ChangesRemotely, NeedsPerson:
	}
	return review
}

func merge(spans []wire.Span) []wire.Span {
	var merged []wire.Span
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b wire.Span) int { return cmp.Compare(a.Start, b.Start) }) {
		if last := len(merged) - 1; last >= 0 && span.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
