package core

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"assent/client"
	"assent/e2e/rig"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/source"
	"assent/wire"
)

// noisySource connects as a script, and discards what the host says.
func noisySource(ctx context.Context, host *rig.Host) *source.Conn {
	conn := must.Get(source.Dial(ctx, host.State()))
	must.Do(conn.Send(wire.SourceLine{Hello: &wire.SourceHello{Version: wire.Version, Source: wire.SourceScript}}))
	go func() {
		for line, err := conn.Receive(); err == nil || line.Error != nil; {
			line, err = conn.Receive()
		}
	}()
	return conn
}

// askAsAgent asks as an agent would, and has the phone approve.
func askAsAgent(t testing.TB, host *rig.Host, phone *rig.Phone, text string) {
	t.Helper()
	ended := make(chan wire.Outcome, 1)
	go func() {
		ask := wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "hermes"}, Text: text}
		response, _ := source.Ask(t.Context(), host.State(), source.Question{Ask: ask, Timeout: time.Minute})
		ended <- response.Outcome
	}()
	card, err := phone.Await(rig.Context(t), func(c client.Card) bool { return c.Asked.Text == text })
	testkit.EqualNamed(t, "the agent's card", err, nil)
	phone.Decide(card, wire.ChoiceOnce)
	testkit.EqualNamed(t, "the agent's outcome", <-ended, wire.Approved)
}

func TestAFloodOfScriptsKeepsNoAgentAndNoNewDeviceOut(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	phone := host.Pair("Pixel", wire.Owner)
	conn := noisySource(t.Context(), host)
	for i := range wire.MaxOpen {
		ask := &wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Bot: fmt.Sprint("name ", i)}, Text: "Deploy?"}
		must.Do(conn.Send(wire.SourceLine{Ref: strconv.Itoa(i), Ask: ask}))
	}
	rig.Eventually(t, "status to name the refusals", func() bool { return strings.Contains(fmt.Sprint(host.Status().Faults), "being refused") })
	askAsAgent(t, host, phone, "make real")
	host.Pair("Tablet", wire.Approver)
}

// peakMemory returns the most that a process has had resident, in MiB. Only Linux tells.
func peakMemory(b *testing.B, pid int) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		b.Skip(err)
	}
	return must.Get(strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)) / 1024
}

// BenchmarkNoisySource has scripts ask about 1 MiB in a loop for 30 s, over a link of 1 MB/s, while an agent asks once a second.
func BenchmarkNoisySource(b *testing.B) {
	for name, c := range map[string]struct {
		scripts  int
		embedded bool
		hold     time.Duration
	}{
		"withdrawn-at-once":      {scripts: 1},
		"slow-phone-own-relay":   {scripts: 1, embedded: true, hold: 50 * time.Millisecond},
		"a-hundred-holding-them": {scripts: 100, hold: 5 * time.Second},
	} {
		b.Run(name, func(b *testing.B) {
			var host *rig.Host
			var phone *rig.Phone
			var slow *rig.Proxy
			if c.embedded {
				host = rig.Start(b)
				slow = rig.NewProxy(b, host.Listen, 0)
				phone = host.PairWith("Pixel", owner, client.Options{}, "http://"+slow.Address+"/")
			} else {
				relay := rig.StartRelay(b)
				slow = rig.NewProxy(b, relay.Listen, 0)
				host = rig.Start(b, rig.Via(slow.Address)...)
				phone = host.PairWith("Pixel", owner, client.Options{}, "http://"+relay.Listen+"/")
			}
			slow.BytesPerSecond.Store(1e6)
			ctx, stop := context.WithTimeout(b.Context(), 30*time.Second)
			var noise sync.WaitGroup
			defer noise.Wait()
			defer stop()
			ask := &wire.Ask{Kind: wire.KindApproval, Text: strings.Repeat("echo some words\n", 1<<16)}
			for range c.scripts {
				conn := noisySource(ctx, host)
				noise.Go(func() {
					for ref := wire.NewID().String(); conn.Send(wire.SourceLine{Ref: ref, Ask: ask}) == nil; ref = wire.NewID().String() {
						time.Sleep(c.hold)
						_ = conn.Send(wire.SourceLine{Ref: ref, Close: &wire.Close{}})
					}
				})
			}
			var slowest, last time.Duration
			for i := 0; ctx.Err() == nil; i++ {
				began := time.Now()
				askAsAgent(b, host, phone, fmt.Sprint("make real", i))
				last = time.Since(began)
				slowest = max(slowest, last)
				time.Sleep(time.Second)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(slowest.Seconds(), "s-slowest-approval")
			b.ReportMetric(last.Seconds(), "s-last-approval")
			b.ReportMetric(peakMemory(b, host.Running.Process.Pid), "peak-MiB")
		})
	}
}
