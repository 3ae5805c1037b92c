package hermes_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"assent/agent/hermes/hermestest"
	"assent/wire"
)

// BenchmarkPromptToCard times an approval from Hermes's announcement of it to its card on an open device.
func BenchmarkPromptToCard(b *testing.B) {
	for _, version := range hermestest.Versions() {
		b.Run(version, func(b *testing.B) {
			w := newWorld(b, version)
			w.Configure(b, "logging: {level: INFO}")
			addPlugins(b, w.Dir, "stopwatch")
			term := w.Terminal(b)
			var times []time.Duration
			for b.Loop() {
				turn := term.Call(b, w.removal(b, "build"))
				card := w.phone.Next()
				arrived := time.Now()
				w.phone.Decide(card, wire.ChoiceOnce)
				turn.Result(b)
				raised, err := strconv.ParseInt(w.Read(b, "raised"), 10, 64)
				if err != nil {
					b.Fatal(err)
				}
				times = append(times, arrived.Sub(time.Unix(0, raised)))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(times[len(times)-1].Seconds()*1000, "max-ms")
		})
	}
}
