package session

import (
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

// keep records entries about what has already happened. If the write fails, they go with the next write, and j.fault says why.
func (j *journal) keep(entries ...wire.Entry) {
	j.unwritten = KeepNewest(maxUnwritten, j.unwritten, entries...)
	j.fault = j.record.Append(j.unwritten...)
	if j.fault == nil {
		j.unwritten = nil
	}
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
