package relaydb_test

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"assent/internal/must"
	"assent/internal/testkit"
	_ "assent/internal/testkit/seeded"
	"assent/store/relaydb"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

func put[T any](record *T) func(*T) *T { return func(*T) *T { return record } }

func party() wire.Party {
	id := wire.NewID()
	return wire.Sum(id[:])
}

func peek(s *relaydb.Store, key relaydb.Key) (found *relaydb.Held) {
	must.Do(s.UpdateHeld(context.Background(), key, func(h *relaydb.Held) *relaydb.Held {
		found = h
		return h
	}))
	return found
}

func TestBolt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "relay.db")
	runSuite(t, func() *relaydb.Store { return must.Get(relaydb.OpenBolt(path)) })
}

func TestRedis(t *testing.T) {
	t.Parallel()
	runRedisSuite(t, redistest.Start(t).URL)
}

func runRedisSuite(t *testing.T, url string) {
	open := func() *relaydb.Store { return must.Get(relaydb.OpenRedis(t.Context(), url)) }
	runSuite(t, open)
	t.Run("the bus carries messages in order", func(t *testing.T) { busKeepsOrder(t, open) })
}

// runSuite holds a backend to every promise of Store. Each call of open opens the same store.
func runSuite(t *testing.T, open func() *relaydb.Store) {
	for name, test := range map[string]func(*testing.T, *relaydb.Store){
		"one of many claims wins":                      oneClaimWins,
		"no update is lost":                            noUpdateIsLost,
		"a held request falls due in time":             heldFallsDue,
		"a roster keeps only its addresses":            rosterKeepsAddresses,
		"hosts are listed, and counted by their token": hostsAreListedAndCounted,
		"a later presence stays":                       laterPresenceStays,
		"it acts as a map for each host":               actsAsAMap,
	} {
		t.Run(name, func(t *testing.T) {
			s := open()
			defer func() { must.Do(s.Close()) }()
			must.Do(s.Ping(t.Context()))
			test(t, s)
		})
	}
	t.Run("everything is there after it is opened again", func(t *testing.T) {
		s := open()
		id := s.ID()
		writeSample(s)
		must.Do(s.Close())
		s = open()
		defer s.Close()
		testkit.Equal(t, s.ID(), id)
		checkSample(t, s)
	})
}

func oneClaimWins(t *testing.T, s *relaydb.Store) {
	key := relaydb.Key{Host: party(), Device: party(), ID: wire.NewID()}
	must.Do(s.UpdateHeld(t.Context(), key, put(&relaydb.Held{Deadline: time.Now().Add(time.Hour)})))
	var (
		nodes   sync.WaitGroup
		winners atomic.Int32
	)
	for range 16 {
		nodes.Go(func() {
			var won bool
			must.Do(s.UpdateHeld(t.Context(), key, func(h *relaydb.Held) *relaydb.Held {
				won = h.Claim == (wire.ID{})
				if won {
					time.Sleep(time.Millisecond) // It lets the others read the same record.
					h.Claim = wire.NewID()
				}
				return h
			}))
			if won {
				winners.Add(1)
			}
		})
	}
	nodes.Wait()
	testkit.Equal(t, winners.Load(), int32(1))
}

func noUpdateIsLost(t *testing.T, s *relaydb.Store) {
	host := party()
	must.Do(s.UpdateHost(t.Context(), host, put(&relaydb.Host{})))
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 25 {
				must.Do(s.UpdateHost(t.Context(), host, func(h *relaydb.Host) *relaydb.Host {
					h.Rev++
					return h
				}))
			}
		})
	}
	writers.Wait()
	testkit.Equal(t, must.Get(s.Host(t.Context(), host)).Rev, int64(100))
}

func heldFallsDue(t *testing.T, s *relaydb.Store) {
	key, now := relaydb.Key{Host: party(), Device: party(), ID: wire.NewID()}, time.Now()
	isDue := func(after time.Duration) bool {
		return slices.Contains(must.Get(s.Due(t.Context(), now.Add(after))), key)
	}
	for _, due := range []time.Duration{time.Minute, time.Hour, time.Second} {
		must.Do(s.UpdateHeld(t.Context(), key, put(&relaydb.Held{Deadline: now.Add(time.Hour), Due: now.Add(due)})))
		testkit.Equal(t, [2]bool{isDue(due - time.Microsecond), isDue(due + time.Millisecond)}, [2]bool{false, true})
	}
	must.Do(s.UpdateHeld(t.Context(), key, put[relaydb.Held](nil)))
	testkit.Equal(t, isDue(2*time.Hour), false)
}

func rosterKeepsAddresses(t *testing.T, s *relaydb.Store) {
	host, other, kept, removed := party(), party(), party(), party()
	address := &relaydb.Address{State: wire.PushState{Service: wire.FCM}}
	for _, pair := range [][2]wire.Party{{host, kept}, {host, removed}, {other, removed}} {
		must.Do(s.UpdateAddress(t.Context(), pair[0], pair[1], put(address)))
	}
	must.Do(s.KeepAddresses(t.Context(), host, []wire.Party{kept}))
	testkit.Equal(t, must.Get(s.Address(t.Context(), host, kept)), address)
	testkit.Equal(t, must.Get(s.Address(t.Context(), other, removed)), address)
	testkit.Equal(t, must.Get(s.Address(t.Context(), host, removed)) == nil, true)
}

func laterPresenceStays(t *testing.T, s *relaydb.Store) {
	host, presence := party(), relaydb.NodePresence{Node: wire.NewID(), Rev: 5, Host: 1}
	for _, next := range []relaydb.NodePresence{presence, {Node: presence.Node, Rev: 4, Host: 2}, {Node: presence.Node, Rev: 4}} {
		must.Do(s.PutPresence(t.Context(), host, next))
		testkit.Equal(t, must.Get(s.Presences(t.Context(), host)), []relaydb.NodePresence{presence})
	}
	must.Do(s.PutPresence(t.Context(), host, relaydb.NodePresence{Node: presence.Node, Rev: 5}))
	testkit.Equal(t, len(must.Get(s.Presences(t.Context(), host))), 0)
}

func actsAsAMap(t *testing.T, s *relaydb.Store) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		hosts, device, model := []wire.Party{party(), party()}, party(), map[relaydb.Key]*relaydb.Held{}
		for range 6 {
			key := relaydb.Key{Host: rapid.SampledFrom(hosts).Draw(t, "host"), Device: device, ID: wire.ID{rapid.ByteMax(2).Draw(t, "id")}}
			testkit.Equal(t, peek(s, key), model[key])
			delete(model, key)
			if rapid.Bool().Draw(t, "put") {
				model[key] = &relaydb.Held{Banner: rapid.SliceOfN(rapid.Byte(), 1, 40).Draw(t, "banner")}
			}
			must.Do(s.UpdateHeld(ctx, key, put(model[key])))
		}
		listed := 0
		for _, host := range hosts {
			for _, key := range must.Get(s.HeldKeys(ctx, host)) {
				listed++
				testkit.Equal(t, key.Host == host && model[key] != nil, true)
			}
		}
		testkit.Equal(t, listed, len(model))
	})
}

func hostsAreListedAndCounted(t *testing.T, s *relaydb.Store) {
	ctx, first, second := t.Context(), wire.Hash{0xa1}, wire.Hash{0xa2}
	counts := func() []int { return []int{must.Get(s.CountHosts(ctx, first)), must.Get(s.CountHosts(ctx, second))} }
	var hosts []wire.Party
	for shard := range byte(16) {
		hosts = append(hosts, wire.Party{shard << 4, 0xa1})
		must.Do(s.PutHost(ctx, hosts[shard], relaydb.Host{Rev: 2, Keys: wire.Keys{1}, Token: first}))
	}
	must.Do(s.PutHost(ctx, hosts[0], relaydb.Host{Rev: 3, Keys: wire.Keys{1}, Token: second}))
	must.Do(s.PutHost(ctx, hosts[1], relaydb.Host{Rev: 1, Keys: wire.Keys{1}, Token: second}))
	must.Do(s.RemoveHost(ctx, hosts[2]))
	testkit.Equal(t, counts(), []int{14, 1})
	listed := must.Get(s.Hosts(ctx))
	for i, host := range hosts {
		testkit.Equal(t, listed[host].Keys != nil, i != 2)
	}
}
