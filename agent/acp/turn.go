package acp

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"

	"assent/agent/jsonrpc"
	"assent/source"
	"assent/wire"
)

// session is one conversation. The proxy's lock guards it.
type session struct {
	id, dir string
	// turn is the key of the session/prompt that is under way, if one is.
	turn     string
	stopping bool
	// words are what the agent has said since its last tool call.
	words []byte
	// calls has the fields of each unfinished tool call, since an update carries only the fields that change.
	calls map[string]map[string]json.RawMessage
}

func (p *proxy) session(id string) *session {
	if p.sessions[id] == nil {
		p.sessions[id] = &session{id: id, calls: map[string]map[string]json.RawMessage{}}
	}
	return p.sessions[id]
}

// updateCall returns a tool call as it stands after an update.
func (s *session) updateCall(update json.RawMessage) (*toolCall, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(update, &fields); err != nil || field(fields, "toolCallId") == "" {
		return nil, cmp.Or(err, errors.New("the tool call has no id"))
	}
	id := field(fields, "toolCallId")
	maps.DeleteFunc(fields, func(name string, value json.RawMessage) bool { return string(value) == "null" || name == "rawOutput" })
	// A tool_call announces a new call, which inherits nothing from an earlier one with the same id.
	if earlier := s.calls[id]; earlier != nil && field(fields, "sessionUpdate") != "tool_call" {
		maps.Copy(earlier, fields)
		fields = earlier
	}
	s.calls[id] = fields
	var call toolCall
	return &call, json.Unmarshal(wire.Marshal(fields), &call)
}

// follow reads a session/update. It ignores updates outside a turn, which only replay a session that is being loaded.
func (p *proxy) follow(raw json.RawMessage) {
	var params struct {
		SessionID string
		Update    json.RawMessage
	}
	var update struct {
		SessionUpdate string
		Content       content
	}
	_ = json.Unmarshal(raw, &params)
	_ = json.Unmarshal(params.Update, &update) // A tool call's content has another form.
	s := p.sessions[params.SessionID]
	if s == nil || s.turn == "" {
		return
	}
	switch update.SessionUpdate {
	case "agent_message_chunk":
		if len(s.words) <= wire.MaxMessage {
			s.words = append(s.words, update.Content.Text...)
		}
	case "tool_call", "tool_call_update":
		call, err := s.updateCall(params.Update)
		if err != nil {
			p.adapter.Fault("A %s of %s was not understood", update.SessionUpdate, p.adapter.Bot)
			return
		}
		if update.SessionUpdate == "tool_call" {
			p.runs.Report(wire.RunReport{ID: s.id, Asker: p.adapter.AskerIn(s.dir), Dir: s.dir, Step: call.Title, Words: string(s.words)})
			s.words = nil
		}
		if call.Status == "completed" || call.Status == "failed" {
			delete(s.calls, call.ToolCallID)
			p.withdraw(s, call.ToolCallID)
		}
	}
}

// withdraw ends the cards of a call, or of the whole session, and returns those that were open.
func (p *proxy) withdraw(s *session, callID string) (withdrawn []*permission) {
	for _, open := range p.permissions {
		if open.session == s.id && (callID == "" || open.callID == callID) && open.End(wire.Withdrawn, "") {
			withdrawn = append(withdrawn, open)
		}
	}
	return withdrawn
}

// beginTurn takes note of a session/prompt. The editor gets the agent's response only if the editor sent the prompt.
func (p *proxy) beginTurn(s *session, key, task string, fromEditor bool) {
	s.turn, s.stopping, s.words = key, false, nil
	p.runs.Report(wire.RunReport{
		ID: s.id, Asker: p.adapter.AskerIn(s.dir), Dir: s.dir, State: wire.RunWorking, Task: task,
		Controls: &wire.RunControls{Stop: wire.StopInterrupt, NoReply: p.noReplyReason()},
	})
	p.awaited[key] = func(response *jsonrpc.Message) bool {
		if s.turn == key {
			p.endTurn(s, response)
		}
		return fromEditor
	}
}

func (p *proxy) noReplyReason() string { return p.adapter.Bot + " takes a message only between turns." }

// failures are the reasons for which a turn ends before its work is done.
var failures = map[string]string{
	"max_tokens": "The model reached its limit of tokens.", "max_turn_requests": "The turn reached its limit of steps.", "refusal": "The model refused to go on.",
}

func (p *proxy) endTurn(s *session, response *jsonrpc.Message) {
	var result struct{ StopReason string }
	_ = json.Unmarshal(response.Result, &result)
	report := wire.RunReport{
		ID: s.id, Asker: p.adapter.AskerIn(s.dir), Dir: s.dir, State: wire.RunFinished, Words: string(s.words), Controls: &wire.RunControls{Stop: wire.StopInterrupt, Reply: true},
	}
	switch {
	case s.stopping || result.StopReason == "cancelled":
		report.State = wire.RunStopped
	case response.Error != nil:
		report.State, report.Cause = wire.RunFailed, response.Error.Message
	case failures[result.StopReason] != "":
		report.State, report.Cause = wire.RunFailed, failures[result.StopReason]
	}
	s.turn, s.words = "", nil
	clear(s.calls)
	p.withdraw(s, "")
	p.runs.Report(report)
}

// obey does what the editor would do to stop a turn or to begin one.
func (p *proxy) obey(order wire.Order) error {
	p.mu.Lock()
	s := p.sessions[order.Run]
	switch {
	case s == nil:
		p.mu.Unlock()
		return errors.New("the editor has closed this conversation")
	case order.Stop:
		s.stopping = true
		withdrawn := p.withdraw(s, "")
		for _, open := range withdrawn {
			open.answered = true
		}
		p.mu.Unlock()
		send(&p.agent, jsonrpc.Object{"method": "session/cancel", "params": jsonrpc.Object{"sessionId": s.id}})
		for _, open := range withdrawn {
			p.answer(open, "")
		}
		return nil
	case s.turn != "":
		defer p.mu.Unlock()
		return errors.New(p.noReplyReason())
	}
	id := jsonrpc.NewID()
	p.beginTurn(s, jsonrpc.Key(id), order.Say, false)
	p.mu.Unlock()
	words := text(source.ReplyHeading + order.Say)
	p.sendUpdate(s.id, jsonrpc.Object{"sessionUpdate": "user_message_chunk", "content": words})
	if !send(&p.agent, jsonrpc.Object{"id": id, "method": "session/prompt", "params": jsonrpc.Object{"sessionId": s.id, "prompt": []jsonrpc.Object{words}}}) {
		return errors.New("the agent has ended")
	}
	return nil
}
