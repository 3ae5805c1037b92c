package hostdb

import (
	"bytes"
	"encoding/binary"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"assent/wire"
)

// maxFaults bounds a report. The first faults are those that say where the trouble starts.
const maxFaults = 100

// Report is what Verify found. The record is whole if it has no Faults.
type Report struct {
	// Entries is how many were read, and Retired how many older ones retention has dropped.
	Entries int    `json:"entries"`
	Retired uint64 `json:"retired"`
	// Head is the newest entry. With a copy of it kept elsewhere, any later change up to that entry can be detected.
	Head   Link    `json:"head"`
	Faults []Fault `json:"faults,omitempty"`
}

// Fault is a break in the record.
type Fault struct {
	// Seq is the first entry that it touches.
	Seq uint64 `json:"seq"`
	// Problem is a sentence that names the entry.
	Problem string `json:"problem"`
}

// Verify reads the record from its oldest entry, and reports each that is edited, removed,
// moved or cut off, or that check refuses. Check may be nil. The error is for a file that cannot be read.
//
// The chain has no secret key. It therefore cannot detect an edit after which every later hash was
// recomputed, or an older copy of the whole file. Only a Head that is kept elsewhere detects those.
func (db *DB) Verify(check func(*wire.Entry) error) (Report, error) {
	if err := db.checkPages(); err != nil {
		return Report{}, err
	}
	var v verifier
	err := db.read(func(tx *bolt.Tx) error {
		v = verifier{check: check}
		var c chain
		if err := getSummed(tx, chainKey, &c); err != nil {
			return err
		}
		v.Retired, v.Head, v.last, v.linked = c.Anchor.Seq, c.Head, c.Anchor, true
		words, cursor := tx.Bucket(wordBucket), tx.Bucket(entryBucket).Cursor()
		for key, line := cursor.First(); key != nil; key, line = cursor.Next() {
			v.visit(binary.BigEndian.Uint64(key), line, words.Get(key))
		}
		v.finish()
		return nil
	})
	return v.Report, err
}

// verifier walks the chain.
type verifier struct {
	Report
	check func(*wire.Entry) error
	last  Link
	// linked says that the next entry must follow from last's hash. It is false after a fault, so that one fault is not reported twice.
	linked bool
	// lost counts the entries after last that a repair could not read.
	lost uint64
}

func (v *verifier) visit(seq uint64, line, words []byte) {
	if bytes.Equal(line, lostLine) {
		v.lost++
		return
	}
	v.Entries++
	if seq <= v.Retired || seq > v.Head.Seq {
		v.fault(seq, "entry %d lies outside the chain", seq)
		return
	}
	if seq > v.last.Seq+1 {
		v.gap(seq-1, "removed")
	}
	entry, ok := parse(line)
	before, linked := v.last, v.linked
	v.last, v.linked = Link{seq, entry.Hash}, true
	switch {
	case !ok || !sealed(line, entry.Hash):
		v.fault(seq, "entry %d was edited: it does not match its hash", seq)
	case entry.Seq != seq:
		v.fault(seq, "entry %d was moved to the place of entry %d", entry.Seq, seq)
	case linked && entry.Prev != before.Hash:
		v.fault(before.Seq, "entry %d or %d was replaced: the later does not follow from the earlier", before.Seq, seq)
	case !bytes.Equal(words, indexLine(&entry)):
		v.fault(seq, "entry %d was hidden from searches: its index does not match it", seq)
	case v.check != nil:
		if err := v.check(&entry); err != nil {
			v.fault(seq, "entry %d: %v", seq, err)
		}
	}
}

func (v *verifier) finish() {
	if v.last.Seq < v.Head.Seq {
		v.gap(v.Head.Seq, "cut off the end")
	} else if v.linked && v.last != v.Head {
		v.fault(v.last.Seq, "entry %d was replaced: it is not the one that the chain ends with", v.last.Seq)
	}
}

func (v *verifier) gap(end uint64, how string) {
	if v.lost == end-v.last.Seq {
		how = "lost when the file was damaged"
	}
	v.lost = 0
	if first := v.last.Seq + 1; first == end {
		v.fault(first, "entry %d was %s", first, how)
	} else {
		v.fault(first, "entries %d to %d were %s", first, end, how)
	}
}

func (v *verifier) fault(seq uint64, format string, args ...any) {
	v.linked = false
	if len(v.Faults) < maxFaults {
		v.Faults = append(v.Faults, Fault{seq, fmt.Sprintf(format, args...)})
	}
}
