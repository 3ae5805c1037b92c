package review_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"assent/review"
)

// BenchmarkAnalyseEveryday reports the median and the 99th percentile over an agent's everyday commands, in a repository.
func BenchmarkAnalyseEveryday(b *testing.B) {
	p := newProject(b)
	texts := slices.Concat(examples(b, "net/everyday-1"), examples(b, "net/everyday-2"), examples(b, "net/everyday-3"))
	var times []time.Duration
	for b.Loop() {
		for _, text := range texts {
			start := time.Now()
			p.analyse(strings.TrimPrefix(text, "!! "))
			times = append(times, time.Since(start))
		}
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}

// BenchmarkAnalyseLocalScript reads 16 KiB of Python that is not understood, and so is also searched for signs of danger.
func BenchmarkAnalyseLocalScript(b *testing.B) {
	p := newProject(b)
	unit := "def total(rows):\n    \"\"\"Add up the rows.\"\"\"\n    result = custom.load('rows/a.csv', rows)  # One file.\n    return sum(r.price for r in result)\n"
	p.write("big.py", "import custom\n"+strings.Repeat(unit, 16<<10/len(unit)))
	for b.Loop() {
		review.Analyse(b.Context(), p.command("python big.py"))
	}
}
