package testkit

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Home is an ASSENT_HOME. Commands run with it see no other state: HOME is inside it.
type Home struct {
	T   testing.TB
	Dir string
	// Env is added to each command's environment.
	Env []string
}

// NewHome makes an empty Home.
func NewHome(t testing.TB) *Home { return &Home{T: t, Dir: TempDir(t)} }

// Command returns an assent command that is yet to start.
func (h *Home) Command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), Binary(h.T), args...)
	// A program built with -race would otherwise sleep for a second as it exits.
	cmd.Env = append([]string{"GORACE=atexit_sleep_ms=0", "PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(h.Dir, "user"), "ASSENT_HOME=" + h.Dir}, h.Env...)
	return cmd
}

// Go starts an assent command.
func (h *Home) Go(args ...string) *Process { return Launch(h.T, h.Command(args...)) }

// Run runs an assent command to its end.
func (h *Home) Run(args ...string) Result { return h.Go(args...).Wait() }

// Feed starts an assent command with input on its standard input.
func (h *Home) Feed(input string, args ...string) *Process {
	cmd := h.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return Launch(h.T, cmd)
}

// Must runs an assent command that has to succeed, and returns its standard output.
func (h *Home) Must(args ...string) string {
	h.T.Helper()
	result := h.Run(args...)
	if result.Status != 0 {
		h.T.Fatalf("assent %s: status %d: %s", strings.Join(args, " "), result.Status, result.Err)
	}
	return result.Out
}
