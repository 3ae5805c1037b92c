package host

import (
	"fmt"
	"slices"

	"assent/check"
	"assent/store/hostdb"
	"assent/wire"
)

const (
	// spoolBatch is how many spooled entries go into the record in one write.
	spoolBatch = 500
	// recentPages is how many pages of the record are searched for duplicates of spooled entries.
	recentPages = 10
)

// occurrence identifies how one request or report ended. Two entries with the same occurrence are duplicates.
type occurrence struct {
	key     wire.ID
	event   wire.Event
	outcome wire.Outcome
}

func occurrenceOf(entry *wire.Entry) occurrence {
	return occurrence{entry.Key, entry.Event, entry.Outcome}
}

// dedupRecord wraps the record, and drops an entry that arrives both through the socket and through the spool. That happens
// when a source gives up on a host that was only suspended. It is used under the host's lock.
type dedupRecord struct {
	*hostdb.DB
	// spooled has the recent entries that came through the spool.
	spooled map[occurrence]bool
}

// Append adds entries to the record, except those that already came through the spool.
func (r *dedupRecord) Append(entries ...wire.Entry) error {
	return r.DB.Append(slices.DeleteFunc(slices.Clone(entries), func(entry wire.Entry) bool {
		return entry.Decisions == nil && r.spooled[occurrenceOf(&entry)]
	})...)
}

// takeSpooled writes those entries of a batch that the record lacks. Each keeps the time at which it happened.
func (r *dedupRecord) takeSpooled(batch check.Batch) error {
	known, err := r.recent()
	if err != nil {
		return err
	}
	var fresh []wire.Entry
	for _, entry := range batch.Entries {
		if entry.Key == (wire.ID{}) || !known[occurrenceOf(&entry)] {
			known[occurrenceOf(&entry)], fresh = true, append(fresh, entry)
		}
	}
	if batch.Lost > 0 {
		lost := announcement{text: fmt.Sprintf("%d entries from while the host was away are lost: they were damaged, or past the limit of %d", batch.Lost, check.MaxSpooled)}
		fresh = append(fresh, *lost.entry())
	}
	if err := r.DB.Append(fresh...); err != nil {
		return err
	}
	if r.spooled == nil || len(r.spooled) > 2*check.MaxSpooled {
		r.spooled = map[occurrence]bool{}
	}
	for _, entry := range fresh {
		r.spooled[occurrenceOf(&entry)] = entry.Key != wire.ID{}
	}
	return nil
}

func (r *dedupRecord) recent() (map[occurrence]bool, error) {
	known, query := map[occurrence]bool{}, wire.Query{Limit: wire.MaxPage}
	for range recentPages {
		page, err := r.Search(query, nil)
		for _, entry := range page.Entries {
			known[occurrenceOf(&entry)], query.Before = true, entry.Seq
		}
		if err != nil || !page.More {
			return known, err
		}
	}
	return known, nil
}
