package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"assent/agent/jsonrpc"
	"assent/source"
	"assent/wire"
)

// session is a conversation or a subagent. The bridge's lock guards it.
type session struct {
	id string
	// parent is set for a subagent, to the conversation that it works for.
	parent string
	// agent and model are those of the person's last message. A reply from a device uses the same, so that it cannot leave plan mode.
	agent string
	model json.RawMessage
	// ending is the report to send when the present turn ends. Its State is empty between turns.
	ending wire.RunReport
	calls  map[string]*call
	// holds has a function for each held call, which stops the wait for a device.
	holds []context.CancelFunc
}

func (s *session) run() string { return cmp.Or(s.parent, s.id) }

func (b *bridge) session(id string) *session {
	if b.sessions[id] == nil {
		b.sessions[id] = &session{id: id, calls: map[string]*call{}}
	}
	return b.sessions[id]
}

func (b *bridge) newAsk(s *session) wire.Ask {
	return wire.Ask{Kind: wire.KindApproval, Asker: b.adapter.AskerIn(b.directory), Run: s.run(), Dir: b.directory, TakesNote: true}
}

// report tells the host of a session's run. Of a subagent it reports only the steps.
func (b *bridge) report(s *session, report wire.RunReport) {
	if s.parent == "" || report.Step != "" {
		report.ID, report.Asker, report.Dir = s.run(), b.adapter.AskerIn(b.directory), b.directory
		report.Controls = &wire.RunControls{Stop: wire.StopInterrupt, Reply: true}
		b.runs.Report(report)
	}
}

// follow handles an event of a session. The caller holds the lock.
func (b *bridge) follow(event string, p *properties) {
	s := b.session(cmp.Or(p.SessionID, p.Info.ID))
	switch event {
	case "session.created", "session.updated":
		if p.Info.ParentID != "" {
			s.parent = b.session(p.Info.ParentID).run()
		}
	case "session.deleted":
		if s.agent != "" {
			b.report(s, wire.RunReport{State: wire.RunGone})
		}
		delete(b.sessions, s.id)
	case "chat.message":
		s.agent, s.model, s.ending = p.Agent, p.Model, wire.RunReport{State: wire.RunFinished}
		b.report(s, wire.RunReport{State: wire.RunWorking, Task: strings.TrimPrefix(p.Text, source.ReplyHeading)})
	case "text.complete":
		if s.ending.State == wire.RunFailed {
			// OpenCode has recovered from the error, as it does when it shortens a conversation.
			s.ending = wire.RunReport{State: wire.RunFinished}
		}
		b.report(s, wire.RunReport{Words: p.Text})
	case "session.error":
		if p.Error.Name == "MessageAbortedError" && s.ending.State != "" {
			s.ending.State = wire.RunStopped
		} else if s.ending.State == wire.RunFinished {
			s.ending = wire.RunReport{State: wire.RunFailed, Cause: cmp.Or(p.Error.Data.Message, p.Error.Name)}
		}
	case "session.status":
		if p.Status.Type == "idle" {
			b.endTurn(s)
		}
	}
}

func (b *bridge) endTurn(s *session) {
	b.withdraw(s.id)
	for _, release := range s.holds {
		release()
	}
	if s.ending.State != "" {
		b.report(s, s.ending)
	}
	s.ending, s.holds = wire.RunReport{}, nil
	clear(s.calls)
}

// obey stops a turn or gives a message, through the API that OpenCode's own screens use.
func (b *bridge) obey(order wire.Order) error {
	b.mu.Lock()
	s := b.sessions[order.Run]
	if s == nil {
		b.mu.Unlock()
		return errors.New("OpenCode no longer has this conversation")
	}
	if !order.Stop {
		var chosen struct{ Variant string }
		_ = json.Unmarshal(s.model, &chosen)
		message := jsonrpc.Object{"agent": s.agent, "model": s.model, "parts": []jsonrpc.Object{{"type": "text", "text": source.ReplyHeading + order.Say}}}
		if chosen.Variant != "" {
			message["variant"] = chosen.Variant
		}
		b.mu.Unlock()
		return b.post("/session/"+s.id+"/prompt_async", message)
	}
	if s.ending.State != "" {
		s.ending = wire.RunReport{State: wire.RunStopped}
	}
	withdrawn := b.withdraw(s.id)
	b.mu.Unlock()
	// An abort alone would leave these prompts on OpenCode's screen.
	for _, open := range withdrawn {
		if strings.HasPrefix(open.path, "/question/") {
			_ = b.post(open.path+"/reject", jsonrpc.Object{})
		} else {
			_ = b.post(open.path+"/reply", jsonrpc.Object{"reply": "reject"})
		}
	}
	return b.post("/session/"+s.id+"/abort", jsonrpc.Object{})
}
