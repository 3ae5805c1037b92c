package codex

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"time"

	"assent/agent/hookfile"
	"assent/source"
	"assent/wire"
)

type object = map[string]any

// message is one of the app server's JSON-RPC messages.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct{ Message string }
}

// peer is the terminal or the app server.
type peer struct {
	mu    sync.Mutex
	write func([]byte) error
}

func (p *peer) open(write func([]byte) error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.write = write
}

func (p *peer) send(line []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.write != nil && p.write(line) == nil
}

// bridge stands between Codex's terminal and its app server. It passes every message on unchanged and in order,
// except the terminal's answer to a prompt that a device has answered, and the responses to its own requests.
type bridge struct {
	life             context.Context
	assent           source.Adapter
	runs             *source.Runs
	terminal, server peer

	// mu is never held during a write to a peer.
	mu      sync.Mutex
	threads map[string]*thread
	// prompts are open, and calls await the server's response. Both go by the JSON of their id.
	prompts map[string]*prompt
	calls   map[string]chan *message
}

func newBridge(ctx context.Context, assent source.Adapter) *bridge {
	b := &bridge{life: ctx, assent: assent, threads: map[string]*thread{}, prompts: map[string]*prompt{}, calls: map[string]chan *message{}}
	b.runs = source.FollowRuns(context.WithoutCancel(ctx), assent.State, Source, b.obey)
	return b
}

func ownID() json.RawMessage { return wire.Marshal("assent-" + wire.NewID().String()) }

func (b *bridge) fromServer(line []byte) {
	var m message
	if json.Unmarshal(line, &m) != nil {
		b.assent.Fault("Codex's app server sent a line that is not a JSON-RPC message.")
	} else if b.read(&m) {
		return
	}
	b.terminal.send(line)
}

// read takes note of a message from the server, and reports whether it was for the bridge alone.
func (b *bridge) read(m *message) (own bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	var err error
	switch waiting := b.calls[string(m.ID)]; {
	case m.Method == "" && waiting != nil:
		delete(b.calls, string(m.ID))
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
		b.assent.Fault("Assent could not read Codex's message %s: %v", m.Method, hookfile.Cause(err))
	}
	return false
}

// mirror puts a request of the server's to the devices.
func (b *bridge) mirror(m *message) error {
	p, err := b.readPrompt(m)
	if p == nil || b.prompts[string(m.ID)] != nil {
		return err
	}
	b.prompts[string(m.ID)] = p
	respond := func(answer *wire.Handover) bool {
		// The note goes first, so that the model's next request has it.
		if answer.Choice == wire.ChoiceDeny && answer.Note != "" {
			if err := b.say(p.thread, source.Denial(answer)); err != nil {
				b.assent.Fault("The note of a denial did not reach Codex: %v", err)
			}
		}
		return b.server.send(wire.Marshal(object{"id": m.ID, "result": p.result(answer)}))
	}
	if p.approved {
		go respond(&wire.Handover{Choice: wire.ChoiceOnce})
	} else {
		go p.Mirror(b.life, b.assent, p.ask, respond)
	}
	return err
}

func (b *bridge) fromTerminal(line []byte) {
	var m message
	if json.Unmarshal(line, &m) == nil && m.Method == "" {
		b.mu.Lock()
		p := b.prompts[string(m.ID)]
		b.mu.Unlock()
		if p != nil && !p.answerInTerminal(m.Result) {
			return
		}
	}
	b.server.send(line)
}

// call makes a request of the server, and waits for its response.
func (b *bridge) call(method string, params object) error {
	id, response := ownID(), make(chan *message, 1)
	b.mu.Lock()
	b.calls[string(id)] = response
	b.mu.Unlock()
	if !b.server.send(wire.Marshal(object{"id": id, "method": method, "params": params})) {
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

// serveHook puts a call that the hook has stopped to the devices, and to the terminal as a prompt of Codex's own kind.
func (b *bridge) serveHook(w http.ResponseWriter, r *http.Request) {
	var call stoppedCall
	if err := hookfile.Read(r.Body, &call); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	id, verdict := ownID(), make(chan string, 1)
	p := &prompt{thread: call.Ask.Run, ask: call.Ask, verdict: verdict}
	p.ask.Asker, p.ask.TakesNote, p.ask.Choices = asker(p.ask.Dir), true, []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny}
	p.ask.Why += " If you approve, Codex may do this outside its sandbox."
	shown := call.Ask
	if err := shown.Tidy(); err != nil {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	}
	b.mu.Lock()
	b.prompts[string(id)] = p
	b.mu.Unlock()
	b.terminal.send(wire.Marshal(object{"id": id, "method": methodCommand, "params": object{
		"kind": "command", "threadId": p.thread, "turnId": call.Turn, "itemId": id, "startedAtMs": time.Now().UnixMilli(), "reason": p.ask.Why,
		"command": wrapped(shown.Text), "cwd": shown.Dir, "availableDecisions": []string{"accept", "decline"},
	}}))
	go p.Mirror(b.life, b.assent, p.ask, func(answer *wire.Handover) bool {
		// The verdict ends the hook's request, so this is read first.
		waiting := r.Context().Err() == nil
		if answer.Choice == wire.ChoiceOnce {
			verdict <- ""
		} else {
			verdict <- source.Denial(answer)
		}
		return waiting
	})
	refusal := denied
	select {
	case refusal = <-verdict:
	case <-r.Context().Done():
		p.End(wire.Withdrawn, "Codex stopped waiting")
	}
	// The prompt stays listed until its turn ends, so that a late answer from the terminal never reaches the server.
	b.terminal.send(wire.Marshal(object{"method": "serverRequest/resolved", "params": object{"threadId": p.thread, "requestId": id}}))
	if refusal != "" {
		http.Error(w, refusal, http.StatusForbidden)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if shown.Subject.IsCommand() {
		b.thread(p.thread).approved[call.Item] = [2]string{shown.Dir, shown.Text}
	}
	w.WriteHeader(http.StatusNoContent)
}
