package review

import (
	"context"

	"assent/review/internal/finding"
	"assent/review/internal/word"
	"assent/wire"
)

// Standing is what the review makes of one part of a command.
type Standing int

// The standings, lightest first.
const (
	// Harmless is fully understood, and nothing can be lost.
	Harmless Standing = iota
	// Unknown changes something or is not understood, and shows no danger.
	Unknown
	// Dangerous is high risk, or is stopped by the safety net.
	Dangerous
)

// Part is one simple command of a text. A wrapper and the command that it runs are a part each: "sudo git push"
// gives "sudo git push" and "git push", and each has only its own standing.
type Part struct {
	// Words are the program, as it is spelled, and its arguments, after the shell's expansions. A part with no words holds
	// what the shell does outside any command: redirections, assignments, and text that could not be read.
	Words []Word
	// Dir is the working directory, as far as it could be followed.
	Dir string
	// Paths are the files that the part names, as they are spelled and where their links lead.
	Paths    []Path
	Standing Standing
	// Dangers are those for which the safety net stops this part.
	Dangers []wire.Danger
}

// Word is one argument.
type Word struct {
	Text string
	// Exact is false for a glob, and for a word with a part that is known only at run time, which Text shows as "$NAME" or "…".
	Exact bool
}

// Path is a cleaned path, which is absolute if the working directory is known.
type Path struct {
	Name string
	// Changed says that the part is known to write, move or delete it.
	Changed bool
}

// Parts reviews a command that is about to run, and also returns every simple command in it: through wrappers,
// chains, substitutions, nested shells and inline scripts.
func Parts(ctx context.Context, cmd wire.Command) (wire.Review, []Part) {
	report := analyse(ctx, subject{Command: cmd, imminent: true, keepParts: true})
	parts := make([]Part, 0, len(report.Parts))
	for _, found := range report.Parts {
		if part := newPart(found); len(part.Words)+len(part.Paths) > 0 || part.Standing != Harmless {
			parts = append(parts, part)
		}
	}
	return report.Review(), parts
}

func newPart(found *finding.Part) Part {
	part := Part{Dir: found.Dir, Dangers: found.Dangers}
	switch {
	case found.Level >= finding.Danger, len(found.Dangers) > 0:
		part.Standing = Dangerous
	case found.Level > finding.Harmless:
		part.Standing = Unknown
	}
	part.Words = make([]Word, len(found.Words))
	for i, w := range found.Words {
		part.Words[i] = Word{Text: w.Text, Exact: w.Kind == word.Literal}
	}
	places := map[string]int{}
	for _, file := range found.Paths {
		if at, seen := places[file.Name]; seen {
			part.Paths[at].Changed = part.Paths[at].Changed || file.Changed
		} else {
			places[file.Name] = len(part.Paths)
			part.Paths = append(part.Paths, Path(file))
		}
	}
	return part
}
