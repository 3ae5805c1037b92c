package hostdb

import (
	"fmt"
	"strings"

	"assent/wire"
)

// Beside each entry the store keeps a index line, so that a search decodes only the entries that may match:
//
//	GROUP-KEY ASKER OUTCOME RISK TEXT DIRECTORY DETAIL\n    and for each decision: NAME CHOICE\n
//
// Verify compares the stored line with indexLine, so a change to the line of any existing entry needs a new format.

const groupKeySize = 8

// groupKey is a hash that is the same for entries with the same Event, Kind and Asker.
type groupKey [groupKeySize]byte

// indexLine returns an entry's index line.
func indexLine(e *wire.Entry) []byte {
	text := fmt.Appendln(nil, e.Outcome, e.Risk, e.Text, e.Dir, e.Detail)
	for _, d := range e.Decisions {
		text = fmt.Appendln(text, d.Name, d.Choice)
	}
	return append(indexHead(e), fold(string(text))...)
}

// indexHead returns the start of an entry's index line, up to its outcome. It is the same for all entries of a group.
func indexHead(e *wire.Entry) []byte {
	who := []string{string(e.Event), string(e.Kind), string(e.Source), e.Program, e.Profile, e.Bot, e.Room, e.Chat}
	if e.Machine != "" {
		who = append(who, e.Machine)
	}
	sum := wire.Sum(wire.Marshal(who))
	return append(sum[:groupKeySize], fold(strings.Join(who, " ")+" ")...)
}
