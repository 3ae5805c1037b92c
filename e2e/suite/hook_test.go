package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"assent/e2e/rig"
	"assent/wire"
)

// BenchmarkHook times all that an agent waits for before a tool call that asks nothing: the shell, the hook and its check.
func BenchmarkHook(b *testing.B) {
	host := rig.Start(b)
	host.Pair("Pixel", wire.Owner)
	input := fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":"s","tool_use_id":"t","cwd":%q,"tool_name":"Bash","tool_input":{"command":"go test ./... | tail"}}`, rig.TempDir(b))
	measure := func(b *testing.B, agent string) {
		var times []time.Duration
		var cpu time.Duration
		for b.Loop() {
			cmd := host.Command()
			cmd.Path, cmd.Args, cmd.Stdin = "/bin/sh", []string{"sh", "-c", `"$0" hook "$1"`, cmd.Path, agent}, strings.NewReader(input)
			began := time.Now()
			if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
				b.Fatalf("the hook gives %s (%v)", output, err)
			}
			times = append(times, time.Since(began))
			cpu += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
		slices.Sort(times)
		b.ReportMetric(cpu.Seconds()*1000/float64(len(times)), "cpu-ms")
		b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
	}
	for _, agent := range []string{"claude-code", "codex"} {
		b.Run(agent, func(b *testing.B) { measure(b, agent) })
	}
	host.Running.Kill()
	b.Run("claude-code-without-host", func(b *testing.B) { measure(b, "claude-code") })
}
