package hostdb

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assent/internal/must"
	"assent/internal/testkit"
	_ "assent/internal/testkit/seeded"
	"assent/wire"
)

func found(db *DB, q wire.Query) string { return fmt.Sprint(seqs(must.Get(db.Search(q, nil)))) }

func TestASearchFindsWhatTheRowsShow(t *testing.T) {
	db, entries := filled(t, 2), []wire.Entry{sample(3), sample(4), sample(5), sample(6), sample(7)}
	long := "echo " + strings.Repeat("word ", 300) + "last " + strings.Repeat("more ", 2000)
	entries[0].Text, entries[0].Outcome = "cat ΟΔΟΣ.txt \"<Übung>\" 删除缓存", wire.Denied
	entries[0].Decisions = append(entries[0].Decisions, wire.Decision{Voter: wire.Voter{Name: "iPad"}, Choice: wire.ChoiceDeny})
	entries[1].Text, entries[1].Event, entries[1].Decisions, entries[1].Bot = "git commit -m \"don't format\" --amend", wire.EventAutomatic, nil, ""
	entries[2].Text, entries[2].Machine = wire.Shorten(long, 4<<10), "prod-db"
	entries[3].Text, entries[3].Outcome, entries[3].Detail, entries[3].Decisions = "make\n/bin/rm x", wire.Elsewhere, "denied in Desktop", nil
	entries[4].Text, entries[4].Source, entries[4].Program = "make", wire.SourceScript, "cron"
	testkit.Check(t, db.Append(entries...))
	for search, want := range map[string]string{
		"": "[7 6 5 4 3 2 1]", "  CACHE-2\tMake\r\n": "[2]", "οδος": "[3]", `"<übung>"`: "[3]", "缓存": "[3]", "cache-2 ipad": "[]", ".*": "[]",
		"rm": "[6 2 1]", "terminal": "[]", "hermes": "[4]", "medium": "[]", "digest": "[]", "a script (cron)": "[7]", "prod-db": "[5]",
		"Rev · Denied on iPad": "[3]", "denied on pixel": "[]", "denied": "[6 3]", "Approved automatically": "[4]",
		"pixel rev release /srv/shop approved": "[5 2 1]", `"rm -rf build/cache-1"`: "[1]", `"rm build"`: "[]", `"rm build`: "[2 1]",
		"git commit -m “don’t format” —amend": "[4]", "`git commit`": "[4]", long: "[5]", strings.Replace(long, "last", "other", 1): "[]",
	} {
		if got := found(db, wire.Query{Search: search}); got != want {
			t.Errorf("%.60q finds %s, want %s", search, got, want)
		}
	}
	for want, q := range map[string]wire.Query{
		"[3]": {Search: "once on pixel deny medium risk approval", Details: true}, "[6 3]": {Outcome: " Denied"}, "[6]": {Outcome: "elsewhere"},
		"[7 5 4 2 1]": {Outcome: "approved"}, "[4]": {Outcome: "automatic", Bot: "Hermes/Rev"}, "[5 2 1]": {Outcome: "approved", Bot: " REV ", Search: "pixel"},
		"[7 6]": {After: 5}, "[]": {Bot: "nobody"},
	} {
		if got := found(db, q); got != want {
			t.Errorf("%+v finds %s, want %s", q, got, want)
		}
		if lines := must.Get(db.Export(q)).Lines; len(lines) != len(strings.Fields(strings.Trim(want, "[]"))) {
			t.Errorf("%+v exports %d lines, want %s", q, len(lines), want)
		}
	}
	if _, err := db.Search(wire.Query{Outcome: "happy"}, nil); wire.CodeOf(err) != wire.CodeMalformed {
		t.Errorf("an unknown outcome gives %v", err)
	}
}

func TestASearchFindsWhatADeviceSentToARun(t *testing.T) {
	db, start, message := filled(t, 1), sample(2), sample(3)
	start.Event, start.Outcome, start.Decisions = wire.EventRun, "", nil
	message.Event, message.Outcome = wire.EventRun, ""
	testkit.Check(t, db.Append(start, message))
	testkit.Equal(t, found(db, wire.Query{Search: "Sent from Pixel"}), "[3]")
}

func TestAPageListsOnlyTheBotsThatItsReaderMaySee(t *testing.T) {
	db, ops, hidden, script := filled(t, 1), sample(2), sample(3), sample(4)
	ops.Profile, ops.Bot, hidden.Profile, hidden.Room, script.Source = "ops", "Ops", "hr", "Payroll", wire.SourceScript
	testkit.Check(t, db.Append(ops, hidden, script))
	page := must.Get(db.Search(wire.Query{Search: "nothing", Bots: true}, func(e *wire.Entry) bool { return e.Room != "Payroll" }))
	if got := fmt.Sprint(page.Newest, page.Bots); got != "4 [{hermes/ops hermes ops Ops } {hermes/rev hermes rev Rev }]" {
		t.Error(got)
	}
}

// The index was laid out before rows had their present words, so it must not hide an entry from any part of its row.
func TestTheIndexRulesOutNoEntryThatMatches(t *testing.T) {
	var cases []struct{ Entry wire.Entry }
	testkit.Check(t, json.Unmarshal(must.Get(os.ReadFile("../../wire/testdata/endings.json")), &cases))
	db := filled(t, 0)
	var entries []wire.Entry
	for _, text := range []string{"make", "", "two\nlines day\n"} {
		for i, c := range cases {
			e, like := c.Entry, sample(len(entries))
			e.At, e.ID, e.Asker, e.Text, e.Kind = like.At, like.ID, like.Asker, text, []wire.Kind{wire.KindApproval, wire.KindSudo}[i%2]
			entries = append(entries, e)
		}
	}
	testkit.Check(t, db.Append(entries...))
	rapid.Check(t, func(rt *rapid.T) {
		m := matcher{filter: wire.Query{Details: rapid.Bool().Draw(rt, "details"), Limit: wire.MaxPage}}
		m.filter.Outcome = rapid.SampledFrom(append(make([]string, 13), wire.OutcomeFilters()...)).Draw(rt, "outcome")
		words := strings.Fields(string(m.shown(&entries[rapid.IntRange(0, len(entries)-1).Draw(rt, "entry")])))
		for _, word := range rapid.SliceOfN(rapid.SampledFrom(words), 1, 4).Draw(rt, "words") {
			m.filter.Search += " " + word[:rapid.IntRange(1, len(word)).Draw(rt, "typed")]
		}
		var want []uint64
		for _, e := range slices.Backward(entries) {
			if m.hasOutcome(&e) && parseTerms(m.filter.Search).matches(m.shown(&e)) {
				want = append(want, e.Seq)
			}
		}
		if got := found(db, m.filter); got != fmt.Sprint(want) {
			rt.Fatalf("%q finds %s, want %v", m.filter.Search, got, want)
		}
	})
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{`git commit -m "a b" 'c'`, "“x\ty” «z", "ΟΔΟΣ ß İ \xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "")
		if !parseTerms(text).matches(fold(text)) {
			t.Errorf("%q does not find itself", text)
		}
	})
}

func TestPagesHoldEachMatchOnce(t *testing.T) {
	const total = 450
	db, bots := filled(t, 0), []string{"Rev", "rev", "Other"}
	entries := make([]wire.Entry, total)
	for i := range entries {
		entries[i] = sample(i + 1)
		entries[i].Bot = bots[i%2]
	}
	testkit.Check(t, db.Append(entries...))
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
			got, more = append(got, seqs(page)...), page.More
			if more {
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
	testkit.Check(t, db.Append(slices.Repeat([]wire.Entry{long}, 100)...))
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
	b.Run("search for the words of a row", search("Approved for an hour on Pixel", nil, 0))
	b.Run("search inside words", search("ache", nil, 0))
	b.Run("outcome that none has, with the list of bots", func(b *testing.B) {
		for b.Loop() {
			must.Get(db.Search(wire.Query{Outcome: "denied", Bots: true}, nil))
		}
	})
	b.Run("device that may see none", search("", func(e *wire.Entry) bool { return e.Room == "Other" }, 0))
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			wantWhole(b, db, 100_000)
		}
	})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			testkit.Check(b, db.Close())
			db = must.Get(Open(db.path))
		}
	})
	b.Run("intend and append", func(b *testing.B) {
		for n := 100_001; b.Loop(); n++ {
			testkit.Check(b, db.Intend(sample(n)))
			testkit.Check(b, db.Append(sample(n)))
		}
	})
	testkit.Check(b, db.Close())
}
