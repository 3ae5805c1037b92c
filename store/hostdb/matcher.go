package hostdb

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"

	"assent/wire"
)

// matcher applies a filter within one transaction. Decoding an entry takes some fifty times as
// long as reading its index line, so the index rules out what it can, and the entry decides.
type matcher struct {
	filter  wire.Query
	terms   terms
	keep    func(*wire.Entry) bool
	entries *bolt.Bucket
	groups  map[groupKey]*group
}

// group is what is known of all entries with the same groupKey.
type group struct {
	// sample has their Event, Kind and Asker.
	sample   wire.Entry
	headSize int
	// visible says that the caller may see these entries. wanted says that they also belong to the filter's bot, if it names one.
	visible, wanted bool
	// missing has, for each outcome, the words of the search that the common part of these entries' rows
	// lacks. An entry can match only if the rest of its row has them.
	missing map[string][][]byte
}

func newMatcher(tx *bolt.Tx, filter wire.Query, keep func(*wire.Entry) bool) *matcher {
	return &matcher{filter, parseTerms(filter.Search), keep, tx.Bucket(entryBucket), map[groupKey]*group{}}
}

// match returns the entry at key and the size of its stored line, or nil if the entry does not pass.
// An entry that cannot be read passes no filter. Verify names it, and it must not hide the others.
func (m *matcher) match(key, index []byte) (*wire.Entry, int) {
	if g := m.groupOf(key, index); g == nil || !g.wanted || !m.mayMatch(g, index[min(g.headSize, len(index)):]) {
		return nil, 0
	}
	line := m.entries.Get(key)
	entry, ok := parse(line)
	if !ok || m.keep != nil && !m.keep(&entry) || !m.hasOutcome(&entry) {
		return nil, 0
	}
	if len(m.terms.words) > 0 && !m.terms.matches(m.shown(&entry)) {
		return nil, 0
	}
	return &entry, len(line)
}

// groupOf returns the group of the entry at key, or nil if that entry cannot be read.
func (m *matcher) groupOf(key, index []byte) *group {
	if len(index) < groupKeySize {
		return nil
	}
	if g := m.groups[groupKey(index)]; g != nil {
		return g
	}
	e, ok := parse(m.entries.Get(key))
	if !ok {
		return nil
	}
	g := &group{sample: wire.Entry{Event: e.Event, Kind: e.Kind, Asker: e.Asker}, headSize: len(indexHead(&e)), missing: map[string][][]byte{}}
	g.visible = m.keep == nil || m.keep(&e)
	// A script can claim any name, so it is never taken for a bot.
	g.wanted = g.visible && (m.filter.Bot == "" || !e.Source.Scripted() && (e.Is(m.filter.Bot) || strings.EqualFold(e.Name(), m.filter.Bot)))
	m.groups[groupKey(index)] = g
	return g
}

// mayMatch reports whether an entry can match, given its index line from the outcome onwards. It never rules out an entry that matches.
func (m *matcher) mayMatch(g *group, index []byte) bool {
	outcome, rest, _ := bytes.Cut(index, []byte(" "))
	if wanted := m.filter.Outcome; wanted != "" && wanted != string(outcome) && wanted != string(g.sample.Event) {
		if string(outcome) != string(wire.Elsewhere) || !bytes.Contains(rest, []byte(wanted)) {
			return false
		}
	}
	if !m.filter.Details {
		_, rest, _ = bytes.Cut(rest, []byte(" ")) // The risk.
	}
	missing, known := g.missing[string(outcome)]
	if !known {
		sample := g.sample
		sample.Outcome = wire.Outcome(outcome)
		alike := m.shown(&sample)
		missing = slices.DeleteFunc(slices.Clone(m.terms.words), func(word []byte) bool { return startsWord(alike, word) })
		g.missing[string(outcome)] = missing
	}
	for _, word := range missing {
		if !startsWord(rest, word) && !mayLink(rest, word) {
			return false
		}
	}
	return true
}

// links are the small words that Entry.Ending puts around choices and devices. They are not in the index,
// so each is listed with what an index line must have for the entry's row to show it.
var links = []struct {
	words string
	// sign is a text that the index line must contain.
	sign string
	// lines is how many lines it must have: one for the entry, and one for each decision.
	lines int
}{
	{"on", "", 2},
	{"sent from", "", 2},
	{"and", "", 3},
	{wire.ChoiceSession.Reach(), " session\n", 2},
	{wire.ChoiceHour.Reach(), " hour\n", 2},
	{wire.ChoiceDay.Reach(), " day\n", 2},
}

func mayLink(index, word []byte) bool {
	for _, link := range links {
		if startsWord([]byte(link.words), word) && bytes.Contains(index, []byte(link.sign)) && bytes.Count(index, []byte("\n")) >= link.lines {
			return true
		}
	}
	return false
}

func (m *matcher) hasOutcome(e *wire.Entry) bool {
	return slices.Contains([]string{"", string(e.Event), string(e.Outcome), string(e.Decided())}, m.filter.Outcome)
}

// shown returns, folded, what a search reads of an entry: what its row shows.
func (m *matcher) shown(e *wire.Entry) []byte {
	text := fmt.Appendln(nil, e.Text)
	if e.Kind == wire.KindSudo && e.Text == "" {
		text = fmt.Appendln(text, "Password needed")
	}
	if e.Event != wire.EventChange {
		text = fmt.Appendln(text, e.Name())
	}
	text = fmt.Appendln(text, e.Ending(), e.Room, e.Machine, e.Dir, e.Detail)
	if m.filter.Details {
		text = fmt.Appendln(text, e.Kind, e.Outcome, e.Risk, "risk")
		for _, d := range e.Decisions {
			text = fmt.Appendln(text, d.Choice, "on", d.Name)
		}
	}
	return fold(string(text))
}
