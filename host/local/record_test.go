package local

import (
	"errors"
	"os"
	"testing"

	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/store/hostdb"
	"assent/wire"
)

func TestAHeadKeptElsewhereShowsARecordThatWasRolledBack(t *testing.T) {
	dir := home.Dir(testkit.TempDir(t))
	record := func(text string) wire.Hash {
		db := must.Get(hostdb.Open(dir.HostDB()))
		testkit.Check(t, errors.Join(db.Append(wire.Entry{Event: wire.EventChange, Text: text}), db.Close()))
		return must.Get(Verify(t.Context(), dir, wire.Hash{})).Head
	}
	faults := func(head wire.Hash) int { return len(must.Get(Verify(t.Context(), dir, head)).Faults) }
	first := record("first")
	earlierFile := must.Get(os.ReadFile(dir.HostDB()))
	second := record("second")
	testkit.EqualNamed(t, "the faults of a whole record", faults(first)+faults(second), 0)

	testkit.WriteFile(t, dir.HostDB(), earlierFile)
	testkit.EqualNamed(t, "the faults up to the first head", faults(first), 0)
	testkit.EqualNamed(t, "the faults up to the second head", faults(second), 1)
}
