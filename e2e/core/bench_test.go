package core

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

// timed runs step until the benchmark has enough, and reports the median and p99 of the times that it returns.
func timed(b *testing.B, step func() time.Duration) {
	var took []time.Duration
	for b.Loop() {
		took = append(took, step())
	}
	slices.Sort(took)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took[len(took)/2].Seconds()*1e3, "p50-ms")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1e3, "p99-ms")
}

func whole(step func()) func() time.Duration {
	return func() time.Duration {
		began := time.Now()
		step()
		return time.Since(began)
	}
}

// From a source's ask on the socket to the device's confirmed answer: reviewed, sealed, relayed and recorded.
func BenchmarkAskToConfirmed(b *testing.B) {
	for _, c := range []struct{ devices, size int }{{1, 0}, {20, 0}, {1, 10 << 10}, {1, 100 << 10}, {1, 1 << 20}} {
		b.Run(fmt.Sprintf("devices=%d/KiB=%d", c.devices, c.size>>10), func(b *testing.B) {
			host := rig.Start(b)
			phone := host.Pair("Pixel", wire.Owner)
			for range c.devices - 1 {
				host.Pair("Other", wire.Approver)
			}
			const line = "make deploy ENV=staging\n"
			ask := wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "bench"}, Text: strings.Repeat(line, 1+c.size/len(line))}
			done := make(chan error)
			timed(b, func() time.Duration {
				go func() {
					_, err := source.Ask(b.Context(), host.State(), source.Question{Ask: ask, Timeout: time.Minute})
					done <- err
				}()
				took := whole(func() { phone.Decide(phone.NextOf(wire.KindApproval), wire.ChoiceOnce) })()
				testkit.EqualNamed(b, "ask", <-done, nil)
				return took
			})
		})
	}
}

// The same through the commands, each a process of its own.
func BenchmarkAskCommand(b *testing.B) {
	host := rig.Start(b)
	phone := host.Pair("Pixel", wire.Owner)
	timed(b, whole(func() {
		ask := host.Go("ask", "approval", "make deploy")
		phone.Decide(phone.Next(), wire.ChoiceOnce)
		testkit.EqualNamed(b, "status", ask.Wait().Status, 0)
	}))
}

func BenchmarkPairing(b *testing.B) {
	host := rig.Start(b)
	first := host.Pair("Pixel", wire.Owner)
	timed(b, func() time.Duration {
		var later *rig.Phone
		took := whole(func() { later = host.Pair("Later", wire.Owner) })()
		later.Close()
		first.Edit(wire.Edit{Remove: new(later.ID())})
		// A relay admits only so many guests a second.
		time.Sleep(100 * time.Millisecond)
		return took
	})
}

func BenchmarkReconnectToFullList(b *testing.B) {
	for _, waiting := range []int{1, 50, 500} {
		b.Run(fmt.Sprint("cards=", waiting), func(b *testing.B) {
			host := rig.Start(b)
			phone := host.Pair("Pixel", wire.Owner)
			ask := wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "bench"}, Text: "make deploy"}
			for range waiting {
				go source.Ask(b.Context(), host.State(), source.Question{Ask: ask, Timeout: time.Hour}) //nolint:errcheck // It ends with the benchmark.
				phone.Next()
			}
			timed(b, func() time.Duration {
				time.Sleep(50 * time.Millisecond)
				return whole(func() {
					woken := rig.Connect(b, phone.Pairing(), client.Options{})
					defer woken.Close()
					cards, _ := woken.Cards(b.Context())
					testkit.EqualNamed(b, "cards", len(cards), waiting)
				})()
			})
		})
	}
}

func BenchmarkCommand(b *testing.B) {
	host := rig.Start(b)
	phone := pairTerminal(host, "Laptop")
	for _, command := range []string{"--version", "status", "devices", "log", "review ls", "phone list"} {
		home := host.Home
		if strings.HasPrefix(command, "phone") {
			home = phone.Home
		}
		b.Run(command, func(b *testing.B) { timed(b, whole(func() { home.Must(strings.Fields(command)...) })) })
	}
}

// The host with its embedded relay and one connected device, for 20 s.
func BenchmarkIdleHost(b *testing.B) {
	const idle = 20 * time.Second
	host := rig.Start(b)
	host.Pair("Pixel", wire.Owner)
	running := &process.Process{Pid: int32(host.Running.Process.Pid)}
	before, _ := running.Times()
	for b.Loop() {
		time.Sleep(idle)
	}
	after, _ := running.Times()
	memory, _ := running.MemoryInfo()
	binary, _ := os.Stat(rig.Binary(b))
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(after.User+after.System-before.User-before.System)/b.Elapsed().Seconds(), "cpu-%")
	b.ReportMetric(float64(memory.RSS)/(1<<20), "resident-MiB")
	b.ReportMetric(float64(binary.Size())/(1<<20), "binary-MiB")
}

// Both limits at once: every device gets every card, then one answer is confirmed, and then all the requests are withdrawn.
func BenchmarkFullHouse(b *testing.B) {
	const requests = wire.MaxOpen * 93 / 100 // About all that agents may have open. The rest is kept for scripts and for pairing.
	host := rig.Start(b)
	var cards, outcomes sync.WaitGroup
	count := func(event client.Event) {
		if event.Card != nil {
			cards.Done()
		} else if event.Result != nil {
			outcomes.Done()
		}
	}
	phones := []*rig.Phone{host.Pair("Pixel", wire.Owner)}
	for len(phones) < wire.MaxDevices {
		time.Sleep(100 * time.Millisecond) // A relay admits only so many guests a second.
		phones = append(phones, host.Pair("Other", wire.Approver))
	}
	for i, phone := range phones {
		phone.Close()
		phones[i] = rig.Connect(b, phone.Pairing(), client.Options{OnEvent: count})
		must.Get(phones[i].Cards(b.Context()))
	}
	running := &process.Process{Pid: int32(host.Running.Process.Pid)}
	for b.Loop() {
		cards.Add(requests * len(phones))
		outcomes.Add(requests * len(phones))
		asking, withdraw := context.WithCancel(b.Context())
		b.ReportMetric(whole(func() {
			for i := range requests {
				ask := wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "bench", Bot: fmt.Sprint("Bot ", i%10)}, Text: "make deploy"}
				go source.Ask(asking, host.State(), source.Question{Ask: ask, Timeout: time.Hour}) //nolint:errcheck // It is withdrawn below.
			}
			cards.Wait()
		})().Seconds(), "s-to-all-cards")
		b.ReportMetric(whole(func() { phones[0].Decide(phones[0].Next(), wire.ChoiceOnce) })().Seconds()*1e3, "ms-to-confirm")
		b.ReportMetric(float64(must.Get(running.MemoryInfo()).RSS)/(1<<20), "resident-MiB")
		b.ReportMetric(whole(func() {
			withdraw()
			outcomes.Wait()
		})().Seconds(), "s-to-all-outcomes")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(must.Get(running.MemoryInfo()).RSS)/(1<<20), "resident-MiB-at-end")
}
