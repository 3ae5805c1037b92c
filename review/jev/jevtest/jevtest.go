// Package jevtest is a stand-in for Jev that follows its documented API.
package jevtest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"assent/review/jev"
)

// Key is the only key that the stand-in accepts.
const Key = "stand-in-key"

// Request is the body of one request.
type Request struct {
	Model     string
	State     jev.State
	Questions map[string]Question
}

// Question is one typed question.
type Question struct {
	Type, Instructions string
	Criteria           any
}

// Server answers as Jev would.
type Server struct {
	// Client asks this server.
	Client *jev.Client

	choice  string
	numbers map[string]float64
	faults  []http.HandlerFunc

	mu       sync.Mutex
	requests []Request
}

// Start returns a server that picks choice for a choice question, and answers the others from
// numbers, where "confidence" is that of the choice. The first requests get the faults instead, in turn.
func Start(tb testing.TB, choice string, numbers map[string]float64, faults ...http.HandlerFunc) *Server {
	tb.Helper()
	client, err := jev.New("typesafe", Key)
	if err != nil {
		tb.Fatal(err)
	}
	s := &Server{Client: client, choice: choice, numbers: numbers, faults: faults}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	tb.Cleanup(server.Close)
	client.Endpoint = server.URL + "/v1/systemone"
	return s
}

// Requests returns the requests that were well formed.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var request Request
	switch {
	case r.Method != http.MethodPost || r.URL.Path != "/v1/systemone":
		http.NotFound(w, r)
		return
	case r.Header.Get("Authorization") != "Bearer "+Key:
		w.WriteHeader(http.StatusUnauthorized)
		return
	case json.NewDecoder(r.Body).Decode(&request) != nil || request.Model == "":
		w.WriteHeader(http.StatusUnprocessableEntity)
		return
	}
	s.mu.Lock()
	turn := len(s.requests)
	s.requests = append(s.requests, request)
	s.mu.Unlock()
	if turn < len(s.faults) {
		s.faults[turn](w, r)
		return
	}
	answers := map[string]any{}
	for name, question := range request.Questions {
		answers[name] = s.answer(name, question)
		if answers[name] == nil {
			w.WriteHeader(http.StatusUnprocessableEntity)
			return
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"model": "jev-1.13.0", "answers": answers})
}

// answer returns nil for a question that the API refuses.
func (s *Server) answer(name string, q Question) any {
	choices, _ := q.Criteria.(map[string]any)
	levels, _ := q.Criteria.([]any)
	switch {
	case q.Instructions == "":
	case q.Type == "noul":
		return map[string]any{"type": q.Type, "noul": s.numbers[name]}
	case q.Type == "score" && len(levels) >= 2 && len(levels) <= 10:
		return map[string]any{"type": q.Type, "score": s.numbers[name], "confidence": 1}
	case q.Type == "choice" && choices[s.choice] != nil:
		return map[string]any{"type": q.Type, "choice": s.choice, "confidence": s.numbers["confidence"]}
	}
	return nil
}
