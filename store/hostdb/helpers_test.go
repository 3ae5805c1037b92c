package hostdb

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"assent/internal/testkit"
	"assent/wire"
)

func openAt(t testing.TB, path string) *DB {
	t.Helper()
	db, err := Open(path)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// filled returns a new store with the samples 1 to n.
func filled(t testing.TB, n int) *DB {
	t.Helper()
	db := openAt(t, filepath.Join(t.TempDir(), "host.db"))
	var batch []wire.Entry
	for i := 1; i <= n; i++ {
		batch = append(batch, sample(i))
		if len(batch) == 2000 || i == n {
			testkit.Check(t, db.Append(batch...))
			batch = nil
		}
	}
	return db
}

func sample(n int) wire.Entry {
	sum := wire.Sum(fmt.Append(nil, n))
	return wire.Entry{
		At: time.Unix(1_790_000_000+int64(n), 0).UTC(), Event: wire.EventRequest, ID: wire.ID(sum[:]), Kind: wire.KindApproval,
		Asker: wire.Asker{Source: "hermes", Profile: "rev", Bot: "Rev", Room: "Release", Chat: "Terminal"},
		Text:  fmt.Sprintf("rm -rf build/cache-%d && make release", n), Dir: "/srv/shop", Risk: wire.RiskMedium,
		Digest: sum, Outcome: wire.Approved,
		Decisions: []wire.Decision{{
			Voter: wire.Voter{ID: wire.Hash{1}, Name: "Pixel"}, Choice: wire.ChoiceOnce,
			Keys: make([]byte, 2*wire.PointSize), Proof: make([]byte, wire.SignatureSize),
		}},
	}
}

func sampleState() State {
	voter := wire.Voter{ID: wire.Hash{1}, Name: "Pixel"}
	return State{
		Identity: wire.Bytes("not a key"),
		Devices: []wire.Device{{
			ID: voter.ID, Name: voter.Name, Keys: wire.Keys{4}, Paired: sample(0).At, ClearTitles: true, Vouched: true,
			Access:  wire.Access{Role: wire.Approver, Bots: []string{"rev"}, Rooms: []string{"Release"}},
			Passkey: &wire.Passkey{ID: wire.Bytes{5}, Origin: "https://assent.example.org", Credential: []byte(`{"id":"BQ=="}`)},
		}},
		Rules:  wire.Rules{HighRiskQuorum: 2, BotQuorum: map[string]int{"rev": 3}, Passkey: true, AskSudo: true, Askpass: true},
		Grants: []wire.Grant{{ID: wire.ID{6}, Match: wire.Hash{7}, Bot: "Rev", Text: "make", Dir: "/srv/shop", By: voter, Until: sample(9).At}},
		Relay:  "https://relay.example.org/", Token: "now",
		Former: []FormerRelay{{Address: "https://old.example.org/", Token: "then", Unmoved: []wire.Party{voter.ID}}},
	}
}

func wantWhole(t testing.TB, db *DB, entries int) Report {
	t.Helper()
	report, err := db.Verify(nil)
	if err != nil || len(report.Faults) > 0 || report.Entries != entries {
		t.Fatalf("want %d whole entries, got %+v, %v", entries, report, err)
	}
	return report
}

func seqs(page wire.Page) (found []uint64) {
	for _, entry := range page.Entries {
		found = append(found, entry.Seq)
	}
	return found
}
