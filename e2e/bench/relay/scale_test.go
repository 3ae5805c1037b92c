//go:build linux

package relay_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/link"
	"assent/pairing"
	"assent/store/relaydb/redistest"
	"assent/wire"
)

func BenchmarkIdleConnections(b *testing.B) {
	var files syscall.Rlimit
	must.Do(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	s := startAssent(b)
	fmt.Printf("One node, with a limit of %d files\n", files.Cur)
	pairs, _ := idle(s, int(min(50000, files.Cur-200)), func() pair { return dialAssent(s) })
	defer closeAll(pairs)
	spent := cpu([]server{s})
	each(len(pairs), func(i int) {
		pairs[i].(*assentPair).host.ping()
		pairs[i].(*assentPair).phone.ping()
	})
	fmt.Printf("  all still answer; a ping costs the server %v\n", (cpu([]server{s})-spent)/time.Duration(2*len(pairs)))
}

func BenchmarkTwoNodes(b *testing.B) {
	redis := redistest.Start(b)
	alone, first, second := startAssent(b), startAssent(b, "--redis", redis.URL), startAssent(b, "--redis", redis.URL)
	shared := []server{first, second, {Process: redis.Process}}
	for _, c := range []struct {
		name          string
		hosts, phones server
		all           []server
	}{
		{"One node on bbolt", alone, alone, []server{alone}},
		{"Two nodes, host and phone on the same (CPU with Redis's)", first, first, shared},
		{"Two nodes, host and phone apart (CPU with Redis's)", first, second, shared},
	} {
		dial := func() pair { return dialAcross(c.hosts, c.phones) }
		fmt.Println(c.name)
		fmt.Println("   1 pair: ", race(1, time.Second, dial, c.all...))
		fmt.Printf("  %d pairs: %v\n", busyPairs, race(busyPairs, 3*time.Second, dial, c.all...))
	}
}

// stay keeps a client connected as hosts and phones do, and counts it in admitted while it is a member.
func stay(ctx context.Context, to link.Target, roster *wire.Roster, admitted *atomic.Int64) {
	link.Keep(ctx, func() {
		conn, err := link.Dial(ctx, to)
		if err != nil {
			return
		}
		if roster != nil {
			_ = conn.Control(&wire.Control{Roster: roster})
		}
		var counted int64
		count := func(c *wire.Control) {
			if c.Presence != nil && c.Presence.Member && counted == 0 {
				counted = 1
				admitted.Add(1)
			}
		}
		count(&wire.Control{Presence: &conn.Welcome.Presence})
		_ = conn.Serve(ctx, link.Handler{Control: count, Envelope: func(*wire.Envelope) {}, Malformed: must.Do})
		admitted.Add(-counted)
	})
}

// crowd keeps hosts and phones connected until the benchmark ends, and returns once they all are.
func crowd(b *testing.B, s server, clients int) *atomic.Int64 {
	var (
		admitted atomic.Int64
		staying  sync.WaitGroup
	)
	b.Cleanup(staying.Wait)
	for range clients / 2 {
		host, phone := pairing.NewIdentity(), pairing.NewIdentity()
		to := link.Target{Address: "http://" + s.address + "/", Identity: host, Host: host.ID, Token: token}
		staying.Go(func() { stay(b.Context(), to, &wire.Roster{Devices: []wire.Party{phone.ID}}, &admitted) })
		staying.Go(func() {
			stay(b.Context(), link.Target{Address: to.Address, Identity: phone, Host: host.ID}, nil, &admitted)
		})
	}
	rig.Eventually(b, "the clients", func() bool { return admitted.Load() == int64(clients) })
	return &admitted
}

func BenchmarkRestart(b *testing.B) {
	const clients = 10000
	home, address := rig.NewHome(b), rig.FreeAddress(b)
	s := startAssentAt(b, home, address)
	admitted := crowd(b, s, clients)
	fmt.Printf("A restart under %d clients\n", clients)
	began := time.Now()
	must.Do(s.Cmd.Process.Signal(syscall.SIGTERM))
	s.Wait()
	drained := time.Since(began)
	rig.Eventually(b, "the clients to notice", func() bool { return admitted.Load() == 0 })
	s = startAssentAt(b, home, address)
	rig.Eventually(b, "the clients to return", func() bool { return admitted.Load() == clients })
	fmt.Printf("  drained in %v; all back %v after SIGTERM; an admission costs the server %v\n",
		drained.Round(time.Millisecond), time.Since(began).Round(time.Millisecond), (cpu([]server{s}) / clients).Round(time.Microsecond))
}
