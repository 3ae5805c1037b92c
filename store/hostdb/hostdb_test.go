package hostdb

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	bolt "go.etcd.io/bbolt"

	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

var writeFixture = flag.Bool("write-fixture", false, "add the fixture of a new format to testdata")

func TestStateComesBackWithItsEntry(t *testing.T) {
	db := filled(t, 0)
	if state := must.Get(db.Load()); !reflect.DeepEqual(state, State{}) {
		t.Errorf("a new file holds %+v", state)
	}
	entry := wire.Entry{Event: wire.EventChange, Text: "Pixel was paired"}
	testkit.Check(t, errors.Join(db.Save(State{}, nil), db.Save(sampleState(), &entry), db.Close()))
	db = openAt(t, db.path)
	if state := must.Get(db.Load()); !reflect.DeepEqual(state, sampleState()) {
		t.Errorf("got %+v", state)
	}
	if head := wantWhole(t, db, 1).Head; head != (Link{entry.Seq, entry.Hash}) {
		t.Errorf("the head is %v, and the entry %+v", head, entry)
	}
	if mode := must.Get(os.Stat(db.path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the file's mode is %o", mode)
	}
}

func TestASecondOpenIsRefused(t *testing.T) {
	db := filled(t, 1)
	if _, err := Open(db.path); !errors.Is(err, ErrLocked) {
		t.Fatalf("got %v", err)
	}
	wantWhole(t, db, 1)
}

func TestAnIntentLeftBehindBecomesUnconfirmed(t *testing.T) {
	db := filled(t, 0)
	confirmed, left, later := sample(1), sample(2), sample(3)
	refused := wire.Entry{Event: wire.EventRefused, ID: left.ID}
	testkit.Check(t, errors.Join(db.Intend(later), db.Intend(confirmed), db.Intend(left), db.Append(confirmed, refused)))
	for range 2 {
		testkit.Check(t, db.Close())
		db = openAt(t, db.path)
		wantWhole(t, db, 4)
	}
	for id, want := range map[wire.ID]string{confirmed.ID: "1 approved", left.ID: "3 unconfirmed", later.ID: "4 unconfirmed"} {
		if entry, _ := db.Find(id); fmt.Sprint(entry.Seq, " ", entry.Outcome) != want || len(entry.Decisions) != 1 {
			t.Errorf("want %s, got %+v", want, entry)
		}
	}
	if entry, found := db.Find(wire.NewID()); found {
		t.Errorf("an unknown id finds %+v", entry)
	}
}

func TestAFileThatCannotBeTrustedIsRefusedAndLeftAlone(t *testing.T) {
	inBolt := func(change func(*bolt.Tx) error) func(*DB) error {
		return func(db *DB) error { return errors.Join(db.bolt.Update(change), db.Close()) }
	}
	onDisk := func(change func([]byte) []byte) func(*DB) error {
		return func(db *DB) error {
			return errors.Join(db.Close(), os.WriteFile(db.path, change(must.Get(os.ReadFile(db.path))), 0o600))
		}
	}
	page := os.Getpagesize()
	for name, spoil := range map[string]func(*DB) error{
		"newer":        inBolt(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, fmt.Append(nil, format+1)) }),
		"no format":    inBolt(func(tx *bolt.Tx) error { return tx.Bucket(metaBucket).Delete(formatKey) }),
		"another kind": inBolt(func(tx *bolt.Tx) error { return tx.DeleteBucket(metaBucket) }),
		"no entries":   inBolt(func(tx *bolt.Tx) error { return tx.DeleteBucket(entryBucket) }),
		"text":         onDisk(func([]byte) []byte { return []byte("url: https://example.org/\n") }),
		"empty":        onDisk(func([]byte) []byte { return nil }),
		"zeros":        onDisk(func(b []byte) []byte { return make([]byte, len(b)) }),
		"only a start": onDisk(func(b []byte) []byte { return b[:2*page] }),
		"cut short":    onDisk(func(b []byte) []byte { return b[:12*page] }),
		"blank pages":  onDisk(func(b []byte) []byte { clear(b[2*page:]); return b }),
		"a rule flips": onDisk(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte(`quorum":2`), []byte(`quorum":0`)) }),
	} {
		t.Run(name, func(t *testing.T) {
			db, want := filled(t, 100), ErrDamaged
			if name == "newer" {
				want = ErrNewer
			}
			testkit.Check(t, errors.Join(db.Save(sampleState(), nil), db.Intend(sample(0)), spoil(db)))
			before := must.Get(os.ReadFile(db.path))
			// The second try shows that the first kept no lock.
			for range 2 {
				if _, err := Open(db.path); !errors.Is(err, want) || !strings.Contains(err.Error(), db.path) {
					t.Fatalf("got %v", err)
				}
			}
			if !bytes.Equal(before, must.Get(os.ReadFile(db.path))) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	fixture := func(version int) string { return fmt.Sprintf("testdata/format-%d.db.gz", version) }
	if *writeFixture {
		addFixture(t, fixture(format))
	}
	for version := 1; version <= format; version++ {
		packed, path := must.Get(os.ReadFile(fixture(version))), filepath.Join(t.TempDir(), "host.db")
		testkit.Check(t, os.WriteFile(path, must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(packed))))), 0o600)) //nolint:gosec // A temporary file.
		db := openAt(t, path)
		if state := must.Get(db.Load()); !reflect.DeepEqual(state, stateOfFormat(version)) {
			t.Errorf("format %d: the state is %+v", version, state)
		}
		entry, _ := db.Find(sample(4).ID)
		entry.Seq, entry.Prev, entry.Hash = 0, wire.Hash{}, wire.Hash{}
		if !reflect.DeepEqual(entry, sample(4)) {
			t.Errorf("format %d: an entry is %+v", version, entry)
		}
		if got := found(db, wire.Query{Search: "rm cache-4 Rev · Approved on Pixel", Outcome: "approved", Bot: "hermes/rev"}); got != "[4]" {
			t.Errorf("format %d: a search finds %s", version, got)
		}
		testkit.Check(t, db.Append(sample(7)))
		if found := seqs(must.Get(db.Search(wire.Query{Search: "never confirmed"}, nil))); wantWhole(t, db, 5).Retired != 2 || fmt.Sprint(found) != "[6]" {
			t.Errorf("format %d: the intent is at %v", version, found)
		}
	}
}

// stateOfFormat returns the sample state, with what a format can hold that the earlier ones cannot.
func stateOfFormat(version int) State {
	state := sampleState()
	if version >= 2 {
		state.Rules.List = []wire.Rule{{ID: wire.ID{8}, Action: wire.ActionDeny, Target: wire.TargetCommand, Pattern: "git push *", Parts: []string{"git", "push", "*"}}}
	}
	return state
}

func TestAFileWithRulesHasAFormatThatAnOlderReleaseRefuses(t *testing.T) {
	db := filled(t, 1)
	wantFormat := func(when, want string) {
		t.Helper()
		testkit.Check(t, db.view(func(tx *bolt.Tx) error {
			testkit.EqualNamed(t, "the format "+when, string(tx.Bucket(metaBucket).Get(formatKey)), want)
			return nil
		}))
	}
	wantFormat("of a new file", "1")
	testkit.Check(t, db.Save(stateOfFormat(2), nil))
	wantFormat("with a rule", "2")
	testkit.Check(t, db.repair(db.bolt))
	wantFormat("after a repair", "2")
	testkit.Check(t, db.Save(stateOfFormat(1), nil))
	wantFormat("once the rule is removed", "1")
	testkit.Check(t, db.SaveRestored(stateOfFormat(2), "A backup was restored."))
	wantFormat("after a restore", "2")
}

// addFixture saves a store with a state, two retired entries, three kept ones and an intent.
func addFixture(t *testing.T, path string) {
	db := filled(t, 4)
	db.keep.entries = 3
	testkit.Check(t, errors.Join(db.Append(sample(5)), db.Save(stateOfFormat(format), nil), db.Intend(sample(6)), db.Close()))
	file := must.Get(os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600))
	packer := gzip.NewWriter(file)
	must.Get(packer.Write(must.Get(os.ReadFile(db.path))))
	testkit.Check(t, errors.Join(packer.Close(), file.Close()))
}
