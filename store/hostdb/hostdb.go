// Package hostdb is what a host keeps on disk, in one bbolt file: its State, and the record.
//
// Start with Open. Every write is one transaction that is on the disk when it returns, so
// after a crash or a full disk the file holds all of it or none. A DB is safe for concurrent use.
// A file of any earlier format opens whole; testdata holds one of each.
package hostdb

import (
	"errors"
	"fmt"
	"strconv"
	"sync"

	bolt "go.etcd.io/bbolt"

	"assent/store/internal/boltfile"
	"assent/wire"
)

// format is the layout that this build writes.
const format = 1

// Reasons that a file is refused. It is left as it was.
var (
	ErrLocked  = boltfile.ErrLocked
	ErrNewer   = boltfile.ErrNewer
	ErrDamaged = boltfile.ErrDamaged
)

// The layout. A seq is 8 bytes, big-endian.
var (
	metaBucket    = []byte("host")     // the keys below
	entryBucket   = []byte("entries")  // seq → the entry's line
	wordBucket    = []byte("words")    // seq → what a search reads
	requestBucket = []byte("requests") // request id → seq
	intentBucket  = []byte("intents")  // request id → an entry in JSON
	buckets       = [][]byte{metaBucket, entryBucket, wordBucket, requestBucket, intentBucket}
	formatKey     = []byte("format") // decimal
	stateKey      = []byte("state")  // a State, summed
	chainKey      = []byte("chain")  // a chain, summed
)

// DB is an open store.
type DB struct {
	path string
	bolt *bolt.DB
	keep retention
	// checked is the verdict on the file's pages, which is reached once.
	checked func() error
}

// Open opens the store at path, or makes it. An intent left by a crash enters the record as unconfirmed.
func Open(path string) (*DB, error) {
	var left []wire.Entry
	file, err := boltfile.OpenUnchecked(path, layOut, func(tx *bolt.Tx) (err error) {
		if err = inspect(tx); err == nil {
			left, err = leftIntents(tx)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	db := &DB{path: path, bolt: file, keep: retention{MaxEntries, MaxBytes}}
	db.checked = sync.OnceValue(func() error { return db.read(boltfile.CheckPages) })
	if err := db.Append(left...); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Check refuses a file with a damaged page anywhere. It reads them all, so Open leaves it to the
// first write, and a command that only reads starts at once whatever the size of the record.
func (db *DB) Check() error { return db.checked() }

func layOut(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	version := tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(format)))
	return errors.Join(version, putSummed(tx, stateKey, State{}), putSummed(tx, chainKey, chain{}))
}

// inspect refuses a file that this build must not write to. What entries say is left to Verify.
func inspect(tx *bolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return boltfile.Damage("it is not a host's store")
	}
	if err := boltfile.CheckFormat(string(meta.Get(formatKey)), format); err != nil {
		return err
	}
	for _, name := range buckets {
		if tx.Bucket(name) == nil {
			return boltfile.Damage(fmt.Sprintf("its part %q is missing", name))
		}
	}
	return errors.Join(getSummed(tx, stateKey, &State{}), getSummed(tx, chainKey, &chain{}))
}

// Close lets go of the file.
func (db *DB) Close() error { return db.bolt.Close() }

func (db *DB) view(read func(*bolt.Tx) error) error {
	return boltfile.Guard(func() error { return db.bolt.View(read) })
}

func (db *DB) update(write func(*bolt.Tx) error) error {
	if err := db.Check(); err != nil {
		return err
	}
	if err := boltfile.Guard(func() error { return db.bolt.Update(write) }); err != nil {
		return wire.Errorf(wire.CodeStorage, "cannot write to %s: %v", db.path, err)
	}
	return nil
}

// read is view for callers outside, whose errors name the file.
func (db *DB) read(read func(*bolt.Tx) error) error {
	if err := db.view(read); err != nil {
		return fmt.Errorf("cannot read %s: %w", db.path, err)
	}
	return nil
}
