package testkit

import (
	"bytes"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// Process is a running program. It is killed when its test ends.
type Process struct {
	*exec.Cmd
	t        testing.TB
	out, err buffer
	done     chan struct{}
}

// Result is how a program ended.
type Result struct {
	Status   int
	Out, Err string
}

// Launch starts cmd and collects its output.
func Launch(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{Cmd: cmd, t: t, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &p.out, &p.err, time.Second
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(p.done)
		_ = cmd.Wait()
	}()
	t.Cleanup(func() {
		p.Kill()
		if _, race, found := strings.Cut(p.Output(), "WARNING: DATA RACE"); found {
			t.Errorf("%s has a data race:%s", cmd, race)
		}
	})
	return p
}

// Wait returns once the program has ended.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(Patience):
		p.t.Fatalf("%s did not end; it wrote: %s", p.Cmd, p.Output())
	}
	return Result{p.ProcessState.ExitCode(), p.out.String(), p.err.String()}
}

// Ended reports whether the program has ended.
func (p *Process) Ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Kill is kill -9, and returns once the program is gone.
func (p *Process) Kill() {
	_ = p.Process.Kill()
	<-p.done
}

// Output returns all that the program has written so far.
func (p *Process) Output() string { return p.out.String() + p.err.String() }

type buffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
