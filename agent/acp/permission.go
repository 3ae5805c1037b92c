package acp

import (
	"encoding/json"
	"slices"
	"strings"

	"assent/agent/jsonrpc"
	"assent/source"
	"assent/wire"
)

// cancelRequest is the notification that withdraws a request. An editor that does not know it ignores it.
const cancelRequest = "$/cancel_request"

// option is one answer that the agent offers.
type option struct{ OptionID, Name, Kind string }

// permission is one session/request_permission.
type permission struct {
	source.Prompt
	id              json.RawMessage
	session, callID string
	options         []option
	// answered says that the proxy has responded to the agent, so the editor's response must not follow.
	answered bool
}

// askPermission passes a request to the editor and mirrors it, unless the check refuses its call.
func (p *proxy) askPermission(adapter source.Adapter, m *jsonrpc.Message, line []byte) {
	var params struct {
		SessionID string
		ToolCall  json.RawMessage
		Options   []option
	}
	err := json.Unmarshal(m.Params, &params)
	p.mu.Lock()
	s := p.session(params.SessionID)
	call, callErr := s.updateCall(params.ToolCall)
	ask := wire.Ask{Kind: wire.KindApproval, Asker: p.adapter.AskerIn(s.dir), Run: s.id, Dir: s.dir}
	p.mu.Unlock()
	if err != nil || callErr != nil || m.ID == nil || len(params.Options) == 0 {
		adapter.Fault("A session/request_permission of %s was not understood, and stayed in the editor", adapter.Bot)
		p.editor.Pass(line)
		return
	}
	open := &permission{id: m.ID, session: s.id, callID: call.ToolCallID, options: params.Options}
	call.describe(&ask)
	open.offer(&ask)
	checked := adapter.Gate(p.ctx, ask)
	if checked.Action == wire.CheckDeny {
		p.sendUpdate(s.id, jsonrpc.Object{"sessionUpdate": "agent_message_chunk", "content": text("\n\nAssent refused a call. " + source.Explain(checked) + "\n\n")})
		p.cards.Go(func() { send(&p.agent, open.response(wire.ChoiceDeny)) })
		return
	}
	ask = source.WithReason(ask, checked)
	p.mu.Lock()
	p.permissions[jsonrpc.Key(m.ID)] = open
	p.mu.Unlock()
	p.editor.Pass(line)
	p.cards.Go(func() {
		open.Mirror(p.ctx, adapter, ask, func(answer *wire.Handover) bool { return p.answer(open, answer.Choice) })
	})
}

// choice returns what an option means, or nothing if no device can pick it.
func (o option) choice() wire.Choice {
	name := strings.ToLower(o.Name)
	switch {
	case o.Kind == "allow_once":
		return wire.ChoiceOnce
	case o.Kind == "reject_once":
		return wire.ChoiceDeny
	case o.Kind != "allow_always":
		return ""
	case strings.Contains(name, "session") && !strings.Contains(name, "sessions"):
		// The protocol has no kind for this, so only the option's name says how long it lasts.
		return wire.ChoiceSession
	}
	return wire.ChoiceAlways
}

// optionsFor returns the options that mean a choice.
func (r *permission) optionsFor(choice wire.Choice) []option {
	return slices.DeleteFunc(slices.Clone(r.options), func(o option) bool { return o.choice() != choice })
}

// offer sets the choices of a card. A choice that could mean either of two options is not offered.
func (r *permission) offer(ask *wire.Ask) {
	ask.Choices, ask.WatchOnly = []wire.Choice{wire.ChoiceOnce}, len(r.optionsFor(wire.ChoiceOnce)) != 1
	for _, choice := range []wire.Choice{wire.ChoiceSession, wire.ChoiceAlways} {
		if options := r.optionsFor(choice); len(options) == 1 {
			ask.Choices = append(ask.Choices, choice)
			ask.Covers = append(ask.Covers, "what "+ask.Bot+" means by “"+options[0].Name+"”")
		}
	}
}

// response picks the option for a choice. If there is no such option, it cancels the request, which approves nothing.
func (r *permission) response(choice wire.Choice) jsonrpc.Object {
	outcome := jsonrpc.Object{"outcome": "cancelled"}
	if options := r.optionsFor(choice); choice != "" && len(options) > 0 {
		outcome = jsonrpc.Object{"outcome": "selected", "optionId": options[0].OptionID}
	}
	return jsonrpc.Object{"id": r.id, "result": jsonrpc.Object{"outcome": outcome}}
}

// answer responds in the editor's place, and closes the editor's prompt. With no choice it cancels the request.
func (p *proxy) answer(open *permission, choice wire.Choice) bool {
	p.mu.Lock()
	open.answered = true
	p.mu.Unlock()
	status := "failed"
	if choice != "" && choice != wire.ChoiceDeny {
		status = "in_progress"
	}
	// The editor is told first. Otherwise this status could overwrite the one that the agent sends next.
	send(&p.editor, jsonrpc.Object{"method": cancelRequest, "params": jsonrpc.Object{"requestId": open.id}})
	p.sendUpdate(open.session, jsonrpc.Object{"sessionUpdate": "tool_call_update", "toolCallId": open.callID, "status": status})
	return send(&p.agent, open.response(choice))
}

// editorAnswers takes a response from the editor, and reports whether the agent should get it. The caller holds the lock.
func (p *proxy) editorAnswers(m *jsonrpc.Message) bool {
	open := p.permissions[jsonrpc.Key(m.ID)]
	if open == nil {
		return true
	}
	delete(p.permissions, jsonrpc.Key(m.ID))
	var result struct{ Outcome struct{ OptionID string } }
	_ = json.Unmarshal(m.Result, &result) // A response that picks no option withdraws the card.
	outcome, detail := wire.Withdrawn, ""
	if at := slices.IndexFunc(open.options, func(o option) bool { return o.OptionID == result.Outcome.OptionID }); at >= 0 {
		choice := open.options[at].choice()
		if open.options[at].Kind == "reject_always" {
			choice = wire.ChoiceDeny
		}
		outcome, detail = wire.Elsewhere, source.AnswerDetail(choice, "the editor")
	}
	open.End(outcome, detail)
	return !open.answered && !open.Taken()
}
