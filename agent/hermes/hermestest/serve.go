package hermestest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"

	"assent/agent/hermes/trial"
	"assent/internal/testkit"
)

// Frame is a JSON-RPC message from `hermes serve`: a reply, an event or a request.
type Frame struct {
	ID     any             `json:"id"`
	Method string          `json:"method"`
	Result json.RawMessage `json:"result"`
	Error  json.RawMessage `json:"error"`
	Params struct {
		Type    string         `json:"type"`
		Session string         `json:"session_id"`
		Payload map[string]any `json:"payload"`
	} `json:"params"`
}

// Desktop plays Hermes Desktop: it is the one client of a `hermes serve`.
type Desktop struct {
	*trial.Output
	hermes *Hermes
	socket *websocket.Conn
	lastID atomic.Int64
	frames journal[Frame]
}

// start runs Hermes with args until the test ends.
func (h *Hermes) start(t testing.TB, env []string, args ...string) *trial.Output {
	t.Helper()
	reader, writer, err := os.Pipe()
	testkit.Check(t, err)
	cmd := h.Command(t.Context(), args...)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdout, cmd.Stderr = writer, writer
	testkit.Check(t, cmd.Start())
	testkit.Check(t, writer.Close())
	t.Cleanup(func() {
		_ = cmd.Wait()
		_ = reader.Close()
	})
	return trial.Follow(reader)
}

// Serve starts `hermes serve` and connects to it, until the test ends.
func (h *Hermes) Serve(t testing.TB) *Desktop {
	t.Helper()
	token := rand.Text()
	output := h.start(t, []string{"HERMES_DASHBOARD_SESSION_TOKEN=" + token}, "serve", "--host", "127.0.0.1", "--port", "0")
	testkit.Check(t, output.Await(patient(t), 0, "_READY port="))
	port := regexp.MustCompile(`_READY port=(\d+)`).FindStringSubmatch(output.Since(0))[1]
	socket, response, err := websocket.DefaultDialer.DialContext(patient(t), "ws://127.0.0.1:"+port+"/api/ws?token="+token, nil)
	testkit.Check(t, err)
	_ = response.Body.Close()
	t.Cleanup(func() { _ = socket.Close() })
	d := &Desktop{Output: output, hermes: h, socket: socket}
	go func() {
		for {
			var frame Frame
			if socket.ReadJSON(&frame) != nil {
				return
			}
			d.frames.add(frame)
		}
	}()
	// Older versions refuse this call, and do not need it.
	d.try(t, "client.capabilities", map[string]any{"server_requests": true})
	return d
}

func (d *Desktop) try(t testing.TB, method string, params map[string]any) Frame {
	t.Helper()
	id := d.lastID.Add(1)
	testkit.Check(t, d.socket.WriteJSON(map[string]any{"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
	reply, err := d.frames.await(patient(t), 0, func(f Frame) bool { return f.ID == float64(id) })
	if err != nil {
		t.Fatalf("%s: %v:\n%s", method, err, d.Tail())
	}
	return reply
}

// Do calls a method, and returns its result as JSON.
func (d *Desktop) Do(t testing.TB, method string, params map[string]any) json.RawMessage {
	t.Helper()
	reply := d.try(t, method, params)
	if reply.Error != nil {
		t.Fatalf("%s: %s", method, reply.Error)
	}
	return reply.Result
}

// Session is one chat in Desktop.
type Session struct {
	ID      string `json:"session_id"`
	desktop *Desktop
	turn    int
}

// Session opens a chat with a profile, or with the default one for "".
func (d *Desktop) Session(t testing.TB, profile string) *Session {
	t.Helper()
	params := map[string]any{"source": "desktop", "cwd": d.hermes.Work}
	if profile != "" {
		params["profile"] = profile
	}
	session := &Session{desktop: d}
	testkit.Check(t, json.Unmarshal(d.Do(t, "session.create", params), session))
	return session
}

// Another opens a second chat, with the default profile.
func (s *Session) Another(t testing.TB) *Session {
	t.Helper()
	return s.desktop.Session(t, "")
}

// Call sends a message that makes the model make calls.
func (s *Session) Call(t testing.TB, calls ...trial.Call) *Turn {
	t.Helper()
	d := s.desktop
	step, mark := d.hermes.Model.Plan(calls...), d.frames.mark()
	s.turn = mark
	d.Do(t, "prompt.submit", map[string]any{"session_id": s.ID, "text": step.Prompt})
	return &Turn{Step: step, output: d.Output, finish: func(ctx context.Context) error {
		_, err := s.await(ctx, mark, "message.complete")
		return err
	}}
}

func (s *Session) await(ctx context.Context, mark int, name string) (Frame, error) {
	return s.desktop.frames.await(ctx, mark, func(f Frame) bool {
		return f.Params.Session == s.ID && (f.Method == name || f.Params.Type == name || f.Params.Type == name+".request")
	})
}

// Gets waits until the session has had an event or a request, such as "sudo", in the last turn.
func (s *Session) Gets(t testing.TB, name string) Frame {
	t.Helper()
	frame, err := s.await(patient(t), s.turn, name)
	testkit.Check(t, err)
	return frame
}

// Approve answers the session's oldest approval in Desktop.
func (s *Session) Approve(t testing.TB, choice string) {
	t.Helper()
	s.Gets(t, "approval")
	s.desktop.Do(t, "approval.respond", map[string]any{"session_id": s.ID, "choice": choice})
}

// GivePassword answers the session's sudo prompt in Desktop.
func (s *Session) GivePassword(t testing.TB, password string) {
	t.Helper()
	if frame := s.Gets(t, "sudo"); frame.ID != nil {
		s.desktop.Do(t, "request.answer", map[string]any{"id": frame.ID, "result": map[string]any{"value": password}})
	} else {
		s.desktop.Do(t, "sudo.respond", map[string]any{"request_id": frame.Params.Payload["request_id"], "password": password})
	}
}

// Interrupt stops the session's turn.
func (s *Session) Interrupt(t testing.TB) {
	t.Helper()
	s.desktop.Do(t, "session.interrupt", map[string]any{"session_id": s.ID})
}

// Room opens a group room whose members are profiles. Its id is "room".
func (d *Desktop) Room(t testing.TB, name string, profiles ...string) {
	t.Helper()
	members := make([]map[string]string, len(profiles))
	for i, profile := range profiles {
		members[i] = map[string]string{"member_id": "m-" + profile, "profile": profile, "handle": profile}
	}
	d.Do(t, "groups.create", map[string]any{"room_id": "room", "name": name, "members": members})
}

// Mention posts a message in the room that makes one member make calls.
func (d *Desktop) Mention(t testing.TB, profile string, calls ...trial.Call) *Turn {
	t.Helper()
	step := d.hermes.Model.Plan(calls...)
	payload := map[string]any{"text": "@" + profile + " " + step.Prompt, "thread_id": rand.Text()}
	d.Do(t, "groups.send", map[string]any{"room_id": "room", "event_id": rand.Text(), "payload": payload})
	return &Turn{Step: step, output: d.Output, finish: func(context.Context) error { return nil }}
}

// Member is a bot in the room, as a place to talk to it.
type Member struct {
	Desktop *Desktop
	Profile string
}

// Call mentions the member in a message that makes it make calls.
func (m Member) Call(t testing.TB, calls ...trial.Call) *Turn {
	t.Helper()
	return m.Desktop.Mention(t, m.Profile, calls...)
}
