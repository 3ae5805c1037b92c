package session

import (
	"slices"
	"time"

	"assent/wire"
)

// journal writes the record, and holds back in memory what a full disk does not take.
// Past maxUnwritten entries the oldest are lost.
type journal struct {
	record    Record
	unwritten []wire.Entry
	fault     error
}

const (
	maxUnwritten = 10_000
	writeAgain   = time.Second
)

// keep records what has already happened, now or with the next write that works.
func (j *journal) keep(entries ...wire.Entry) {
	j.unwritten = KeepNewest(maxUnwritten, j.unwritten, entries...)
	_ = j.write() // The fault stays in j.fault, for Desk.Fault.
}

// write records what must not happen unless it is written.
func (j *journal) write(entries ...wire.Entry) error {
	j.fault = j.record.Append(slices.Concat(j.unwritten, entries)...)
	if j.fault == nil {
		j.unwritten = nil
	}
	return j.fault
}

func (j *journal) intend(entry wire.Entry) error {
	j.fault = j.record.Intend(entry)
	return j.fault
}

func (j *journal) find(id wire.ID) (wire.Entry, bool) {
	for _, entry := range j.unwritten {
		if entry.ID == id && entry.Event == wire.EventRequest {
			return entry, true
		}
	}
	return j.record.Find(id)
}

// Note records something that has already happened outside any request.
func (d *Desk) Note(entry wire.Entry) {
	entry.At = d.now()
	d.record(entry)
}

// record keeps entries, as far as their sources have a share of the record left.
func (d *Desk) record(entries ...wire.Entry) {
	if admitted := d.floods.admit(d.now(), entries...); len(admitted) > 0 {
		d.journal.keep(admitted...)
	}
}

// Fault returns why the record could not be written last time, or nil.
func (d *Desk) Fault() error { return d.journal.fault }

// Unwritten returns the entries that wait for the disk.
func (d *Desk) Unwritten() []wire.Entry { return d.journal.unwritten }
