package hostdb

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"
	"pgregory.net/rapid"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func TestTamperingIsNamed(t *testing.T) {
	get := func(b *bolt.Bucket, seq uint64) []byte { return bytes.Clone(b.Get(seqKey(seq))) }
	remove := func(seqs ...uint64) func(*bolt.Bucket) error {
		return func(b *bolt.Bucket) (err error) {
			for _, seq := range seqs {
				err = errors.Join(err, b.Delete(seqKey(seq)))
			}
			return err
		}
	}
	rehash := func(from, to uint64) func(*bolt.Bucket) error {
		return func(b *bolt.Bucket) error {
			entry, _ := parse(get(b, from))
			entry.Seq, entry.At = to, entry.At.AddDate(0, 0, -1)
			return b.Put(seqKey(to), seal(&entry))
		}
	}
	for want, tamper := range map[string]func(*bolt.Bucket) error{
		"entry 3 was edited": func(b *bolt.Bucket) error {
			return b.Put(seqKey(3), bytes.Replace(get(b, 3), []byte("approved"), []byte("denied"), 1))
		},
		"entry 4 was moved to the place of entry 2|entry 2 was moved to the place of entry 4": func(b *bolt.Bucket) error {
			second, fourth := get(b, 2), get(b, 4)
			return errors.Join(b.Put(seqKey(2), fourth), b.Put(seqKey(4), second))
		},
		"entry 2 was edited":                  func(b *bolt.Bucket) error { return b.Put(seqKey(2), []byte("{")) },
		"entry 4 was hidden from searches":    func(b *bolt.Bucket) error { return b.Tx().Bucket(wordBucket).Delete(seqKey(4)) },
		"entry 3 was removed":                 remove(3),
		"entries 1 to 2 were removed":         remove(1, 2),
		"entries 5 to 6 were cut off the end": remove(5, 6),
		"entries 1 to 6 were cut off the end": remove(1, 2, 3, 4, 5, 6),
		"entry 3 or 4 was replaced":           rehash(3, 3),
		"entry 6 was replaced":                rehash(6, 6),
		"entry 7 lies outside the chain":      rehash(6, 7),
	} {
		db := filled(t, 6)
		testkit.Check(t, db.bolt.Update(func(tx *bolt.Tx) error { return tamper(tx.Bucket(entryBucket)) }))
		faults, wanted := must.Get(db.Verify(nil)).Faults, strings.Split(want, "|")
		if len(faults) != len(wanted) {
			t.Fatalf("want %q, got %v", wanted, faults)
		}
		for i := range wanted {
			if !strings.HasPrefix(faults[i].Problem, wanted[i]) {
				t.Errorf("want %q, got %v", wanted[i], faults[i])
			}
		}
		testkit.Check(t, db.Append(sample(7)))
		if later := must.Get(db.Verify(nil)).Faults; len(later) == 0 && !strings.Contains(want, "outside") {
			t.Errorf("%s: a later entry covers it up", want)
		}
	}
}

func TestAnyChangedByteIsDetected(t *testing.T) {
	db := filled(t, 5)
	db.bolt.NoSync = true
	rapid.Check(t, func(rt *rapid.T) {
		seq, mask := rapid.Uint64Range(1, 5).Draw(rt, "seq"), rapid.ByteRange(1, 255).Draw(rt, "mask")
		at := rapid.IntRange(0, 5000).Draw(rt, "at")
		flip := func(tx *bolt.Tx) error {
			line := bytes.Clone(tx.Bucket(entryBucket).Get(seqKey(seq)))
			line[at%len(line)] ^= mask
			return tx.Bucket(entryBucket).Put(seqKey(seq), line)
		}
		testkit.Check(t, db.bolt.Update(flip))
		faults := must.Get(db.Verify(nil)).Faults
		testkit.Check(t, db.bolt.Update(flip))
		if len(faults) != 1 || faults[0].Seq != seq {
			rt.Fatalf("got %v", faults)
		}
	})
}

func TestWhatTheCheckRefusesIsNamed(t *testing.T) {
	report := must.Get(filled(t, 3).Verify(func(entry *wire.Entry) error {
		if entry.Seq == 2 {
			return errors.New("the signature does not hold")
		}
		return nil
	}))
	if got := fmt.Sprint(report.Faults); got != "[{2 entry 2: the signature does not hold}]" {
		t.Error(got)
	}
}

func TestAnEntryReadBackMatchesItsHash(t *testing.T) {
	db := filled(t, 0)
	db.bolt.NoSync = true
	rapid.Check(t, func(rt *rapid.T) {
		entry := sample(1)
		entry.Text = rapid.String().Draw(rt, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(rt, "bytes"))
		entry.Bot = entry.Text
		testkit.Check(t, db.Append(entry))
		entry, _ = db.Find(entry.ID)
		if !sealed(wire.EscapeHidden(wire.Marshal(entry)), entry.Hash) {
			rt.Fatalf("%s", wire.Marshal(entry))
		}
	})
	if faults := must.Get(db.Verify(nil)).Faults; len(faults) > 0 {
		t.Error(faults)
	}
}

func TestRetentionBoundsTheFileAndKeepsTheChain(t *testing.T) {
	for name, keep := range map[string]retention{"entries": {50, MaxBytes}, "bytes": {MaxEntries, 50_000}} {
		db := filled(t, 0)
		db.keep, db.bolt.NoSync = keep, true
		for n := 1; n <= 2000; n++ {
			testkit.Check(t, db.Append(sample(n)))
		}
		report := must.Get(db.Verify(nil))
		if len(report.Faults) > 0 || report.Entries < 40 || report.Entries > 55 || int(report.Retired)+report.Entries != 2000 {
			t.Errorf("%s: %+v", name, report)
		}
		_, oldest := db.Find(sample(int(report.Retired) + 1).ID)
		_, retired := db.Find(sample(int(report.Retired)).ID)
		testkit.Check(t, db.bolt.Update(func(tx *bolt.Tx) error {
			if !oldest || retired || tx.Size() > 80*int64(db.bolt.Info().PageSize) {
				t.Errorf("%s: oldest found %t, retired found %t, %d bytes", name, oldest, retired, tx.Size())
			}
			return tx.Bucket(entryBucket).Delete(seqKey(report.Retired + 1))
		}))
		if faults := must.Get(db.Verify(nil)).Faults; len(faults) != 1 || faults[0].Seq != report.Retired+1 {
			t.Errorf("%s: removing the oldest entry passes for retention: %v", name, faults)
		}
	}
}
