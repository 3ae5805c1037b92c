//go:build linux

package relay_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const busyPairs = 64

var (
	runs            = flag.Int("runs", 1, "how often to measure each server; the figures are medians")
	idleConnections = flag.Int("idle", 10000, "connections that each server holds meanwhile")
	busyFor         = flag.Duration("busy", 8*time.Second, "how long the busy pairs run")
)

// speed is what a run of round trips measured.
type speed struct {
	perSecond, calls float64
	p50, p99, cpu    time.Duration
}

func (s speed) String() string {
	return fmt.Sprintf("%6.0f round trips/s, p50 %v, p99 %v, server CPU %v and %.1f reads and writes each",
		s.perSecond, s.p50.Round(time.Microsecond), s.p99.Round(time.Microsecond), s.cpu.Round(100*time.Nanosecond), s.calls)
}

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[len(times)*p/100]
}

func connect(n int, dial func() pair) []pair {
	pairs := make([]pair, n)
	each(n, func(i int) { pairs[i] = dial() })
	return pairs
}

func closeAll(pairs []pair) {
	for _, p := range pairs {
		p.close()
	}
}

// race has n pairs each make one round trip after another.
func race(n int, length time.Duration, dial func() pair, servers ...server) speed {
	pairs := connect(n, dial)
	defer closeAll(pairs)
	time.Sleep(200 * time.Millisecond) // A server may note a connection just after it accepts it.
	var racing sync.WaitGroup
	times, began, spent, called := make([][]time.Duration, n), time.Now(), cpu(servers), systemCalls(servers)
	for i, p := range pairs {
		racing.Go(func() {
			for start := time.Now(); start.Sub(began) < length; start = time.Now() {
				p.roundTrip()
				times[i] = append(times[i], time.Since(start))
			}
		})
	}
	racing.Wait()
	took, all := time.Since(began), slices.Concat(times...)
	return speed{
		perSecond: float64(len(all)) / took.Seconds(), p50: percentile(all, 50), p99: percentile(all, 99),
		cpu: (cpu(servers) - spent) / time.Duration(len(all)), calls: (systemCalls(servers) - called) / float64(len(all)),
	}
}

// idle opens connections, and returns what each adds to the server's resident memory.
func idle(s server, connections int, dial func() pair) (pairs []pair, eachKB float64) {
	atRest := s.residentKB()
	pairs = connect(connections/2, dial)
	time.Sleep(2 * time.Second)
	eachKB = (s.residentKB() - atRest) / float64(connections)
	fmt.Printf("  at rest %.0f MiB; %.1f KB for each of %d idle connections\n", atRest/1024, eachKB, connections)
	return pairs, eachKB
}

// measure races pairs on a server that also keeps the idle connections.
func measure(name string, s server, dialer func(server) pair) (busy speed, eachKB float64) {
	fmt.Println(name)
	dial := func() pair { return dialer(s) }
	pairs, eachKB := idle(s, *idleConnections, dial)
	defer closeAll(pairs)
	defer s.Kill()
	fmt.Println("   1 pair: ", race(1, time.Second, dial, s))
	busy = race(busyPairs, *busyFor, dial, s)
	fmt.Printf("  %d pairs: %v\n", busyPairs, busy)
	return busy, eachKB
}

// figures holds each figure's value in every run.
type figures map[string][]float64

func (f figures) add(name string, value float64) { f[name] = append(f[name], value) }

func (f figures) median(name string) float64 {
	slices.Sort(f[name])
	return f[name][len(f[name])/2]
}

// addServer measures a server, and notes its figures under its name.
func (f figures) addServer(name string, s server, dialer func(server) pair) (busy speed, eachKB float64) {
	busy, eachKB = measure(name, s, dialer)
	f.add(name+": round trips a second", busy.perSecond)
	f.add(name+": p99 in ms", busy.p99.Seconds()*1e3)
	f.add(name+": server CPU for each round trip in µs", busy.cpu.Seconds()*1e6)
	f.add(name+": KB for each idle connection", eachKB)
	return busy, eachKB
}

// BenchmarkBesideOthers takes the servers in turns, so that a machine whose speed drifts favours none.
func BenchmarkBesideOthers(b *testing.B) {
	fmt.Println(`A round trip is a request and its answer. Assent's also has a banner, "seen" and the outcome.`)
	fmt.Println("ntfy pays two HTTP posts for one, where the others use an open socket.")
	all := figures{}
	for range *runs {
		ours, ourKB := all.addServer("Assent", startAssent(b), dialAssent)
		joined, _ := all.addServer("Assent, clients joining their writes", startAssent(b), dialJoined)
		nats, natsKB := all.addServer("NATS", startNATS(b), dialNATS)
		ntfy, ntfyKB := all.addServer("ntfy", startNtfy(b), dialNtfy)
		all.addServer("Bare forwarder", startForwarder(b), dialForwarder)
		all.add("round_trips", ours.perSecond/ntfy.perSecond)
		all.add("p99", float64(ours.p99)/float64(ntfy.p99))
		all.add("memory", ourKB/ntfyKB)
		all.add("nats_round_trips", ours.perSecond/nats.perSecond)
		all.add("nats_round_trips_joined", joined.perSecond/nats.perSecond)
		all.add("nats_memory", ourKB/natsKB)
	}
	fmt.Printf("Medians of %d runs, and their range\n", *runs)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Printf("  %s: %.5g (%.5g to %.5g)\n", name, all.median(name), slices.Min(all[name]), slices.Max(all[name]))
	}
	var ratios []string
	for _, name := range []string{"round_trips", "p99", "memory", "nats_round_trips", "nats_round_trips_joined", "nats_memory"} {
		ratios = append(ratios, fmt.Sprintf("%q: %.3f", name, all.median(name)))
	}
	lastLine = "{" + strings.Join(ratios, ", ") + "}\n"
}
