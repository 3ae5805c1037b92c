// Package acp stands between an editor and an agent that speak the Agent Client Protocol, which is JSON-RPC
// with one message on each line. It mirrors the agent's requests for permission, and reports its turns as runs.
//
//	run.go         the agent's process, and the two streams
//	proxy.go       which messages are read, and which are held back
//	permission.go  a request for permission, from the check to the first answer
//	subject.go     what a tool call is about
//	turn.go        runs, Stop and Reply
package acp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

const (
	// endWithin is how long an agent has to end after a signal, before it is killed.
	endWithin = 5 * time.Second
	// lastOutputWithin is the silence after which the output of an agent that has ended is taken to be complete.
	lastOutputWithin = 200 * time.Millisecond
)

// Run starts an agent, and passes messages between it and the editor until the agent ends. It returns the agent's exit status.
func Run(ctx context.Context, state home.Dir, command []string, fromEditor io.Reader, toEditor io.Writer) (int, error) {
	marker := wire.NewID().String()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), source.ProxyVariable+"="+marker)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, endWithin
	toAgent, inputErr := cmd.StdinPipe()
	fromAgent, agentsEnd, outputErr := os.Pipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return 0, err
	}
	defer fromAgent.Close()
	cmd.Stdout, cmd.Stderr = agentsEnd, os.Stderr
	if err := errors.Join(cmd.Start(), agentsEnd.Close()); err != nil {
		return 0, fmt.Errorf("cannot start the agent: %w", err)
	}

	p := newProxy(ctx, state, filepath.Base(command[0]), &stream{to: toAgent}, &stream{to: toEditor})
	p.marker = state.Path("acp-" + marker)
	defer p.close()
	// Reading from the editor cannot be interrupted, so this goroutine may end only with the program.
	go func() {
		eachLine(fromEditor, p.fromEditor)
		_ = toAgent.Close()
	}()
	output := &agentOutput{pipe: fromAgent, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The exit status says how it went.
		close(output.ended)
		output.limitWait()
	}()
	eachLine(output, p.fromAgent)
	<-output.ended
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

// eachLine calls handle with each line and its line break. A line has no limit, since every message must pass.
func eachLine(from io.Reader, handle func(line []byte)) {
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

// agentOutput ends with the agent, also if a program that the agent has left behind keeps the pipe open.
type agentOutput struct {
	pipe  *os.File
	ended chan struct{}
}

func (o *agentOutput) Read(into []byte) (int, error) {
	select {
	case <-o.ended:
		o.limitWait()
	default:
	}
	return o.pipe.Read(into)
}

func (o *agentOutput) limitWait() { _ = o.pipe.SetReadDeadline(time.Now().Add(lastOutputWithin)) }

// stream takes whole lines from any goroutine.
type stream struct {
	mu sync.Mutex
	to io.Writer
}

// write reports whether the other side is still there.
func (s *stream) write(line []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.to.Write(line)
	return err == nil
}

// send writes a message of the proxy's own.
func (s *stream) send(message object) bool {
	message["jsonrpc"] = "2.0"
	return s.write(append(wire.Marshal(message), '\n'))
}

// update writes a session/update.
func (s *stream) update(session string, update object) {
	s.send(object{"method": "session/update", "params": object{"sessionId": session, "update": update}})
}
