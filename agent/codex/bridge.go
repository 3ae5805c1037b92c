package codex

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"assent/agent/hookfile"
	"assent/agent/jsonrpc"
	"assent/source"
	"assent/wire"
)

// bridge stands between Codex's terminal and its app server. It passes every message on unchanged and in order,
// except the terminal's answer to a prompt that a device has answered, and the responses to its own requests.
type bridge struct {
	life             context.Context
	adapter          source.Adapter
	runs             *source.Runs
	terminal, server jsonrpc.Peer

	// mu is never held during a write to the terminal or the server, since either may not be reading.
	mu      sync.Mutex
	threads map[string]*thread
	// prompts has the open prompts, by the key of their id.
	prompts map[string]*prompt
	// calls has the bridge's own requests that await a response, by the key of their id.
	calls map[string]chan *jsonrpc.Message
}

func newBridge(ctx context.Context, adapter source.Adapter) *bridge {
	b := &bridge{life: ctx, adapter: adapter, threads: map[string]*thread{}, prompts: map[string]*prompt{}, calls: map[string]chan *jsonrpc.Message{}}
	b.runs = source.FollowRuns(context.WithoutCancel(ctx), adapter.State, Source, b.obey)
	return b
}

func (b *bridge) fromServer(line []byte) {
	var m jsonrpc.Message
	if json.Unmarshal(line, &m) != nil {
		b.adapter.Fault("Codex's app server sent a line that is not a JSON-RPC message.")
	} else if b.read(&m) {
		return
	}
	b.terminal.Pass(line)
}

// read takes note of a message from the server, and reports whether it was for the bridge alone.
func (b *bridge) read(m *jsonrpc.Message) (own bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	switch waiting := b.calls[jsonrpc.Key(m.ID)]; {
	case m.Method == "" && waiting != nil:
		delete(b.calls, jsonrpc.Key(m.ID))
		waiting <- m
		return true
	case m.Method == "":
		b.learnThread(m.Result)
	case m.ID == nil:
		err = b.follow(m)
	default:
		err = b.mirror(m)
	}
	if err != nil {
		b.adapter.Fault("Assent could not read Codex's message %s: %v", m.Method, hookfile.Cause(err))
	}
	return false
}

// mirror shows one of the server's requests on the devices. The caller holds the lock.
func (b *bridge) mirror(m *jsonrpc.Message) error {
	p, err := b.readPrompt(m)
	// The server repeats its open requests when the terminal resumes a thread.
	if p == nil || b.prompts[jsonrpc.Key(m.ID)] != nil {
		return err
	}
	b.prompts[jsonrpc.Key(m.ID)] = p
	respond := func(answer *wire.Handover) bool {
		// The note goes first, so that the model's next request has it.
		if answer.Choice == wire.ChoiceDeny && answer.Note != "" {
			if err := b.say(p.thread, source.Denial(answer)); err != nil {
				b.adapter.Fault("The note of a denial did not reach Codex: %v", err)
			}
		}
		return b.server.Send(jsonrpc.Object{"id": m.ID, "result": p.result(answer)})
	}
	if p.preapproved {
		go respond(&wire.Handover{Choice: wire.ChoiceOnce})
	} else {
		go p.Mirror(b.life, b.adapter, p.ask, respond)
	}
	return err
}

func (b *bridge) fromTerminal(line []byte) {
	var m jsonrpc.Message
	if json.Unmarshal(line, &m) == nil && m.Method == "" {
		b.mu.Lock()
		p := b.prompts[jsonrpc.Key(m.ID)]
		b.mu.Unlock()
		if p != nil && !p.answerInTerminal(m.Result) {
			return
		}
	}
	b.server.Pass(line)
}

// call makes a request of the server, and waits for its response.
func (b *bridge) call(method string, params jsonrpc.Object) error {
	id, response := jsonrpc.NewID(), make(chan *jsonrpc.Message, 1)
	b.mu.Lock()
	b.calls[jsonrpc.Key(id)] = response
	b.mu.Unlock()
	if !b.server.Send(jsonrpc.Object{"id": id, "method": method, "params": params}) {
		return errors.New("the app server of Codex has ended")
	}
	select {
	case m := <-response:
		if m.Error != nil {
			return errors.New(m.Error.Message)
		}
		return nil
	case <-time.After(wire.OrderWithin / 3):
		return errors.New("the app server of Codex did not respond")
	}
}
