package hostdb

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assent/internal/must"
	"assent/wire"
)

func TestASearchFindsEveryWordInAnyCase(t *testing.T) {
	db := filled(t, 3)
	greek := sample(4)
	greek.Text, greek.Outcome, greek.Decisions[0].Name = "cat ΟΔΟΣ.txt \"<Übung>\"", wire.Denied, "iPad"
	check(t, db.Append(greek))
	for search, want := range map[string]string{
		"": "[4 3 2 1]", "  CACHE-2\tMake\r\n": "[2]", "οδος": "[4]", `"<übung>"`: "[4]", "ipad denied": "[4]",
		"pixel rev release /srv/shop approved": "[3 2 1]", "cache-2 ipad": "[]", "digest": "[]", ".*": "[]",
	} {
		if got := fmt.Sprint(seqs(must.Get(db.Search(wire.Query{Search: search}, nil)))); got != want {
			t.Errorf("%q finds %s, want %s", search, got, want)
		}
	}
	if _, err := db.Search(wire.Query{Search: strings.Repeat("a ", 33)}, nil); wire.CodeOf(err) != wire.CodeTooMany {
		t.Errorf("33 words give %v", err)
	}
}

func TestPagesHoldEachMatchOnce(t *testing.T) {
	const total = 450
	db, bots := filled(t, 0), []string{"Rev", "rev", "Other"}
	entries := make([]wire.Entry, total)
	for i := range entries {
		entries[i] = sample(i + 1)
		entries[i].Bot = bots[i%2]
	}
	check(t, db.Append(entries...))
	rapid.Check(t, func(rt *rapid.T) {
		q := wire.Query{
			Search: "cache-" + rapid.StringMatching(`[0-9]?`).Draw(rt, "digit"),
			Limit:  rapid.IntRange(-1, 300).Draw(rt, "limit"), Before: rapid.Uint64Range(0, total+5).Draw(rt, "before"),
		}
		bot := rapid.SampledFrom(bots).Draw(rt, "bot")
		var want, got []uint64
		for n := uint64(total); n > 0; n-- {
			if (q.Before == 0 || n < q.Before) && bot == entries[n-1].Bot && strings.Contains(entries[n-1].Text, q.Search) {
				want = append(want, n)
			}
		}
		for more := true; more; {
			page := must.Get(db.Search(q, func(e *wire.Entry) bool { return e.Bot == bot }))
			if len(page.Entries) > wire.MaxPage || q.Limit > 0 && len(page.Entries) > q.Limit || len(got) > 0 && len(page.Entries) == 0 {
				rt.Fatalf("a page has %d entries", len(page.Entries))
			}
			if got, more = append(got, seqs(page)...), page.More; more {
				q.Before = got[len(got)-1]
			}
		}
		if !slices.Equal(got, want) {
			rt.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAPageOfLongEntriesFitsAnEnvelope(t *testing.T) {
	db, long := filled(t, 0), sample(1)
	long.Text = strings.Repeat("\x01", 16<<10)
	check(t, db.Append(slices.Repeat([]wire.Entry{long}, 100)...))
	page := must.Get(db.Search(wire.Query{Limit: 100}, nil))
	if size := len(wire.Marshal(page)); size > wire.MaxFrame/2 || !page.More {
		t.Errorf("%d bytes, more %t", size, page.More)
	}
}

func BenchmarkRecord(b *testing.B) {
	db := filled(b, 100_000)
	search := func(words string, keep func(*wire.Entry) bool, want int) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				if page := must.Get(db.Search(wire.Query{Search: words}, keep)); len(page.Entries) != want {
					b.Fatalf("found %d", len(page.Entries))
				}
			}
		}
	}
	b.Run("first page", search("", nil, defaultPage))
	b.Run("search of all", search("make cache-77777", nil, 1))
	b.Run("device that may see none", search("", func(e *wire.Entry) bool { return e.Room == "Other" }, 0))
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			wantWhole(b, db, 100_000)
		}
	})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			check(b, db.Close())
			db = must.Get(Open(db.path))
		}
	})
	b.Run("intend and append", func(b *testing.B) {
		for n := 100_001; b.Loop(); n++ {
			check(b, db.Intend(sample(n)))
			check(b, db.Append(sample(n)))
		}
	})
	check(b, db.Close())
}
