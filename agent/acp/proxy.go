package acp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"sync"
	"time"

	"assent/agent/jsonrpc"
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

// protocolVersion is the version of ACP that the proxy reads. Later versions end turns and state diffs in other ways.
const protocolVersion = 1

// proxy follows one connection. Its lock is never held while writing to the editor or the agent, since either may not be reading.
type proxy struct {
	ctx           context.Context //nolint:containedctx // It is the proxy's lifetime, which every card shares.
	stop          context.CancelFunc
	agent, editor jsonrpc.Peer
	runs          *source.Runs
	cards         sync.WaitGroup
	// marker is the path of the file that source.ProxyVariable names.
	marker string

	mu      sync.Mutex
	adapter source.Adapter
	// begun says that the first turn has started.
	begun bool
	// passive says that the proxy only passes messages on, as it does for an agent that asks through Assent by itself.
	passive  bool
	sessions map[string]*session
	// awaited has a handler for the agent's response to each request, by the request's key. A handler reports whether the editor gets the response.
	awaited map[string]func(response *jsonrpc.Message) bool
	// permissions are the agent's requests to which the editor has not responded.
	permissions map[string]*permission
}

func newProxy(ctx context.Context, state home.Dir, program string, toAgent, toEditor io.Writer) *proxy {
	p := &proxy{
		adapter:  source.Adapter{State: state, Asker: wire.Asker{Source: Source, Profile: program, Bot: program}},
		sessions: map[string]*session{}, awaited: map[string]func(*jsonrpc.Message) bool{}, permissions: map[string]*permission{},
	}
	p.agent.Open(toAgent)
	p.editor.Open(toEditor)
	p.ctx, p.stop = context.WithCancel(ctx) //nolint:gosec // close calls it.
	p.runs = source.FollowRuns(ctx, state, Source, p.obey)
	return p
}

// close withdraws the open cards, and waits up to a second for the host to hear of that.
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
	var m jsonrpc.Message
	if json.Unmarshal(line, &m) != nil || p.readEditor(&m) {
		p.agent.Pass(line)
	}
}

// readEditor takes note of a message from the editor, and reports whether the agent should get it.
func (p *proxy) readEditor(m *jsonrpc.Message) bool {
	var params struct {
		SessionID, Cwd string
		Prompt         []content
	}
	_ = json.Unmarshal(m.Params, &params) // It is for the agent to refuse what is malformed.
	p.mu.Lock()
	defer p.mu.Unlock()
	if m.Method == "session/prompt" && !p.begun {
		// No tool has run yet, so the model cannot have made the marker file.
		p.begun, p.passive = true, p.passive || os.Remove(p.marker) == nil
	}
	switch {
	case m.Method == "":
		return p.editorAnswers(m)
	case p.passive:
	case m.Method == "initialize":
		p.awaited[jsonrpc.Key(m.ID)] = p.learnAgent
	case m.Method == "session/prompt":
		p.beginTurn(p.session(params.SessionID), jsonrpc.Key(m.ID), textOf(params.Prompt), true)
	case m.Method == "session/cancel":
		p.session(params.SessionID).stopping = true
		p.withdraw(p.session(params.SessionID), "")
	case m.Method == "session/close" && p.sessions[params.SessionID] != nil:
		delete(p.sessions, params.SessionID)
		p.runs.Report(wire.RunReport{ID: params.SessionID, Asker: p.adapter.Asker, State: wire.RunGone})
	case params.Cwd != "" && m.ID != nil:
		// The request makes, loads, resumes or forks a session.
		p.awaited[jsonrpc.Key(m.ID)] = func(response *jsonrpc.Message) bool {
			_ = json.Unmarshal(response.Result, &params)
			p.session(params.SessionID).dir = params.Cwd
			return true
		}
	}
	return true
}

func (p *proxy) learnAgent(response *jsonrpc.Message) bool {
	var result struct {
		ProtocolVersion int
		AgentInfo       struct{ Name, Title string }
	}
	_ = json.Unmarshal(response.Result, &result) // The program's name serves for an agent that gives none.
	p.adapter.Profile = cmp.Or(result.AgentInfo.Name, p.adapter.Profile)
	p.adapter.Bot = cmp.Or(result.AgentInfo.Title, p.adapter.Profile)
	if result.ProtocolVersion > protocolVersion {
		p.passive = true
		p.adapter.Fault("%s speaks version %d of ACP, which Assent does not read, so its prompts stay in the editor", p.adapter.Bot, result.ProtocolVersion)
	}
	return true
}

func (p *proxy) fromAgent(line []byte) {
	p.mu.Lock()
	adapter, passive := p.adapter, p.passive
	p.mu.Unlock()
	var m jsonrpc.Message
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
	p.editor.Pass(line)
}

// readAgent takes note of a message from the agent, and reports whether the editor should get it.
func (p *proxy) readAgent(m *jsonrpc.Message) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch m.Method {
	case "session/update":
		p.follow(m.Params)
	case cancelRequest:
		var params struct{ RequestID json.RawMessage }
		_ = json.Unmarshal(m.Params, &params)
		if open := p.permissions[jsonrpc.Key(params.RequestID)]; open != nil {
			open.End(wire.Withdrawn, "")
		}
	case "":
		if handle := p.awaited[jsonrpc.Key(m.ID)]; handle != nil {
			delete(p.awaited, jsonrpc.Key(m.ID))
			return handle(m)
		}
	}
	return true
}

// send writes a message of the proxy's own, and reports whether the other side is still there.
func send(to *jsonrpc.Peer, message jsonrpc.Object) bool {
	message["jsonrpc"] = "2.0"
	return to.Send(message)
}

// sendUpdate gives the editor a session/update, as if from the agent.
func (p *proxy) sendUpdate(session string, update jsonrpc.Object) {
	send(&p.editor, jsonrpc.Object{"method": "session/update", "params": jsonrpc.Object{"sessionId": session, "update": update}})
}
