package trial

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

// Command is a call of the terminal tool.
func Command(text string) Call { return Call{"terminal", map[string]any{"command": text}} }

// Step is one turn of the script. The model makes its calls when a message holds Prompt, and then says Reply.
type Step struct {
	Prompt, Reply string

	id      string
	calls   []Call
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
		return nil, fmt.Errorf("no result of %s reached the model: %w", s.calls[0].Tool, context.Cause(ctx))
	}
}

// Model is an OpenAI-compatible server on loopback that follows a script.
type Model struct {
	// URL is its base_url.
	URL    string
	server *http.Server

	mu       sync.Mutex
	steps    []*Step
	verdict  string
	reviewed []string
}

// StartModel starts a model with an empty script.
func StartModel(ctx context.Context) (*Model, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &Model{URL: "http://" + listener.Addr().String() + "/v1", verdict: "ESCALATE"}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", m.complete)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"data": []object{{"id": "scripted"}}})
	})
	m.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = m.server.Serve(listener) }()
	return m, nil
}

// Close stops the server.
func (m *Model) Close() { _ = m.server.Close() }

// Plan adds a step that makes calls, all in one reply.
func (m *Model) Plan(calls ...Call) *Step {
	id := strings.ToLower(rand.Text()[:6])
	step := &Step{Prompt: "Please do task " + id, Reply: "Finished-" + id, id: id, calls: calls, done: make(chan struct{})}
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

// Judge sets what the model tells Hermes's smart reviewer: APPROVE, DENY or, at first, ESCALATE.
func (m *Model) Judge(verdict string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.verdict = verdict
}

// Reviewed returns the commands that Hermes's smart reviewer has shown the model.
func (m *Model) Reviewed() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.reviewed)
}

type object = map[string]any

type message struct {
	Role    string `json:"role"`
	Content any    `json:"content"`
	CallID  string `json:"tool_call_id"`
}

func (m message) text() string { return fmt.Sprint(m.Content) }

func (m *Model) complete(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Messages []message         `json:"messages"`
		Tools    []json.RawMessage `json:"tools"`
		Stream   bool              `json:"stream"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) == 0 {
		http.Error(w, "the request has no messages", http.StatusBadRequest)
		return
	}
	reply := m.reply(request.Messages, len(request.Tools) > 0)
	reply["role"] = "assistant"
	choice := object{"index": 0, "finish_reason": "stop"}
	if reply["tool_calls"] != nil {
		choice["finish_reason"] = "tool_calls"
	}
	body := object{"id": "scripted", "model": "scripted", "created": 0, "choices": []object{choice}}
	if !request.Stream {
		choice["message"] = reply
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(body)
		return
	}
	choice["delta"] = reply
	chunk, _ := json.Marshal(body)
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
}

func (m *Model) reply(messages []message, withTools bool) object {
	m.mu.Lock()
	defer m.mu.Unlock()
	last := messages[len(messages)-1].text()
	if !withTools {
		if _, rest, review := strings.Cut(last, "<command>\n"); review {
			command, _, _ := strings.Cut(rest, "\n</command>")
			m.reviewed = append(m.reviewed, command)
			return object{"content": m.verdict}
		}
		return object{"content": "Trial"}
	}
	text := Idle
	for _, step := range m.steps {
		if step.collect(messages) {
			text = step.Reply
		}
		if !step.begun && step.asked(messages) {
			return step.begin()
		}
	}
	return object{"content": text}
}

func (s *Step) callID(i int) string { return fmt.Sprintf("call_%s_%d", s.id, i) }

func (s *Step) asked(messages []message) bool {
	return slices.ContainsFunc(messages, func(m message) bool { return m.Role == "user" && strings.Contains(m.text(), s.Prompt) })
}

func (s *Step) begin() object {
	s.begun = true
	calls := make([]object, len(s.calls))
	for i, call := range s.calls {
		args, _ := json.Marshal(call.Args)
		calls[i] = object{"index": i, "id": s.callID(i), "type": "function", "function": object{"name": call.Tool, "arguments": string(args)}}
	}
	return object{"tool_calls": calls}
}

// collect takes the step's results from messages, and reports whether that ended the step.
func (s *Step) collect(messages []message) bool {
	if s.results != nil {
		return false
	}
	results := make([]string, len(s.calls))
	for i := range results {
		at := slices.IndexFunc(messages, func(m message) bool { return m.CallID == s.callID(i) })
		if at < 0 {
			return false
		}
		results[i] = messages[at].text()
	}
	s.results = results
	close(s.done)
	return true
}
