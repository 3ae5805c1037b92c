package finding

import (
	"slices"

	"assent/review/internal/mask"
	"assent/review/internal/word"
	"assent/wire"
)

// Part is one simple command of a text, with what was found about it.
type Part struct {
	Words []word.Word
	Dir   string
	Paths []Path
	// Level is the gravest finding about this command itself, apart from the commands that it runs.
	Level   Level
	Dangers []wire.Danger
}

// Path is a cleaned path that a command names.
type Path struct {
	Name    string
	Changed bool
}

// KeepParts makes the report collect the simple commands. Findings outside any command go to a first part with no words.
func (r *Report) KeepParts() {
	r.current = &Part{}
	r.Parts = []*Part{r.current}
}

// KeepsParts reports whether the simple commands are collected.
func (r *Report) KeepsParts() bool { return r.current != nil }

// Within counts what follow finds towards a new part.
func (r *Report) Within(words []word.Word, dir string, follow func()) {
	outer := r.current
	if outer != nil {
		r.current = &Part{Words: words, Dir: dir}
		r.Parts = append(r.Parts, r.current)
	}
	follow()
	r.current = outer
}

// Touches records a path of the current part.
func (r *Report) Touches(name string, changed bool) {
	if r.current != nil && name != "" {
		r.current.Paths = append(r.current.Paths, Path{name, changed})
	}
}

// Stops records that the safety net stops the command, because program shows this kind of danger.
func (r *Report) Stops(program string, kind wire.DangerKind) {
	danger := wire.Danger{Program: wire.Line(mask.Text(program)), Kind: kind, Words: kind.Words()}
	if len(r.dangers) == maxDangers {
		// An Always for the dangers that are listed must not cover those that are left out.
		danger = wire.Danger{Program: Shell, Kind: wire.DangerHidden, Words: wire.DangerHidden.Words()}
	}
	if len(r.dangers) <= maxDangers && !slices.Contains(r.dangers, danger) {
		r.dangers = append(r.dangers, danger)
	}
	if r.current != nil && !slices.Contains(r.current.Dangers, danger) {
		r.current.Dangers = append(r.current.Dangers, danger)
	}
}
