package session

import (
	"fmt"
	"time"

	"assent/wire"
)

// summaryEvery is how often the entries that a flood left out of the record are summed up in one.
const summaryEvery = time.Minute

// entryUnit is the size of an entry that uses one unit of a rate limit. With entries of this size,
// the record reaches its limit on entries and its limit on bytes together.
const entryUnit = 1300

// floodGate keeps one source from pushing everything else out of the record. Past a source's share, its entries
// are only counted. An entry that a device signed, or that an answer was handed over for, is always kept.
type floodGate struct {
	// notRun is for calls that never ran, and run is for calls that a source says it let through.
	notRun, run rateLimit
	// omitted has the last entry of each kind that was left out, with a count of them.
	omitted map[floodKey]*wire.Entry
	// sumAt is when those counts are next recorded.
	sumAt time.Time
}

type floodKey struct {
	share
	event   wire.Event
	outcome wire.Outcome
}

func newFloodGate() floodGate {
	return floodGate{
		notRun:  rateLimit{senderBurst: 3000, senderPause: 20 * time.Second, poolBurst: 6000, poolPause: 10 * time.Second},
		run:     rateLimit{senderBurst: 20_000, senderPause: time.Second, poolBurst: 40_000, poolPause: time.Second / 2},
		omitted: map[floodKey]*wire.Entry{},
	}
}

// admit returns those of entries that the record takes, and counts the others.
func (g *floodGate) admit(now time.Time, entries ...wire.Entry) (admitted []wire.Entry) {
	for _, entry := range entries {
		limit, handedOver := &g.notRun, entry.ID != wire.ID{} && entry.Event == wire.EventAutomatic
		if entry.Event == wire.EventAutomatic || entry.Outcome == wire.Elsewhere {
			limit = &g.run
		}
		if entry.Event == wire.EventChange || len(entry.Decisions) > 0 || handedOver {
			admitted = append(admitted, entry)
			continue
		}
		units := 1 + 2*(len(entry.Text)+len(entry.Dir)+len(entry.Detail))/entryUnit
		if spent, ok := limit.take(shareOf(entry.Asker), units, now); ok {
			admitted = append(admitted, entry)
		} else {
			g.count(floodKey{spent, entry.Event, entry.Outcome}, entry, now)
		}
	}
	return admitted
}

func (g *floodGate) count(key floodKey, entry wire.Entry, now time.Time) {
	if len(g.omitted) == 0 {
		g.sumAt = now.Add(summaryEvery)
	}
	entry.ID, entry.Key, entry.Digest, entry.Count = wire.ID{}, wire.ID{}, wire.Hash{}, 1
	if earlier := g.omitted[key]; earlier != nil {
		entry.Count += earlier.Count
	}
	g.omitted[key] = &entry
}

// summaries returns one entry for each kind that was left out, and starts counting anew.
func (g *floodGate) summaries() (entries []wire.Entry) {
	for _, entry := range g.omitted {
		entry.Detail = fmt.Sprintf("The last of %d that ended this way within a minute. The others were only counted, as their source was flooding the record.", entry.Count)
		entries = append(entries, *entry)
	}
	clear(g.omitted)
	return entries
}

// SumUpFloods records the counts of the entries that floods have left out so far. The host also calls it before it stops.
func (d *Desk) SumUpFloods() {
	if summaries := d.floods.summaries(); len(summaries) > 0 {
		d.journal.keep(summaries...)
	}
}
