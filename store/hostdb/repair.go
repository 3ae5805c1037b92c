package hostdb

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"

	"assent/store/internal/boltfile"
	"assent/wire"
)

const (
	// repairBatch is how many entries one transaction of a repair copies, which bounds its memory.
	repairBatch = 2000
	// repairPause is the wait before a repair that failed, as on a full disk, is tried again.
	repairPause = time.Minute
)

// lostLine stands in the place of an entry that a repair could not read.
var lostLine = []byte("lost")

// Repaired returns a sentence about the last repair since Open, or "" if there was none.
func (db *DB) Repaired() string {
	db.mu.RLock()
	defer db.mu.RUnlock()
	return db.repaired
}

// Repairs delivers the sentence of Repaired after each repair. The channel holds one, and drops the next while it is full.
func (db *DB) Repairs() <-chan string { return db.repairs }

// repair replaces a damaged file with a new file that has everything that can still be read. The state
// is never guessed at: a file whose state is damaged stays as it is.
func (db *DB) repair(damaged *boltfile.File) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	switch {
	case db.bolt != damaged:
		return nil // Another goroutine has repaired it.
	case time.Since(db.repairFailedAt) < repairPause:
		return db.repairFault
	}
	db.repairFault = db.replace(damaged)
	if db.repairFault != nil {
		db.repairFailedAt = time.Now()
	}
	return db.repairFault
}

func (db *DB) replace(damaged *boltfile.File) error {
	s := salvage{from: damaged}
	if err := s.read(s.readState); err != nil {
		return err
	}
	// The file may be behind a link, and a read-only one is repaired only for this process.
	path, err := filepath.EvalSymlinks(db.path)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	if damaged.Unwritable != nil {
		dir = os.TempDir()
	}
	sound, err := boltfile.Temp(dir, filepath.Base(path), layOut)
	if err != nil {
		return errRepair(err)
	}
	report, err := db.fill(sound, &s)
	if err == nil {
		db.bolt, err = damaged.ReplaceWith(sound, path)
	}
	if err != nil {
		sound.Discard()
		return errRepair(err)
	}
	db.repaired = report
	db.checked.Store(true)
	select {
	case db.repairs <- report:
	default:
	}
	return nil
}

func errRepair(cause error) error {
	return wire.Errorf(wire.CodeStorage, "it is damaged, and a repaired copy cannot be written: %v", cause)
}

// fill writes what can be saved into a new file, and after it an entry that says what happened.
func (db *DB) fill(sound *boltfile.File, s *salvage) (report string, err error) {
	s.scan()
	sound.NoSync = true
	for first := s.chain.Anchor.Seq + 1; first <= s.chain.Head.Seq; first += repairBatch {
		last := min(first+repairBatch-1, s.chain.Head.Seq)
		if err := sound.Update(func(tx *bolt.Tx) error { return s.copyEntries(tx, first, last) }); err != nil {
			return "", err
		}
	}
	sound.NoSync = false
	err = sound.Update(func(tx *bolt.Tx) error {
		if err := errors.Join(putState(tx, s.state), putSummed(tx, chainKey, s.chain), s.copyIntents(tx)); err != nil {
			return err
		}
		report = s.report(filepath.Base(db.path))
		return db.announce(tx, s.news, report)
	})
	return report, err
}

// salvage reads a damaged file.
type salvage struct {
	from  *boltfile.File
	state State
	news  []string
	chain chain
	// found is where the entries lie in the file, by Seq.
	found map[uint64][]place
	lost  []uint64
	// lostIntents says that notes of answers could not be read, and lostWrite that the last write may be missing.
	lostIntents, lostWrite bool
}

func (s *salvage) read(read func(*bolt.Tx) error) error {
	return boltfile.CatchDamage(func() error { return s.from.View(read) })
}

func (s *salvage) readState(tx *bolt.Tx) error {
	if err := errors.Join(getSummed(tx, stateKey, &s.state), getSummed(tx, chainKey, &s.chain)); err != nil {
		return err
	}
	s.news, s.lostWrite = readNews(tx), !s.from.HeadersWhole()
	s.chain.Bytes = 0 // The copy counts the entries again.
	return nil
}

func (s *salvage) copyEntries(tx *bolt.Tx, first, last uint64) error {
	fillPages(tx)
	for seq := first; seq <= last; seq++ {
		line := s.line(seq)
		entry, ok := parse(line)
		var err error
		if ok {
			err = put(tx, &s.chain, seq, line, &entry)
		} else {
			if !bytes.Equal(line, lostLine) {
				s.lost = append(s.lost, seq)
			}
			s.chain.Bytes += len(lostLine)
			err = tx.Bucket(entryBucket).Put(seqKey(seq), lostLine)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// line returns the best copy of an entry. One that can be read where it belongs is kept even if
// it does not match its hash, so that a repair hides no edit from Verify.
func (s *salvage) line(seq uint64) (line []byte) {
	_ = s.read(func(tx *bolt.Tx) error {
		if stored := tx.Bucket(entryBucket).Get(seqKey(seq)); len(stored) <= maxLine {
			line = bytes.Clone(stored)
		}
		return nil
	})
	if json.Valid(line) {
		return line
	}
	if found := s.find(seq); found != nil {
		return found
	}
	return line
}

// copyIntents leaves out an intent whose request has its outcome already.
func (s *salvage) copyIntents(tx *bolt.Tx) (err error) {
	var left []wire.Entry
	s.lostIntents = s.read(func(old *bolt.Tx) (err error) {
		left, err = intents(old)
		return err
	}) != nil
	for _, entry := range left {
		if tx.Bucket(requestBucket).Get(entry.ID[:]) == nil {
			err = errors.Join(err, tx.Bucket(intentBucket).Put(entry.ID[:], wire.Marshal(entry)))
		}
	}
	return err
}

func (s *salvage) report(name string) string {
	parts := []string{name + " was damaged, and has been repaired."}
	switch count := len(s.lost); count {
	case 0:
		parts = append(parts, "No entry of the record was lost.")
	case 1:
		parts = append(parts, fmt.Sprintf("Entry %d of the record was lost.", s.lost[0]))
	default:
		parts = append(parts, fmt.Sprintf("%d entries of the record were lost, from entry %d to %d.", count, slices.Min(s.lost), slices.Max(s.lost)))
	}
	if s.lostIntents {
		parts = append(parts, "An answer that its source had not yet confirmed may be missing.")
	}
	if s.lostWrite {
		parts = append(parts, "The last change before the damage may have been undone: check the devices and the rules.")
	}
	return strings.Join(parts, " ")
}
