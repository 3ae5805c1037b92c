package hostdb

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"assent/internal/atomicfile"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func exported(t *testing.T, db *DB) (lines map[string]bool) {
	t.Helper()
	lines = map[string]bool{}
	for q, more := (wire.Query{}), true; more; {
		page, err := db.Export(q)
		testkit.Check(t, err)
		for _, line := range page.Lines {
			lines[string(line)] = true
		}
		q.After, more = page.Last, page.More
	}
	return lines
}

// soundFile returns the bytes of a closed store with a state and 60 entries, and those entries' lines.
func soundFile(t *testing.T) ([]byte, map[string]bool) {
	db := filled(t, 59)
	testkit.Check(t, errors.Join(db.Save(sampleState(), nil), db.Append(sample(60))))
	lines := exported(t, db)
	testkit.Check(t, db.Close())
	return must.Get(os.ReadFile(db.path)), lines
}

func TestADamagedPageCostsOnlyTheEntriesOnIt(t *testing.T) {
	sound, lines := soundFile(t)
	size, random, refused, repaired := os.Getpagesize(), rand.NewChaCha8([32]byte{}), map[int]bool{}, 0
	for at := 0; at < len(bytes.TrimRight(sound, "\x00")); at += size {
		for name, spoil := range map[string]func(page []byte){
			"zeros":                 func(page []byte) { clear(page) },
			"noise behind a header": func(page []byte) { must.Get(random.Read(page[16:])) },
		} {
			spoiled := bytes.Clone(sound)
			spoil(spoiled[at : at+size])
			path, what := testkit.TempFile(t, "host.db", spoiled), fmt.Sprintf("page %d, %s", at/size, name)
			db, err := Open(path)
			if err != nil {
				refused[at] = true
				if !errors.Is(err, ErrDamaged) || !bytes.Equal(spoiled, must.Get(os.ReadFile(path))) {
					t.Errorf("%s: changed, or refused with %v", what, err)
				}
				continue
			}
			testkit.Check(t, db.Append(sample(61)))
			lost := countLost(t, lines, exported(t, db), spoiled)
			faults := must.Get(db.Verify(nil)).Faults
			if lost > 0 != (len(faults) > 0) || !reflect.DeepEqual(must.Get(db.Load()), sampleState()) {
				t.Errorf("%s: %d entries are lost, the faults are %v, and the state is %+v", what, lost, faults, must.Get(db.Load()))
			}
			if db.Repaired() != "" {
				repaired++
				wantRepairReported(t, db, spoiled, lost)
			}
			testkit.Check(t, db.Close())
		}
	}
	// Those are the page that lists the buckets, and the one with the state.
	if len(refused) > 2 || repaired < 30 {
		t.Errorf("%d pages cost the whole file, and %d were repaired", len(refused), repaired)
	}
}

func countLost(t *testing.T, before, after map[string]bool, damaged []byte) (lost int) {
	t.Helper()
	for line := range before {
		if !after[line] {
			lost++
		}
		if !after[line] && bytes.Contains(damaged, []byte(line)) {
			t.Errorf("a whole entry was lost: %.20s", line)
		}
	}
	return lost
}

func wantRepairReported(t *testing.T, db *DB, damaged []byte, lost int) {
	t.Helper()
	report, faults := db.Repaired(), must.Get(db.Verify(nil)).Faults
	if lost > 1 && (!strings.Contains(report, fmt.Sprint(lost, " entries")) || !strings.HasSuffix(faults[0].Problem, "lost when the file was damaged")) {
		t.Errorf("%d entries were lost, the report is %q, and the faults are %v", lost, report, faults)
	}
	if found := must.Get(db.Search(wire.Query{Search: "was damaged"}, nil)).Entries; len(found) != 1 || fmt.Sprint(db.News()) != "["+report+"]" {
		t.Errorf("the record has %v, and the news is %q", found, db.News())
	}
	kept := must.Get(filepath.Glob(filepath.Join(filepath.Dir(db.path), atomicfile.KeptFolder, "*")))
	if len(kept) != 1 || !bytes.Equal(must.Get(os.ReadFile(kept[0])), damaged) {
		t.Errorf("the damaged file is not kept: %q", kept)
	}
}

func TestDamageToAnOpenFileIsRepairedByTheReadThatMeetsIt(t *testing.T) {
	db, size := filled(t, 60), os.Getpagesize()
	testkit.Check(t, db.Intend(sample(61)))
	at := bytes.Index(must.Get(os.ReadFile(db.path)), []byte(`{"seq":20,`)) / size * size
	must.Get(db.bolt.Raw.WriteAt(make([]byte, size), int64(at)))
	found := seqs(must.Get(db.Search(wire.Query{Limit: 100}, nil)))
	if db.Repaired() == "" || len(found) < 50 || len(found) > 60 || found[0] != 61 {
		t.Fatalf("after %q a search finds %v", db.Repaired(), found)
	}
	if _, err := Open(db.path); !errors.Is(err, ErrLocked) {
		t.Errorf("the new file is not locked: %v", err)
	}
	testkit.Check(t, errors.Join(db.Told(db.News()), db.Close()))
	db = openAt(t, db.path)
	if entry, _ := db.Find(sample(61).ID); entry.Outcome != wire.Unconfirmed || len(db.News()) > 0 || db.Repaired() != "" {
		t.Errorf("the intent became %+v, and the news is %q", entry, db.News())
	}
}

func TestARepairHidesNoEdit(t *testing.T) {
	sound, _ := soundFile(t)
	edited := bytes.ReplaceAll(sound, []byte("cache-40 "), []byte("cache-04 "))
	at := bytes.Index(edited, []byte(`{"seq":20,`)) / os.Getpagesize() * os.Getpagesize()
	clear(edited[at : at+os.Getpagesize()])
	faults := must.Get(openAt(t, testkit.TempFile(t, "host.db", edited)).Verify(nil)).Faults
	if len(faults) != 2 || !strings.HasPrefix(faults[1].Problem, "entry 40 was edited") {
		t.Errorf("got %v", faults)
	}
}
