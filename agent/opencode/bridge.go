package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"assent/agent/jsonrpc"
	"assent/internal/caller"
	"assent/source"
	"assent/wire"
)

// respondWithin is how long OpenCode has to respond to a request. The host waits ten seconds for an answer to be confirmed.
const respondWithin = 8 * time.Second

// line is a message from the plugin: one of OpenCode's events or hooks, or the status of a request. A hook with an ID waits for a verdict.
type line struct {
	Type       string
	ID, Status int
	Properties json.RawMessage
}

// verdict lets a tool call go on, unless it has a Refusal. Command replaces the call's command.
type verdict struct {
	ID      int    `json:"id"`
	Refusal string `json:"refusal,omitempty"`
	Command string `json:"command,omitempty"`
}

// properties has the fields of every event and hook that Assent reads.
type properties struct {
	ID, SessionID, RequestID, CallID string
	Directory, Worktree              string
	// Tool is a name in a hook, and an object with a callID in an event.
	Tool, Args, Metadata, Model json.RawMessage
	Agent, Text                 string
	Permission, Reply           string
	Patterns, Always            []string
	Questions                   []question
	Info                        struct{ ID, ParentID string }
	Status                      struct{ Type string }
	Error                       struct {
		Name string
		Data struct{ Message string }
	}
	// At is when the plugin saw an event, by the clock of OpenCode's process.
	At wire.Millis
}

// bridge serves the plugin of one project. Its lock is never held while waiting for OpenCode or the host.
type bridge struct {
	adapter source.Adapter
	runs    *source.Runs
	work    sync.WaitGroup
	plugin  jsonrpc.Peer
	// auto says that OpenCode was started in auto mode.
	auto bool

	mu                  sync.Mutex
	directory, worktree string
	sessions            map[string]*session
	prompts             map[string]*prompt
	requests            map[int]chan int
	lastRequest         int
}

func serve(ctx context.Context, adapter source.Adapter, input io.Reader, output io.Writer) error {
	ctx, stop := context.WithCancel(ctx)
	b := &bridge{adapter: adapter, sessions: map[string]*session{}, prompts: map[string]*prompt{}, requests: map[int]chan int{}}
	b.auto = startsInAutoMode(caller.Args(ctx))
	b.plugin.Open(output)
	b.runs = source.FollowRuns(ctx, adapter.State, Source, b.obey)
	defer b.runs.Close()
	defer stop()
	adapter.TellProxy()
	ended := make(chan error, 1)
	// Reading cannot be interrupted, so after a signal this goroutine ends with the program.
	go func() { ended <- b.read(ctx, input) }()
	select {
	case <-ctx.Done():
		return nil
	case err := <-ended:
		b.mu.Lock()
		b.withdraw("")
		b.mu.Unlock()
		// The host gets up to a second to hear that the cards are withdrawn.
		time.AfterFunc(time.Second, stop)
		b.work.Wait()
		return err
	}
}

func (b *bridge) read(ctx context.Context, input io.Reader) error {
	for lines := json.NewDecoder(input); ; {
		var l line
		if err := lines.Decode(&l); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			b.adapter.Fault("OpenCode's plugin wrote a line that is not its JSON")
			return fmt.Errorf("the input is not from OpenCode's plugin: %w", err)
		}
		var p properties
		if l.Properties != nil && json.Unmarshal(l.Properties, &p) != nil {
			b.adapter.Fault("OpenCode's message %s was not understood, so any prompt of it stayed on the computer", l.Type)
			// A tool call is still checked, as far as it could be read.
			if l.ID == 0 {
				continue
			}
		}
		b.mu.Lock()
		b.handle(ctx, l, &p)
		b.mu.Unlock()
	}
}

// handle acts on one line from the plugin. The caller holds the lock.
func (b *bridge) handle(ctx context.Context, l line, p *properties) {
	reply := func(decide func() verdict) {
		b.work.Go(func() {
			v := decide()
			v.ID = l.ID
			b.plugin.Send(v)
		})
	}
	switch l.Type {
	case "start":
		b.directory, b.worktree = p.Directory, p.Worktree
	case "ready":
		reply(func() verdict { return verdict{} })
	case "response":
		if waiting := b.requests[l.ID]; waiting != nil {
			waiting <- l.Status
			delete(b.requests, l.ID)
		}
	case "tool.execute.before":
		c := b.beginCall(p)
		reply(func() verdict { return b.check(ctx, c) })
	case "shell.env":
		c := b.session(p.SessionID).calls[p.CallID]
		reply(func() verdict { return b.beforeShell(ctx, c) })
	case "permission.asked":
		b.askPermission(ctx, p)
	case "question.asked":
		b.askQuestion(ctx, p)
	case "permission.replied", "question.replied", "question.rejected":
		b.closePrompt(p)
	case "chat.message", "text.complete", "session.created", "session.updated", "session.deleted", "session.status", "session.error":
		b.follow(l.Type, p)
	default:
		b.adapter.Fault("OpenCode's message %s is unknown, so any prompt of it stayed on the computer", l.Type)
		if l.ID != 0 {
			reply(func() verdict { return verdict{} })
		}
	}
}

// post has the plugin make a request of OpenCode's API, inside OpenCode's process.
func (b *bridge) post(path string, body jsonrpc.Object) error {
	responded := make(chan int, 1)
	b.mu.Lock()
	b.lastRequest++
	id := b.lastRequest
	b.requests[id] = responded
	b.mu.Unlock()
	b.plugin.Send(jsonrpc.Object{"id": id, "url": path, "body": body})
	select {
	case status := <-responded:
		if status < http.StatusOK || status >= http.StatusMultipleChoices {
			return refusedError(status)
		}
		return nil
	case <-time.After(respondWithin):
		return errors.New("OpenCode did not respond")
	}
}

// refusedError is the status of a request that OpenCode refused.
type refusedError int

func (e refusedError) Error() string {
	return fmt.Sprintf("OpenCode refused the request with status %d", int(e))
}
