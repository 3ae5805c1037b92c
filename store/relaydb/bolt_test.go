package relaydb

import (
	"path/filepath"
	"testing"

	"go.etcd.io/bbolt"

	"assent/wire"
)

func TestAFileThatCannotGrowLosesNothingAndSaysSo(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "relay.db")
	s, err := OpenBolt(path)
	if err != nil {
		t.Fatal(err)
	}
	limit := func(size int) {
		db := s.backend.(*boltFile).db
		_ = db.Update(func(*bbolt.Tx) error { db.MaxSize = size; return nil })
	}
	hasHost := func() bool {
		host, _ := s.Host(ctx, wire.Party{})
		return host != nil && len(host.Keys) == 1<<20
	}
	limit(256 << 10)
	if s.UpdateHost(ctx, wire.Party{}, func(*Host) *Host { return &Host{Keys: make([]byte, 1<<20)} }) != nil || !hasHost() {
		t.Fatal("the relay must go on from memory")
	}
	if s.Sync(ctx) == nil || s.Ping(ctx) == nil {
		t.Fatal("the fault is not reported")
	}
	for _, held := range []*Held{{}, nil} {
		_ = s.UpdateHeld(ctx, Key{}, func(*Held) *Held { return held })
	}
	_ = s.Sync(ctx)
	b := s.backend.(*boltFile)
	b.mu.Lock()
	for at := range b.unwritten {
		if at.table == holds {
			t.Error("a request that came and went stays in memory")
		}
	}
	b.mu.Unlock()
	limit(0)
	if s.Sync(ctx) != nil || s.Ping(ctx) != nil || s.Close() != nil {
		t.Fatal("the fault outlasts its cause")
	}
	s, err = OpenBolt(path)
	if err != nil || !hasHost() || s.Close() != nil {
		t.Fatalf("the record is not in the file (%v)", err)
	}
}
