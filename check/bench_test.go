package check_test

import "testing"

// BenchmarkAnswer times the review and the decision alone, for commands that an agent runs all day.
func BenchmarkAnswer(b *testing.B) {
	c := newComputer(b)
	for name, text := range map[string]string{"ls": "ls -la", "git": "git status --short", "chain": "git status --short && go test ./... 2>&1 | tail -20"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.alone(text, false)
			}
		})
	}
}
