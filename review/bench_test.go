package review_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"assent/review"
	"assent/wire"
)

// benchmarkExamples reports the median and the 99th percentile over all the example commands.
func benchmarkExamples(b *testing.B, place wire.Command, budget time.Duration) {
	var texts []string
	for _, name := range []string{"approve", "defer", "hold", "danger", "deny"} {
		texts = append(texts, examples(b, name)...)
	}
	review.Analyse(b.Context(), wire.Command{Text: "ls"})
	var times []time.Duration
	for b.Loop() {
		for _, place.Text = range texts {
			start := time.Now()
			review.Analyse(b.Context(), place)
			times = append(times, time.Since(start))
		}
	}
	slices.Sort(times)
	p99 := times[len(times)*99/100]
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(p99.Seconds()*1000, "p99-ms")
	b.ReportMetric(budget.Seconds()*1000, "budget-ms")
}

func BenchmarkAnalyseWithoutDiskFacts(b *testing.B) {
	benchmarkExamples(b, wire.Command{Backend: "docker"}, time.Millisecond)
}

func BenchmarkAnalyseWithDiskFacts(b *testing.B) {
	benchmarkExamples(b, wire.Command{Dir: newProject(b).dir}, 20*time.Millisecond)
}

// benchmarkSizes shows linear time as a rate that stays the same from 64 KiB to 1 MiB.
func benchmarkSizes(b *testing.B, work func(text string)) {
	for _, shape := range []struct{ name, start, unit, end string }{
		{"word", "echo ", "a", ""},
		{"arguments", "echo", " word", ""},
		{"commands", "", "ls -la src && git status\n", "ls"},
		{"recipes", "", "make deploy\n", ""},
		{"heredoc", "cat <<'EOF'\n", "a line of text, token=abc123\n", "EOF"},
		{"flags", "curl ", "-u=", ""},
		{"python", "python3 - <<'EOF'\n", "print(1 + 2)\n", "EOF"},
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			text := shape.start + strings.Repeat(shape.unit, size/len(shape.unit)) + shape.end
			b.Run(fmt.Sprintf("%s/%dKiB", shape.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					work(text)
				}
			})
		}
	}
}

func BenchmarkAnalyseLarge(b *testing.B) {
	benchmarkSizes(b, func(text string) { review.Analyse(b.Context(), wire.Command{Text: text}) })
}

func BenchmarkMaskLarge(b *testing.B) {
	benchmarkSizes(b, func(text string) { review.Mask(text) })
}

func BenchmarkAnalyseTooDeep(b *testing.B) {
	cmd := wire.Command{Text: strings.Repeat("$(", 512<<10)}
	for b.Loop() {
		review.Analyse(b.Context(), cmd)
	}
}
