// Package scripted drives a real agent without spending tokens: a model on loopback that follows a
// script, and a pseudo-terminal to type into. `assent doctor` and the tests use it.
package scripted

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Idle is what the model says to a message that begins no step.
const Idle = "Nothing-to-do"

// Call is a tool call for the model to make.
type Call struct {
	Tool string         `json:"tool"`
	Args map[string]any `json:"args"`
}

// Step is one turn of the script. The model makes its calls when a message holds Prompt, and then says Reply.
type Step struct {
	Prompt, Reply string

	id      string
	calls   []Call
	status  int
	begun   bool
	results []string
	done    chan struct{}
}

// Results waits for what the step's calls returned to the model, in their order.
func (s *Step) Results(ctx context.Context) ([]string, error) {
	select {
	case <-s.done:
		return s.results, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("no result of the step %q reached the model: %w", s.Prompt, context.Cause(ctx))
	}
}

// Message is one part of a conversation, in any protocol: what the person said, or the result of a tool call.
type Message struct {
	FromUser bool
	Text     string
	// CallID names the call whose result this is.
	CallID string
}

// Reply is what the model does next: it says Text, makes Calls, or fails with an HTTP status.
type Reply struct {
	Text   string
	Calls  []MadeCall
	Status int
}

// MadeCall is a call with the id by which its result is known.
type MadeCall struct {
	Call
	ID string
}

// Protocol is one vendor's API.
type Protocol struct {
	// Pattern is the route of its requests, as in http.ServeMux.
	Pattern string
	// Read returns a request's conversation, and whether the request offers tools.
	Read func(body []byte) (messages []Message, withTools bool, err error)
	// Write sends a reply. stream is the request's field of that name.
	Write func(w http.ResponseWriter, r *http.Request, reply Reply, stream bool)
}

// Model is a server on loopback that follows a script.
type Model struct {
	// Origin is its address, and URL the base_url for clients of OpenAI's protocols.
	Origin, URL string
	server      *http.Server

	mu    sync.Mutex
	steps []*Step
	aside func(last string) string
	heard []string
}

// StartModel starts a model with an empty script. It speaks OpenAI's chat completions, and any other protocols given.
func StartModel(ctx context.Context, protocols ...Protocol) (*Model, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	origin := "http://" + listener.Addr().String()
	m := &Model{Origin: origin, URL: origin + "/v1", aside: func(string) string { return "Trial" }}
	mux := http.NewServeMux()
	for _, protocol := range append([]Protocol{chatCompletions}, protocols...) {
		mux.HandleFunc(protocol.Pattern, func(w http.ResponseWriter, r *http.Request) { m.serve(protocol, w, r) })
	}
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		WriteJSON(w, Object{"data": []Object{{"id": "scripted"}}})
	})
	m.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = m.server.Serve(listener) }()
	return m, nil
}

// Close stops the server.
func (m *Model) Close() { _ = m.server.Close() }

// Plan adds a step that makes calls, all in one reply. Without calls, the model only says the step's Reply.
func (m *Model) Plan(calls ...Call) *Step { return m.add(&Step{calls: calls}) }

// PlanFailure adds a step whose request is refused with an HTTP status, until another step is planned.
func (m *Model) PlanFailure(status int) *Step { return m.add(&Step{status: status}) }

func (m *Model) add(step *Step) *Step {
	step.id, step.done = strings.ToLower(rand.Text()[:6]), make(chan struct{})
	step.Prompt, step.Reply = "Please do task "+step.id, "Finished-"+step.id
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = append(m.steps, step)
	return step
}

// Cue makes a step begin on a message that holds text, in place of its Prompt.
func (m *Model) Cue(step *Step, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	step.Prompt = text
}

// OnAside sets what the model says to a request without tools, such as one for a title or a review. answer gets the last message.
func (m *Model) OnAside(answer func(last string) string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.aside = answer
}

// Heard reports whether the person's part of the latest conversation holds text.
func (m *Model) Heard(text string) bool { return strings.Contains(m.Told(), text) }

// Told returns the person's part of the latest conversation, with what the agent has added to it.
func (m *Model) Told() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Join(m.heard, "\n")
}

func (m *Model) hasHeard(text string) bool {
	return slices.ContainsFunc(m.heard, func(said string) bool { return strings.Contains(said, text) })
}

func (m *Model) serve(protocol Protocol, w http.ResponseWriter, r *http.Request) {
	var body json.RawMessage
	var options struct{ Stream bool }
	_ = json.NewDecoder(r.Body).Decode(&body) // Read refuses an empty body.
	_ = json.Unmarshal(body, &options)
	messages, withTools, err := protocol.Read(body)
	if err != nil || len(messages) == 0 {
		http.Error(w, "the request has no messages", http.StatusBadRequest)
		return
	}
	reply := m.reply(messages, withTools)
	if reply.Status != 0 {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(reply.Status)
		WriteJSON(w, Object{"type": "error", "error": Object{"type": "invalid_request_error", "message": reply.Text}})
		return
	}
	protocol.Write(w, r, reply, options.Stream)
}

func (m *Model) reply(messages []Message, withTools bool) Reply {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !withTools {
		return Reply{Text: m.aside(messages[len(messages)-1].Text)}
	}
	m.heard = nil
	for _, message := range messages {
		if message.FromUser {
			m.heard = append(m.heard, message.Text)
		}
	}
	reply := Reply{Text: Idle}
	for i, step := range m.steps {
		switch {
		case !step.begun && !m.hasHeard(step.Prompt):
		case step.status != 0:
			if i == len(m.steps)-1 {
				reply = Reply{Text: step.Reply, Status: step.status}
			}
		case !step.begun && len(step.calls) > 0:
			return step.begin()
		case step.collect(messages):
			reply.Text = step.Reply
		}
	}
	return reply
}

func (s *Step) callID(i int) string { return fmt.Sprintf("call_%s_%d", s.id, i) }

func (s *Step) begin() (reply Reply) {
	s.begun = true
	for i, call := range s.calls {
		reply.Calls = append(reply.Calls, MadeCall{call, s.callID(i)})
	}
	return reply
}

// collect takes the step's results from messages, and reports whether that ended the step.
func (s *Step) collect(messages []Message) bool {
	if s.results != nil {
		return false
	}
	results := make([]string, len(s.calls))
	for i := range results {
		// Some agents put the tool's name before the id.
		at := slices.IndexFunc(messages, func(m Message) bool { return strings.HasSuffix(m.CallID, s.callID(i)) })
		if at < 0 {
			return false
		}
		results[i] = messages[at].Text
	}
	s.results = results
	close(s.done)
	return true
}
