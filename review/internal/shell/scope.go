package shell

import (
	"assent/review/internal/files"
	"assent/review/internal/word"
)

// scope is what a shell remembers from one command to the next.
type scope struct {
	view files.View
	// vars are the variables that the text has set. One whose value is not known is Computed.
	vars map[string]word.Word
	// assignments lists every assignment with the value before it, so that the assignments of a block can be undone, or marked as uncertain.
	assignments []assignment
	// assumesCdWorked says that the directory is right only if the last cd succeeded.
	assumesCdWorked bool
	// moves counts the changes of directory.
	moves int
}

type assignment struct {
	name   string
	before word.Word
	wasSet bool
}

func (s *scope) set(name string, value word.Word) {
	before, wasSet := s.vars[name]
	s.assignments = append(s.assignments, assignment{name, before, wasSet})
	s.vars[name] = value
}

func (s *scope) forget(name string) { s.set(name, word.Word{Text: "$" + name, Kind: word.Computed}) }

// inSubshell runs body as a subshell does: nothing that it sets lasts.
func (s *scope) inSubshell(body func()) {
	view, assumesCdWorked, moves, start := s.view, s.assumesCdWorked, s.moves, len(s.assignments)
	s.assumesCdWorked = false
	body()
	for i := len(s.assignments) - 1; i >= start; i-- {
		if a := s.assignments[i]; a.wasSet {
			s.vars[a.name] = a.before
		} else {
			delete(s.vars, a.name)
		}
	}
	s.view, s.assumesCdWorked, s.moves, s.assignments = view, assumesCdWorked, moves, s.assignments[:start]
}

// maybeRun runs a body that may not run, or only in part: what it sets is not known afterwards.
// It reports whether the body set anything.
func (s *scope) maybeRun(body func()) bool {
	moves, start := s.moves, len(s.assignments)
	body()
	for _, a := range s.assignments[start:] {
		value := s.vars[a.name]
		doubted := word.Word{Text: "$" + a.name, Kind: word.Computed, Origin: value.And(a.before.Origin)}
		// If a variable had no value before, it is now empty or temporary.
		if files.IsTemporary(value.Text) && (!a.wasSet || files.IsTemporary(a.before.Text)) {
			doubted.Text = value.Text
		}
		s.vars[a.name] = doubted
	}
	s.view.Lost = s.view.Lost || s.moves != moves
	return s.moves != moves || len(s.assignments) > start
}

// repeatedly runs a loop's body. A second round sees as unknown whatever the first has set.
func (s *scope) repeatedly(body func()) {
	if s.maybeRun(body) {
		s.maybeRun(body)
	}
}

// doubtDirectory marks the directory as a guess if it rests on a cd that may have failed. It is called at
// each point that is reached whether or not the last command succeeded.
func (s *scope) doubtDirectory() {
	s.view.Lost, s.assumesCdWorked = s.view.Lost || s.assumesCdWorked, false
}
