//go:build unix

package hermes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/internal/testkit"
	"assent/wire"
)

// BenchmarkPluginOverhead prints what the plugin adds to a tool call under 200 rules, with the host running, suspended and stopped.
// Each line has two sets of figures: for the check, and for reporting the call as a step of its run.
func BenchmarkPluginOverhead(b *testing.B) {
	w := newWorld(b, hermestest.Latest)
	w.Write(b, "work/main.go", "package main\n")
	forms := []wire.Rule{
		{Action: wire.ActionDeny, Target: wire.TargetCommand, Pattern: "tool%d deploy --force *"},
		{Action: wire.ActionAsk, Target: wire.TargetCommand, Pattern: "git sub%d *"},
		{Action: wire.ActionAllow, Target: wire.TargetCommand, Pattern: "make target%d *"},
		{Action: wire.ActionDeny, Target: wire.TargetPath, Pattern: "/srv/app%d/**/*.pem"},
		{Action: wire.ActionAsk, Target: wire.TargetTool, Pattern: "mcp_server%d_*"},
	}
	for i := range 200 {
		form := forms[i%len(forms)]
		w.addRule(form.Action, form.Target, fmt.Sprintf(form.Pattern, i))
	}
	sources, err := filepath.Abs("../../agent/hermes")
	testkit.EqualNamed(b, "finding the plugin", err, nil)
	measure := func(host string) {
		cmd := w.Command(b.Context(), filepath.Join(sources, "plugin/tests/bench_overhead.py"), host)
		cmd.Path = filepath.Join(filepath.Dir(w.Program), "python")
		cmd.Args[0], cmd.Stdout, cmd.Stderr = cmd.Path, os.Stdout, nil
		cmd.Env = append(cmd.Env, "PYTHONPATH="+sources, "PYTHONDONTWRITEBYTECODE=1", "ASSENT_HOME="+w.host.Dir)
		testkit.EqualNamed(b, "measuring", cmd.Run(), nil)
	}
	measure("running")
	testkit.EqualNamed(b, "suspending", w.host.Running.Process.Signal(syscall.SIGSTOP), nil)
	measure("suspended")
	w.host.Running.Kill()
	measure("stopped")
	b.ReportMetric(0, "ns/op")
}
