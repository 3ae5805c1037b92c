package codex

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"assent/agent/hookfile"
	"assent/agent/jsonrpc"
	"assent/internal/shellword"
	"assent/source"
	"assent/wire"
)

// A hook cannot show a prompt in Codex's terminal, but the launcher can. This file has both sides of their exchange.

// socketVariable tells the hook where the launcher listens.
const socketVariable = "ASSENT_CODEX_SOCKET"

// stoppedCall is a call that the hook wants a person to decide on, and the result of its check.
type stoppedCall struct {
	Use     toolUse
	Checked wire.Checked
}

// askLauncher has `assent codex` show a prompt in the terminal as well as on the devices. It returns "" if the call is approved.
func askLauncher(ctx context.Context, call stoppedCall) (refusal string, err error) {
	socket := os.Getenv(socketVariable)
	if socket == "" || call.Use.Session == "" {
		return "", errors.New("there is no launcher, or no thread to show a prompt in")
	}
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://launcher/ask", bytes.NewReader(wire.Marshal(call)))
	if err != nil {
		return "", err
	}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	switch response.StatusCode {
	case http.StatusNoContent:
		return "", nil
	case http.StatusForbidden:
		return cmp.Or(strings.TrimSpace(string(text)), denied), nil
	}
	return "", errors.Join(errors.New(response.Status), err)
}

// serveHook answers askLauncher.
func (b *bridge) serveHook(w http.ResponseWriter, r *http.Request) {
	var call stoppedCall
	if err := hookfile.Read(r.Body, &call); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	} else if refusal := b.promptFor(r.Context(), call); refusal != "" {
		http.Error(w, refusal, http.StatusForbidden)
	} else {
		w.WriteHeader(http.StatusNoContent)
	}
}

// promptFor shows a call on the devices, and in the terminal as if the server had asked about it.
// It returns "" if the call is approved. ctx ends when the hook does.
func (b *bridge) promptFor(ctx context.Context, call stoppedCall) (refusal string) {
	id, verdict := jsonrpc.NewID(), make(chan string, 1)
	p := &prompt{thread: call.Use.Session, ask: call.Use.ask(b.adapter), verdict: verdict}
	p.ask.TakesNote = true
	source.AddReason(&p.ask, "If you approve, Codex may do this outside its sandbox")
	source.AddReason(&p.ask, call.Checked.Why)
	if err := p.ask.Tidy(); err != nil {
		return err.Error()
	}
	b.mu.Lock()
	b.prompts[jsonrpc.Key(id)] = p
	b.mu.Unlock()
	b.terminal.Send(jsonrpc.Object{"id": id, "method": methodCommand, "params": jsonrpc.Object{
		"kind": "command", "threadId": p.thread, "turnId": call.Use.Turn, "itemId": id, "startedAtMs": time.Now().UnixMilli(), "reason": p.ask.Why,
		"command": "/bin/bash -lc " + shellword.Quote(p.ask.Text), "cwd": p.ask.Dir, "availableDecisions": []string{"accept", "decline"},
	}})
	go p.Mirror(b.life, b.adapter, p.ask, func(answer *wire.Handover) bool {
		// The verdict ends the hook, so whether the hook still waits has to be read first.
		waiting := ctx.Err() == nil
		if answer.Choice == wire.ChoiceOnce {
			verdict <- ""
		} else {
			verdict <- source.Denial(answer)
		}
		return waiting
	})
	select {
	case refusal = <-verdict:
	case <-ctx.Done():
		refusal = denied
		p.End(wire.Withdrawn, "Codex stopped waiting")
	}
	// The prompt stays listed until its turn ends, so that a late answer from the terminal never reaches the server.
	b.terminal.Send(jsonrpc.Object{"method": "serverRequest/resolved", "params": jsonrpc.Object{"threadId": p.thread, "requestId": id}})
	if refusal == "" && p.ask.Subject.IsCommand() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.thread(p.thread).approved[call.Use.ID] = shellCommand{dir: p.ask.Dir, text: p.ask.Text}
	}
	return refusal
}
