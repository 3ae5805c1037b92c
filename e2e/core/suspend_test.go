//go:build unix

package core

import (
	"strings"
	"syscall"
	"testing"

	"assent/e2e/rig"
	"assent/internal/testkit"
	"assent/wire"
)

func TestASuspendedHostHangsNoCommandAndLaterActsOnNoneThatFailed(t *testing.T) {
	t.Parallel()
	host := rig.Start(t)
	host.Pair("Pixel", wire.Owner)
	var state syscall.WaitStatus
	testkit.EqualNamed(t, "suspend", host.Running.Process.Signal(syscall.SIGSTOP), nil)
	_, err := syscall.Wait4(host.Running.Process.Pid, &state, syscall.WUNTRACED, nil)
	testkit.EqualNamed(t, "suspended", err, nil)
	var commands []*rig.Process
	for _, line := range []string{"status", "devices", "pair", "log", "reset"} {
		commands = append(commands, host.Go(line))
	}
	ask := host.Run("ask", "approval", "ls", "--timeout", "3s")
	testkit.EqualNamed(t, "ask", []any{ask.Status, strings.Contains(ask.Err, "the host stopped responding")}, []any{2, true})
	for _, command := range commands {
		refused(t, command.Wait(), "does not respond")
	}
	testkit.EqualNamed(t, "resume", host.Running.Process.Signal(syscall.SIGCONT), nil)
	rig.Eventually(t, "the host to read what came meanwhile", func() bool { return host.Log()[0].Event == wire.EventRequest })
	testkit.EqualNamed(t, "devices", len(host.Status().Devices), 1)
}
