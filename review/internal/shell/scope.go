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
	// trail lists every assignment with the value before it, so that a stretch can be undone or doubted.
	trail []assignment
	// hopeful says that the directory is right only if the last cd succeeded.
	hopeful bool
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
	s.trail = append(s.trail, assignment{name, before, wasSet})
	s.vars[name] = value
}

func (s *scope) forget(name string) { s.set(name, word.Word{Text: "$" + name, Kind: word.Computed}) }

// apart runs body as a subshell does: nothing that it sets lasts.
func (s *scope) apart(body func()) {
	view, hopeful, moves, start := s.view, s.hopeful, s.moves, len(s.trail)
	s.hopeful = false
	body()
	for i := len(s.trail) - 1; i >= start; i-- {
		if a := s.trail[i]; a.wasSet {
			s.vars[a.name] = a.before
		} else {
			delete(s.vars, a.name)
		}
	}
	s.view, s.hopeful, s.moves, s.trail = view, hopeful, moves, s.trail[:start]
}

// perhaps runs a body that may not run, or only in part: what it sets is not known afterwards.
// It reports whether the body set anything.
func (s *scope) perhaps(body func()) bool {
	moves, start := s.moves, len(s.trail)
	body()
	for _, a := range s.trail[start:] {
		value := s.vars[a.name]
		doubted := word.Word{Text: "$" + a.name, Kind: word.Computed, Origin: value.And(a.before.Origin)}
		// If a variable had no value before, it is now empty or temporary.
		if files.IsTemporary(value.Text) && (!a.wasSet || files.IsTemporary(a.before.Text)) {
			doubted.Text = value.Text
		}
		s.vars[a.name] = doubted
	}
	s.view.Lost = s.view.Lost || s.moves != moves
	return s.moves != moves || len(s.trail) > start
}

// repeatedly runs a loop's body. A second round sees as unknown whatever the first has set.
func (s *scope) repeatedly(body func()) {
	if s.perhaps(body) {
		s.perhaps(body)
	}
}

// settle is for a point that is reached whether or not the last command succeeded.
func (s *scope) settle() {
	s.view.Lost, s.hopeful = s.view.Lost || s.hopeful, false
}
