package hostdb

import (
	"bytes"
	"encoding/json"
	"io"

	bolt "go.etcd.io/bbolt"

	"assent/wire"
)

// Export returns the next stored lines of the record, oldest first.
func (db *DB) Export(q wire.Query) (page wire.ExportPage, err error) {
	if err := q.Tidy(); err != nil {
		return page, err
	}
	err = db.read(func(tx *bolt.Tx) error {
		var c chain
		if err := getSummed(tx, chainKey, &c); err != nil {
			return err
		}
		page = wire.ExportPage{Last: max(q.After, c.Anchor.Seq)}
		entries, index := tx.Bucket(entryBucket), tx.Bucket(wordBucket)
		m, filtered := newMatcher(tx, q, nil), q.Filters()
		for size := 0; page.Last < c.Head.Seq && size < maxPageBytes; {
			page.Last++
			key := seqKey(page.Last)
			// An entry without its index line is left to the check below.
			if words := index.Get(key); filtered && m.groupOf(key, words) != nil {
				if entry, _ := m.match(key, words); entry == nil {
					continue
				}
			}
			line := entries.Get(key)
			if !json.Valid(line) {
				page.Unreadable++
				continue
			}
			page.Lines = append(page.Lines, bytes.Clone(line))
			size += len(line)
		}
		page.More = page.Last < c.Head.Seq
		return nil
	})
	return page, err
}

// CopyTo writes the whole file as it is at one moment. Other calls go on meanwhile.
func (db *DB) CopyTo(w io.Writer) error {
	if err := db.checkPages(); err != nil {
		return err
	}
	// This bypasses transact, which would run the copy again after a repair, when w already has a part of it.
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.bolt.View(func(tx *bolt.Tx) error {
		_, err := tx.WriteTo(w)
		return err
	})
}
