package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"assent/internal/home"
	"assent/wire"
)

// Entries returns the newest entries of the record that match q, oldest first. A limit of zero means no limit.
func Entries(ctx context.Context, dir home.Dir, q wire.Query, limit int) (entries []wire.Entry, err error) {
	entries = []wire.Entry{}
	q.Limit = wire.MaxPage
	for more := true; more; {
		if limit > 0 {
			q.Limit = min(limit-len(entries), wire.MaxPage)
		}
		reply, err := Admin(ctx, dir, wire.Admin{Log: &q})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		entries = append(entries, reply.Page.Entries...)
		more = reply.Page.More && len(entries) != limit
		if more {
			// An edited entry can claim any Seq, and must not lead the pages round in a circle.
			last := entries[len(entries)-1].Seq
			if last == 0 || q.Before != 0 && last >= q.Before {
				return nil, errors.New("the record is out of order: run `assent log verify`")
			}
			q.Before = last
		}
	}
	slices.Reverse(entries)
	return entries, nil
}

// Export calls each with the stored line of every entry that matches q, oldest first, and
// counts the entries that cannot be read. It holds one page at a time, and lets go of the state
// folder between pages, so that a slow reader never keeps a host from starting.
func Export(ctx context.Context, dir home.Dir, q wire.Query, each func(line []byte) error) (unreadable int, err error) {
	for more := true; more; {
		reply, err := Admin(ctx, dir, wire.Admin{Export: &q})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return unreadable, err
		}
		page := reply.Exported
		for _, line := range page.Lines {
			if err := each(line); err != nil {
				return unreadable, err
			}
		}
		unreadable += page.Unreadable
		q.After, more = page.Last, page.More
	}
	return unreadable, nil
}

// Verify checks the record's chain and signatures. Unless head is zero, the record must also still have the entry with that hash.
func Verify(ctx context.Context, dir home.Dir, head wire.Hash) (*wire.Verified, error) {
	reply, err := Admin(ctx, dir, wire.Admin{VerifyLog: true})
	if err != nil {
		return nil, err
	}
	found := reply.Verified
	if head == (wire.Hash{}) || len(found.Faults) > 0 {
		return found, nil
	}
	pinned := false
	_, err = Export(ctx, dir, wire.Query{}, func(line []byte) error {
		var entry struct{ Prev, Hash wire.Hash }
		err := json.Unmarshal(line, &entry)
		pinned = pinned || entry.Hash == head || entry.Prev == head
		return err
	})
	if !pinned {
		found.Faults = []string{"no entry has that head: the record was rewritten or rolled back, or retention has dropped the entry"}
	}
	return found, err
}
