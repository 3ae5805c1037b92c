package hostdb

import (
	"fmt"
	"strings"

	"assent/wire"
)

// Beside each entry the store keeps a line of index, so that a search decodes only the entries that may match:
//
//	LIKENESS ASKER OUTCOME RISK TEXT DIRECTORY DETAIL\n    and for each decision: NAME CHOICE\n
//
// Verify compares the stored line with wordsOf, so a change to the line of any existing entry needs a new format.

const likenessSize = 8

// likeness is the same for entries with the same Event, Kind and Asker.
type likeness [likenessSize]byte

// wordsOf returns an entry's line of index.
func wordsOf(e *wire.Entry) []byte {
	text := fmt.Appendln(nil, e.Outcome, e.Risk, e.Text, e.Dir, e.Detail)
	for _, d := range e.Decisions {
		text = fmt.Appendln(text, d.Name, d.Choice)
	}
	return append(indexHead(e), fold(string(text))...)
}

// indexHead returns the start of an entry's line of index, up to its outcome. Entries with one likeness share it.
func indexHead(e *wire.Entry) []byte {
	who := []string{string(e.Event), string(e.Kind), string(e.Source), e.Program, e.Profile, e.Bot, e.Room, e.Chat}
	if e.Machine != "" {
		who = append(who, e.Machine)
	}
	sum := wire.Sum(wire.Marshal(who))
	return append(sum[:likenessSize], fold(strings.Join(who, " ")+" ")...)
}
