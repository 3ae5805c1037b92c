// Package finding collects what an analysis learns about a command, and sums it up as a review.
package finding

import (
	"cmp"
	"slices"

	"assent/review/internal/mask"
	"assent/wire"
)

// Level is how much a finding weighs. The gravest finding decides the verdict.
type Level int

// The levels, lightest first.
const (
	// Looks is harmless and changes nothing.
	Looks Level = iota
	// Harmless changes something, and the facts show that nothing can be lost.
	Harmless
	// Unknown is not understood. A model may judge it.
	Unknown
	// Changes is understood, and neither harmless nor dangerous. A model may judge it.
	Changes
	// Held turns on something that a model cannot see either, so a person decides.
	Held
	// Danger is high risk, and goes to a person.
	Danger
	// Ruin is denied.
	Ruin
)

// Bounds that keep a review fit for a card.
const (
	maxReasons = 2
	maxReason  = 240
	maxMarks   = 64
	maxDangers = 16
)

// Shell is the program that is named for what the shell does itself.
const Shell = "shell"

// Report is the findings about one command.
type Report struct {
	// Comments are the shell's own comments, and Python the source of inline Python with, in
	// PythonHeredocs, the part of it that needs no shell quoting.
	Comments, Python, PythonHeredocs []wire.Span
	// parts are the simple commands, and current is the index of the one that is being followed.
	parts              []wire.Part
	current, partItems int

	// inside names the script or the recipe that is being followed.
	inside     string
	keepsFacts bool
	facts      []wire.Fact
	read       []wire.FileRead

	dangers []wire.Danger
	guard   *wire.Guard
	// sender is the program behind sink.
	sender       string
	sentences    [Ruin + 1][]mention
	marks        []wire.Span
	level        Level
	secret, sink *mention
}

type mention struct {
	what string
	at   wire.Span
}

// Add records a sentence about the part of the command at the given place.
func (r *Report) Add(level Level, at wire.Span, sentence string) {
	if r.inside != "" {
		// A script may never reach that line, so nothing in it is denied outright. What is no danger is there to read.
		if level < Held {
			return
		}
		level, sentence = min(level, Danger), "In "+r.inside+": "+sentence
	}
	r.level = max(r.level, level)
	r.weigh(level)
	if kept := r.sentences[level]; len(kept) < maxReasons && !slices.ContainsFunc(kept, func(m mention) bool { return m.what == sentence }) {
		r.sentences[level] = append(kept, mention{sentence, at})
	}
	if level >= Danger && at.End > at.Start && len(r.marks) < maxMarks {
		r.marks = append(r.marks, at)
	}
}

// Unread records that the command, or a part of it, could not be read at all.
// A script that cannot be followed counts as one that was not read.
func (r *Report) Unread(why string) {
	if r.inside == "" {
		r.Add(Danger, wire.Span{}, "Could not be read: "+why+".")
		r.part().Unread = true
	}
}

// GiveUp records that a limit ended the reading. Any danger could hide in the rest, so the safety net stops the command.
func (r *Report) GiveUp(why string) {
	if r.inside == "" {
		r.Unread(why)
		r.Stops(Shell, wire.DangerHidden)
	}
}

// Secret records that the command gets hold of a credential. Together with Sends it is denied.
func (r *Report) Secret(at wire.Span, what string) {
	if r.secret == nil {
		r.secret = &mention{what, at}
		r.leak()
	}
}

// Sends records that data can leave this computer.
func (r *Report) Sends(at wire.Span, program, where string) {
	if r.sink == nil {
		r.sink, r.sender = &mention{where, at}, program
		r.leak()
	}
}

func (r *Report) leak() {
	if r.secret != nil && r.sink != nil {
		sentence := "Reads " + r.secret.what + " and sends data to " + r.sink.what + "."
		r.Add(Ruin, r.secret.at, sentence)
		r.Add(Ruin, r.sink.at, sentence)
		r.Stops(r.sender, wire.DangerLeak)
	}
}

// Level returns the level of the gravest finding.
func (r *Report) Level() Level { return r.level }

// MustAsk reports whether the safety net stops the command.
func (r *Report) MustAsk() bool { return len(r.dangers) > 0 }

// Review sums the findings up.
func (r *Report) Review() wire.Review {
	review := wire.Review{Verdict: wire.VerdictEscalate, Risk: wire.RiskMedium, Reasons: r.reasons(), Marks: merge(r.marks)}
	review.Facts, review.Read, review.Parts = r.facts, r.read, r.parts
	review.MustAsk, review.Dangers, review.Guard = r.MustAsk(), r.dangers, r.guard
	switch r.level {
	case Looks, Harmless:
		review.Verdict, review.Risk = wire.VerdictApprove, wire.RiskLow
	case Danger:
		review.Risk = wire.RiskHigh
	case Ruin:
		review.Verdict, review.Risk = wire.VerdictDeny, wire.RiskHigh
	case Unknown, Changes, Held:
	}
	return review
}

// reasons gives the gravest sentences. It leaves out what would only reassure, and what is
// lighter than something already said of the same part.
func (r *Report) reasons() []string {
	var reasons []string
	var explained []wire.Span
	lightest := min(r.level, Unknown)
	if r.level == Ruin {
		lightest = Ruin
	}
	for level := r.level; level >= lightest; level-- {
		graver := explained
		for _, sentence := range r.sentences[level] {
			if len(reasons) < maxReasons && !slices.Contains(graver, sentence.at) {
				reasons = append(reasons, wire.Shorten(wire.Line(mask.Text(sentence.what)), maxReason))
			}
			explained = append(explained, sentence.at)
		}
	}
	if len(reasons) == 0 {
		return []string{"Changes nothing."}
	}
	return reasons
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
