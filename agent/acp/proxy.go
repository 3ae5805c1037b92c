package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// Source is the name under which every ACP agent asks. The agent's own name is its profile, as in the bot "acp/gemini-cli".
const Source wire.Source = "acp"

// Adapter returns the adapter that keeps the faults of all ACP agents.
func Adapter(state home.Dir) source.Adapter {
	return source.Adapter{State: state, Asker: wire.Asker{Source: Source, Bot: "an agent behind `assent acp`"}}
}

type object = map[string]any

// message is a request, a notification or a response.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct{ Message string }
}

// key is the same for a request and its response, however each side spells the id.
func (m *message) key() string {
	var id any
	_ = json.Unmarshal(m.ID, &id)
	return string(wire.Marshal(id))
}

// proxy follows one connection. Its lock is never held while writing to the editor or the agent, since either may not be reading.
type proxy struct {
	ctx           context.Context //nolint:containedctx // It is the proxy's lifetime, which the two streams and the cards share.
	stop          context.CancelFunc
	agent, editor *stream
	runs          *source.Runs
	cards         sync.WaitGroup
	// marker is the file of source.ProxyVariable.
	marker string

	mu      sync.Mutex
	adapter source.Adapter
	// begun is set by the first turn, and passive if the agent had by then said that it asks through Assent itself.
	begun, passive bool
	sessions       map[string]*session
	// awaited has what to do with the response to each request that the agent has been sent. The function reports whether it passes.
	awaited map[string]func(response *message) bool
	// permissions are the agent's requests to which the editor has not responded.
	permissions map[string]*permission
}

func newProxy(ctx context.Context, state home.Dir, program string, agent, editor *stream) *proxy {
	p := &proxy{
		agent: agent, editor: editor, adapter: source.Adapter{State: state, Asker: wire.Asker{Source: Source, Profile: program, Bot: program}},
		sessions: map[string]*session{}, awaited: map[string]func(*message) bool{}, permissions: map[string]*permission{},
	}
	p.ctx, p.stop = context.WithCancel(ctx) //nolint:gosec // close calls it.
	p.runs = source.FollowRuns(ctx, state, Source, p.obey)
	return p
}

// close gives the cards a moment to say how they ended.
func (p *proxy) close() {
	p.mu.Lock()
	p.passive = true
	for _, open := range p.permissions {
		open.End(wire.Withdrawn, "")
	}
	p.mu.Unlock()
	time.AfterFunc(time.Second, p.stop)
	p.cards.Wait()
	p.runs.Close()
	_ = os.Remove(p.marker)
}

func (p *proxy) fromEditor(line []byte) {
	var m message
	if json.Unmarshal(line, &m) != nil || p.readEditor(&m) {
		p.agent.write(line)
	}
}

// readEditor reports whether the message passes.
func (p *proxy) readEditor(m *message) bool {
	var params struct {
		SessionID, Cwd string
		Prompt         []content
	}
	_ = json.Unmarshal(m.Params, &params) // It is for the agent to refuse what is malformed.
	p.mu.Lock()
	defer p.mu.Unlock()
	if m.Method == "session/prompt" && !p.begun {
		// No tool has run yet, so the model cannot have made the file.
		p.begun, p.passive = true, os.Remove(p.marker) == nil
	}
	switch {
	case m.Method == "":
		return p.editorAnswers(m)
	case p.passive:
	case m.Method == "initialize":
		p.awaited[m.key()] = p.learnName
	case m.Method == "session/prompt":
		p.beginTurn(p.session(params.SessionID), m.key(), textOf(params.Prompt), true)
	case m.Method == "session/cancel":
		p.session(params.SessionID).stopping = true
	case m.Method == "session/close" && p.sessions[params.SessionID] != nil:
		delete(p.sessions, params.SessionID)
		p.runs.Report(wire.RunReport{ID: params.SessionID, Asker: p.adapter.Asker, State: wire.RunGone})
	case params.Cwd != "" && m.ID != nil:
		// The request makes, loads, resumes or forks a session.
		p.awaited[m.key()] = func(response *message) bool {
			_ = json.Unmarshal(response.Result, &params)
			p.session(params.SessionID).dir = params.Cwd
			return true
		}
	}
	return true
}

func (p *proxy) learnName(response *message) bool {
	var result struct{ AgentInfo struct{ Name, Title string } }
	_ = json.Unmarshal(response.Result, &result) // The program's name serves for an agent that gives none.
	p.adapter.Profile = cmp.Or(result.AgentInfo.Name, p.adapter.Profile)
	p.adapter.Bot = cmp.Or(result.AgentInfo.Title, p.adapter.Profile)
	return true
}

func (p *proxy) fromAgent(line []byte) {
	p.mu.Lock()
	adapter, passive := p.adapter, p.passive
	p.mu.Unlock()
	var m message
	switch {
	case passive || len(bytes.TrimSpace(line)) == 0:
	case json.Unmarshal(line, &m) != nil:
		adapter.Fault("%s wrote a line that is no JSON-RPC message, and it went to the editor unread", adapter.Bot)
	case m.Method == "session/request_permission":
		p.askPermission(adapter, &m, line)
		return
	case !p.readAgent(&m):
		return
	}
	p.editor.write(line)
}

// readAgent reports whether the message passes.
func (p *proxy) readAgent(m *message) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch m.Method {
	case "session/update":
		p.follow(m.Params)
	case cancelRequest:
		var params struct{ RequestID json.RawMessage }
		_ = json.Unmarshal(m.Params, &params)
		if open := p.permissions[(&message{ID: params.RequestID}).key()]; open != nil {
			open.End(wire.Withdrawn, "")
		}
	case "":
		if handle := p.awaited[m.key()]; handle != nil {
			delete(p.awaited, m.key())
			return handle(m)
		}
	}
	return true
}
