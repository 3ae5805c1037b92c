// Package hostdb is what a host keeps on disk, in one bbolt file: its State, and the record.
//
// Start with Open. Every write is one transaction that is on the disk when it returns, so
// after a crash or a full disk the file holds all of it or none. A DB is safe for concurrent use.
// A file of any earlier format opens whole; testdata holds one of each. Any call that meets a damaged
// page of the record has the file repaired (repair.go), and then goes on.
package hostdb

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"

	"assent/store/internal/boltfile"
	"assent/wire"
)

// format is the newest format that this build reads. Format 2 has the same layout as format 1, and
// its state can hold the owners' rules: see putState.
const format = 2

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
	newsKey       = []byte("news")   // sentences for devices, summed; it may be missing
)

// DB is an open store.
type DB struct {
	path string
	keep retention
	// checked says that every page of the file was found sound.
	checked atomic.Bool
	repairs chan string

	// mu is held for reading by each transaction, and for writing while a repair replaces the file.
	mu             sync.RWMutex
	bolt           *boltfile.File
	repaired       string
	repairFault    error
	repairFailedAt time.Time
}

// Open opens the store at path, or makes it. An intent left by a crash enters the record as
// unconfirmed. A file that cannot be written is opened for reading.
func Open(path string) (*DB, error) {
	file, err := boltfile.Attach(path, layOut)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	db := &DB{path: path, bolt: file, keep: retention{MaxEntries, MaxBytes}, repairs: make(chan string, 1)}
	if err := db.prepare(); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open %s: %w", path, err), db.Close())
	}
	return db, nil
}

func (db *DB) prepare() error {
	if err := boltfile.CatchDamage(func() error { return db.bolt.View(inspect) }); err != nil {
		return err
	}
	if db.bolt.Flaw != nil || !db.bolt.HeadersWhole() {
		if err := db.repair(db.bolt); err != nil {
			return err
		}
	}
	// On a full or read-only disk the intents stay, and Check tries again. Reading needs no write.
	_ = db.recordIntents()
	return nil
}

// Check makes the file ready for a host to run on, or says why it is not. It reads every page, so
// Open leaves it out, and a command that only reads starts at once whatever the size of the record.
func (db *DB) Check() error {
	if err := db.checkWritable(); err != nil {
		return err
	}
	return db.recordIntents()
}

func (db *DB) checkWritable() error {
	db.mu.RLock()
	unwritable := db.bolt.Unwritable
	db.mu.RUnlock()
	if unwritable != nil {
		return wire.Errorf(wire.CodeStorage, "cannot write to the state folder: %v", unwritable)
	}
	return db.checkPages()
}

func (db *DB) checkPages() error {
	if db.checked.Load() {
		return nil
	}
	err := db.read(boltfile.CheckPages)
	if err == nil {
		db.checked.Store(true)
	}
	return err
}

func layOut(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return errors.Join(putState(tx, State{}), putSummed(tx, chainKey, chain{}))
}

// inspect refuses a file that this build must not write to. It does not check the entries: Verify does.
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
func (db *DB) Close() error {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.bolt.Close()
}

// transact runs work through begin. If work meets damage, the file is repaired and work runs a
// second time, so it must start afresh.
func (db *DB) transact(begin func(*bolt.DB, func(*bolt.Tx) error) error, work func(*bolt.Tx) error) error {
	attempt := func() (*boltfile.File, error) {
		db.mu.RLock()
		defer db.mu.RUnlock()
		return db.bolt, boltfile.CatchDamage(func() error { return begin(db.bolt.DB, work) })
	}
	file, err := attempt()
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	if err := db.repair(file); err != nil {
		return err
	}
	_, err = attempt()
	return err
}

func (db *DB) view(read func(*bolt.Tx) error) error { return db.transact((*bolt.DB).View, read) }

func (db *DB) update(write func(*bolt.Tx) error) error {
	if err := db.checkWritable(); err != nil {
		return err
	}
	if err := db.transact((*bolt.DB).Update, write); err != nil {
		return wire.Errorf(wire.CodeStorage, "cannot write to %s: %v", db.path, err)
	}
	return nil
}

// read is view with the file's name in its error, for calls from other packages.
func (db *DB) read(read func(*bolt.Tx) error) error {
	if err := db.view(read); err != nil {
		return fmt.Errorf("cannot read %s: %w", db.path, err)
	}
	return nil
}
