package finding

import (
	"slices"

	"assent/review/internal/mask"
	"assent/review/internal/word"
	"assent/wire"
)

// maxPartItems bounds the words and paths that are kept for rules. A part that goes past the bound counts as unread.
const maxPartItems = 1 << 15

// part returns the part to which findings are now added. Findings outside any command go to a first part that has no words.
func (r *Report) part() *wire.Part {
	if r.parts == nil {
		r.parts = append(make([]wire.Part, 0, 4), wire.Part{Risk: wire.RiskLow})
	}
	return &r.parts[r.current]
}

// HasRoom reports whether more words and paths are kept.
func (r *Report) HasRoom() bool { return r.partItems <= maxPartItems }

func (r *Report) takeRoom(items int) bool {
	r.partItems += items
	if !r.HasRoom() {
		r.part().Unread = true
	}
	return r.HasRoom()
}

// WithinPart counts what follow finds towards a new part.
func (r *Report) WithinPart(words []word.Word, follow func()) {
	outer := r.current
	r.part()
	if r.takeRoom(len(words)) {
		part := wire.Part{Parent: outer, InScript: r.InScript(), Risk: wire.RiskLow, Words: make([]wire.Word, len(words))}
		for i, w := range words {
			part.Words[i] = wire.Word{Text: w.Text, Computed: w.Kind == word.Computed}
		}
		r.parts, r.current = append(r.parts, part), len(r.parts)
	}
	follow()
	r.current = outer
}

// Touches records a path of the current part. With tree, all that is below the path is touched too.
func (r *Report) Touches(name string, tree bool) {
	part, file := r.part(), wire.Path{Name: name, Tree: tree}
	if repeated := len(part.Paths) > 0 && part.Paths[len(part.Paths)-1] == file; name != "" && !repeated && r.takeRoom(1) {
		part.Paths = append(part.Paths, file)
	}
}

// WorksIn records a working directory of the current part, or "" for one that is not known.
func (r *Report) WorksIn(dir string) {
	if part := r.part(); !slices.Contains(part.Dirs, dir) && r.takeRoom(1) {
		part.Dirs = append(part.Dirs, dir)
	}
}

// Opaque records that the current part may run some of its arguments, in a way that cannot be followed.
func (r *Report) Opaque() { r.part().Opaque = true }

// raisePartRisk raises the current part's own risk to that of a finding.
func (r *Report) raisePartRisk(level Level) {
	if part := r.part(); level >= Danger {
		part.Risk = wire.RiskHigh
	} else if level > Harmless && part.Risk == wire.RiskLow {
		part.Risk = wire.RiskMedium
	}
}

// RequireAsking records that the safety net stops the command, because program shows this kind of danger.
func (r *Report) RequireAsking(program string, kind wire.DangerKind) {
	danger := wire.Danger{Program: wire.Line(mask.Text(program)), Kind: kind, Words: kind.Words()}
	if len(r.dangers) == maxDangers {
		// If a person answers Always, that covers the listed dangers. This entry keeps it from covering the unlisted ones.
		danger = wire.Danger{Program: Shell, Kind: wire.DangerHidden, Words: wire.DangerHidden.Words()}
	}
	if len(r.dangers) <= maxDangers && !slices.Contains(r.dangers, danger) {
		r.dangers = append(r.dangers, danger)
	}
	r.raisePartRisk(Danger)
}
