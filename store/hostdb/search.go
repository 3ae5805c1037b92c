package hostdb

import (
	"cmp"
	"encoding/binary"
	"slices"

	bolt "go.etcd.io/bbolt"

	"assent/wire"
)

const (
	defaultPage = 50
	seqSize     = 8
	// maxBots bounds Page.Bots.
	maxBots = 200
	// maxPageBytes keeps a page of long entries within one envelope.
	maxPageBytes = wire.MaxFrame / 4
)

// Find returns the outcome of the request with this id, if the record has it.
func (db *DB) Find(id wire.ID) (entry wire.Entry, found bool) {
	_ = db.view(func(tx *bolt.Tx) error {
		if key := tx.Bucket(requestBucket).Get(id[:]); key != nil {
			entry, found = parse(tx.Bucket(entryBucket).Get(key))
		}
		return nil
	})
	return entry, found && entry.ID == id
}

// Search returns a page of the entries that match q and that keep accepts. A nil keep accepts all.
// The function keep must judge by Event, Kind and Asker alone: once it refuses an entry, every entry
// with the same three is skipped unread.
func (db *DB) Search(q wire.Query, keep func(*wire.Entry) bool) (page wire.Page, err error) {
	if err := q.Tidy(); err != nil {
		return page, err
	}
	limit := min(cmp.Or(max(q.Limit, 0), defaultPage), wire.MaxPage)
	err = db.read(func(tx *bolt.Tx) error {
		m, cursor, size := newMatcher(tx, q, keep), tx.Bucket(wordBucket).Cursor(), 0
		newest, _ := cursor.Last()
		page = wire.Page{Entries: []wire.Entry{}, Newest: seqOf(newest)}
		for key, index := below(cursor, q.Before); seqOf(key) > q.After && !page.More; key, index = cursor.Prev() {
			switch entry, lineSize := m.match(key, index); {
			case entry == nil:
			case len(page.Entries) == limit || size > maxPageBytes:
				page.More = true
			default:
				page.Entries, size = append(page.Entries, *entry), size+lineSize
			}
		}
		if q.Bots {
			page.Bots = botsAfter(q.After, cursor, m)
		}
		return nil
	})
	return page, err
}

// botsAfter returns the bots of the visible entries whose Seq is above after. The most recent bot comes first, and each has its latest title.
func botsAfter(after uint64, cursor *bolt.Cursor, m *matcher) (bots []wire.Bot) {
	listed := map[*group]bool{nil: true}
	for key, index := cursor.Last(); seqOf(key) > after && len(bots) < maxBots; key, index = cursor.Prev() {
		g := m.groupOf(key, index)
		if listed[g] {
			continue
		}
		listed[g] = true
		bot := g.sample.AsBot()
		if g.visible && bot.ID != "" && !slices.ContainsFunc(bots, func(other wire.Bot) bool { return other.ID == bot.ID }) {
			bots = append(bots, bot)
		}
	}
	return bots
}

// seqOf returns the Seq that a key stands for, or zero where a cursor has run out of keys.
func seqOf(key []byte) uint64 {
	if len(key) != seqSize {
		return 0
	}
	return binary.BigEndian.Uint64(key)
}

// below moves to the newest entry with a Seq under before, or to the newest of all for zero.
func below(cursor *bolt.Cursor, before uint64) (key, value []byte) {
	if before == 0 {
		return cursor.Last()
	}
	if key, _ := cursor.Seek(seqKey(before)); key == nil {
		return cursor.Last()
	}
	return cursor.Prev()
}
