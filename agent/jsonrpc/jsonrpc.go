// Package jsonrpc has what the adapters share that stand between two programs, and pass JSON-RPC messages
// from one to the other, one message on each line.
package jsonrpc

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"assent/wire"
)

// Object is a JSON object.
type Object = map[string]any

// Message is a request, a notification or a response.
type Message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct{ Message string }
}

// Key returns the same text for a request's id and its response's, even if one side escapes a character that the other does not.
func Key(id json.RawMessage) string {
	var text string
	if json.Unmarshal(id, &text) != nil {
		return string(id)
	}
	return string(wire.Marshal(text))
}

// NewID returns an id for a request of the adapter's own. Neither program uses such ids.
func NewID() json.RawMessage { return wire.Marshal("assent-" + wire.NewID().String()) }

// Peer is one of the two programs. Any goroutine may write whole lines to it.
type Peer struct {
	mu sync.Mutex
	to io.Writer
}

// Open sets where the lines go. Until then every write fails.
func (p *Peer) Open(to io.Writer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.to = to
}

// Pass writes a line, which has its own line break, and reports whether the program is still there.
func (p *Peer) Pass(line []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.to == nil {
		return false
	}
	_, err := p.to.Write(line)
	return err == nil
}

// Send is Pass for a message of the adapter's own.
func (p *Peer) Send(message any) bool { return p.Pass(append(wire.Marshal(message), '\n')) }

// EachLine calls handle with each line and its line break. A line may be of any length, since every message must be passed on.
func EachLine(from io.Reader, handle func(line []byte)) {
	lines := bufio.NewReader(from)
	for {
		line, err := lines.ReadBytes('\n')
		if len(line) > 0 {
			handle(line)
		}
		if err != nil {
			return
		}
	}
}

// Command returns a program that is asked to quit when ctx ends, and is killed if it still runs five seconds later.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	return cmd
}

// ExitStatus returns the status of a program that has ended, as a shell would report it.
func ExitStatus(ended *os.ProcessState) int {
	if status, ok := ended.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return ended.ExitCode()
}
