// Package acp stands between an editor and an agent that speak the Agent Client Protocol, which is JSON-RPC
// with one message on each line. It mirrors the agent's requests for permission, and reports its turns as runs.
//
//	run.go         the agent's process and its output
//	proxy.go       which messages are read, and which are held back
//	permission.go  a request for permission, from the check to the first answer
//	subject.go     what a tool call is about
//	turn.go        runs, Stop and Reply
package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"assent/agent/jsonrpc"
	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// lastOutputWithin is how long Run waits for more output after the agent has ended.
const lastOutputWithin = 200 * time.Millisecond

// Run starts an agent, and passes messages between it and the editor until the agent ends. It returns the agent's exit status.
func Run(ctx context.Context, state home.Dir, command []string, fromEditor io.Reader, toEditor io.Writer) (int, error) {
	marker := wire.NewID().String()
	cmd := jsonrpc.Command(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), source.ProxyVariable+"="+marker)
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

	p := newProxy(ctx, state, filepath.Base(command[0]), toAgent, toEditor)
	p.marker = p.adapter.ProxyMarker(marker)
	defer p.close()
	// Reading from the editor cannot be interrupted, so this goroutine may end only with the program.
	go func() {
		jsonrpc.EachLine(fromEditor, p.fromEditor)
		_ = toAgent.Close()
	}()
	output := &agentOutput{pipe: fromAgent, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Run returns the exit status instead.
		close(output.ended)
		output.limitWait()
	}()
	jsonrpc.EachLine(output, p.fromAgent)
	<-output.ended
	return jsonrpc.ExitStatus(cmd.ProcessState), nil
}

// agentOutput reads the agent's output. It ends with the agent, even if a program that the agent has left behind keeps the pipe open.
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
