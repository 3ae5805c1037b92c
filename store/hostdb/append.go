package hostdb

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"

	"assent/store/internal/boltfile"
	"assent/wire"
)

// The record keeps its newest entries, as many as fit both of these.
const (
	MaxEntries = 200_000
	MaxBytes   = 256 << 20
)

// retention is how much of the record stays.
type retention struct {
	entries uint64
	bytes   int
}

// Intend notes the entry that an answer will have, before its source gets it. Should the host
// die before Append, the next Open records it as unconfirmed: the command may have run.
func (db *DB) Intend(entry wire.Entry) error {
	return db.update(func(tx *bolt.Tx) error { return tx.Bucket(intentBucket).Put(entry.ID[:], wire.Marshal(entry)) })
}

// Append adds entries to the record in one step, sets their Seq, Prev and Hash, and clears their intents.
func (db *DB) Append(entries ...wire.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	pointers := make([]*wire.Entry, len(entries))
	for i := range entries {
		pointers[i] = &entries[i]
	}
	return db.update(func(tx *bolt.Tx) error { return db.extend(tx, pointers...) })
}

func (db *DB) extend(tx *bolt.Tx, entries ...*wire.Entry) error {
	var c chain
	if err := getSummed(tx, chainKey, &c); err != nil {
		return err
	}
	fillPages(tx)
	for _, entry := range entries {
		if err := add(tx, &c, entry); err != nil {
			return err
		}
	}
	for kept := c.kept(); kept > db.keep.entries || kept > 1 && c.Bytes > db.keep.bytes; kept-- {
		if err := retire(tx, &c); err != nil {
			return err
		}
	}
	return putSummed(tx, chainKey, c)
}

// fillPages tells bbolt to fill each page before it splits it, in the buckets that grow only at their end.
func fillPages(tx *bolt.Tx) {
	tx.Bucket(entryBucket).FillPercent, tx.Bucket(wordBucket).FillPercent = 1, 1
}

func add(tx *bolt.Tx, c *chain, entry *wire.Entry) error {
	entry.Seq, entry.Prev = c.Head.Seq+1, c.Head.Hash
	line := seal(entry)
	c.Head = Link{entry.Seq, entry.Hash}
	err := put(tx, c, entry.Seq, line, entry)
	// A refused answer or a change can have the id of a request that is still open, whose intent must stay.
	if entry.Event != wire.EventRefused && entry.Event != wire.EventChange {
		err = errors.Join(err, tx.Bucket(intentBucket).Delete(entry.ID[:]))
	}
	return err
}

// put stores an entry's line and indexes it.
func put(tx *bolt.Tx, c *chain, seq uint64, line []byte, entry *wire.Entry) error {
	words, key, id := indexLine(entry), seqKey(seq), entry.ID
	c.Bytes += len(line) + len(words)
	err := errors.Join(tx.Bucket(entryBucket).Put(key, line), tx.Bucket(wordBucket).Put(key, words))
	if entry.Event == wire.EventRequest {
		err = errors.Join(err, tx.Bucket(requestBucket).Put(id[:], key))
	}
	return err
}

// retire drops the oldest entry. Its hash becomes the anchor that the rest is verified from.
func retire(tx *bolt.Tx, c *chain) error {
	key := seqKey(c.Anchor.Seq + 1)
	entries, words, requests := tx.Bucket(entryBucket), tx.Bucket(wordBucket), tx.Bucket(requestBucket)
	line := entries.Get(key)
	// An entry that cannot be read must not stop the host: Verify names the break that it leaves.
	entry, _ := parse(line)
	c.Anchor, c.Bytes = Link{c.Anchor.Seq + 1, entry.Hash}, c.Bytes-len(line)-len(words.Get(key))
	err := errors.Join(entries.Delete(key), words.Delete(key))
	if bytes.Equal(requests.Get(entry.ID[:]), key) {
		err = errors.Join(err, requests.Delete(entry.ID[:]))
	}
	return err
}

// recordIntents records as unconfirmed the answers that an earlier process handed over.
func (db *DB) recordIntents() error {
	var left []wire.Entry
	err := db.read(func(tx *bolt.Tx) (err error) {
		left, err = intents(tx)
		return err
	})
	if err != nil {
		return err
	}
	for i := range left {
		left[i].Outcome, left[i].Detail = wire.Unconfirmed, "the host stopped before the source confirmed the answer"
	}
	return db.Append(left...)
}

// intents returns, oldest first, the entries of answers that were handed over and not confirmed.
func intents(tx *bolt.Tx) (left []wire.Entry, err error) {
	err = tx.Bucket(intentBucket).ForEach(func(id, text []byte) error {
		var entry wire.Entry
		if json.Unmarshal(text, &entry) != nil || !bytes.Equal(id, entry.ID[:]) {
			return boltfile.Damage("the note of an answer cannot be read")
		}
		left = append(left, entry)
		return nil
	})
	slices.SortStableFunc(left, func(a, b wire.Entry) int { return a.At.Compare(b.At) })
	return left, err
}
