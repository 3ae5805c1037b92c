package core

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"assent/e2e/rig"
	"assent/internal/must"
	"assent/source"
	"assent/wire"
)

// watchRuns follows the runs as an open app does, and passes on the id of each run that has finished.
func watchRuns(ctx context.Context, phone *rig.Phone) <-chan wire.ID {
	finished := make(chan wire.ID, wire.MaxRuns)
	go func() {
		for after := int64(0); ; {
			reply, err := phone.Call(ctx, wire.Call{Runs: &wire.RunsCall{After: after}})
			if err != nil {
				return
			}
			after = reply.Runs.Rev
			for _, run := range reply.Runs.Changed {
				if run.State == wire.RunFinished {
					finished <- run.ID
				}
			}
		}
	}()
	return finished
}

// BenchmarkRuns times the end of a turn and a card, alone and beside 50 runs that each make 20 steps a second.
func BenchmarkRuns(b *testing.B) {
	for _, busy := range []int{0, 50} {
		b.Run(fmt.Sprintf("beside %d runs", busy), func(b *testing.B) {
			host := rig.Start(b)
			phone := host.Pair("Pixel", wire.Owner)
			runs := source.FollowRuns(b.Context(), host.State(), "toy", nil)
			defer runs.Close()
			go func() {
				for n := 0; b.Context().Err() == nil; n++ {
					for i := range busy {
						runs.Report(wire.RunReport{ID: fmt.Sprint(i), Step: fmt.Sprintf("pytest -q tests/test_%d.py", n)})
					}
					time.Sleep(50 * time.Millisecond)
				}
			}()
			finished := watchRuns(b.Context(), phone)
			resident := func() float64 {
				return float64(must.Get((&process.Process{Pid: int32(host.Running.Process.Pid)}).MemoryInfo()).RSS) / (1 << 20)
			}
			var ends, cards []time.Duration
			var halfway float64
			for i := range 100 {
				runs.Report(wire.RunReport{ID: "timed", State: wire.RunWorking})
				time.Sleep(50 * time.Millisecond)
				began := time.Now()
				runs.Report(wire.RunReport{ID: "timed", State: wire.RunFinished})
				<-finished
				ends = append(ends, time.Since(began))

				time.Sleep(50 * time.Millisecond)
				began = time.Now()
				go source.Ask(b.Context(), host.State(), source.Question{Ask: wire.Ask{Kind: wire.KindApproval, Asker: wire.Asker{Source: "toy"}, Text: "make"}, Timeout: time.Minute}) //nolint:errcheck // The card is what is timed.
				card := phone.Next()
				cards = append(cards, time.Since(began))
				phone.Decide(card, wire.ChoiceDeny)
				if i == 50 {
					halfway = resident()
				}
			}
			for name, times := range map[string][]time.Duration{"end-of-turn": ends, "card": cards} {
				slices.Sort(times)
				b.ReportMetric(times[50].Seconds()*1e3, name+"-p50-ms")
				b.ReportMetric(times[98].Seconds()*1e3, name+"-p99-ms")
			}
			b.ReportMetric(halfway, "MiB-halfway")
			b.ReportMetric(resident(), "MiB-at-end")
		})
	}
}
