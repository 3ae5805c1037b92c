package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"strings"

	"assent/agent/jsonrpc"
	"assent/source"
	"assent/wire"
)

// thread is one of Codex's conversations.
type thread struct {
	ID, Cwd, ParentThreadID string
	Ephemeral               bool

	// turn is the id of the turn under way, or empty.
	turn string
	// items are the turn's items that have begun and not ended, by their ids.
	items map[string]*item
	// approved has the commands that a person approved when the hook stopped them, by the ids of their items.
	approved map[string]shellCommand
}

type shellCommand struct{ dir, text string }

// item is one step of a turn.
type item struct {
	Type, ID, Text, Command, ProcessID string
	Server, Tool                       string
	Arguments                          json.RawMessage
	Changes                            []change
	Content                            json.RawMessage
}

// thread returns the thread with this id, and makes it if it is new. The caller holds the lock.
func (b *bridge) thread(id string) *thread {
	if b.threads[id] == nil {
		b.threads[id] = &thread{items: map[string]*item{}, approved: map[string]shellCommand{}}
	}
	return b.threads[id]
}

// learnThread reads the thread out of any message that has one.
func (b *bridge) learnThread(members json.RawMessage) {
	var has struct{ Thread thread }
	if json.Unmarshal(members, &has) == nil && has.Thread.ID != "" {
		t := b.thread(has.Thread.ID)
		t.ID, t.Cwd, t.ParentThreadID, t.Ephemeral = has.Thread.ID, has.Thread.Cwd, has.Thread.ParentThreadID, has.Thread.Ephemeral
	}
}

// isRun leaves out subagents, and the threads in which Codex makes up a title.
func (t *thread) isRun() bool { return t.ID != "" && t.ParentThreadID == "" && !t.Ephemeral }

var turnEnds = map[string]wire.RunState{"completed": wire.RunFinished, "interrupted": wire.RunStopped, "failed": wire.RunFailed}

// follow takes note of a notification. The caller holds the lock.
func (b *bridge) follow(m *jsonrpc.Message) error {
	switch m.Method {
	case "thread/started":
		b.learnThread(m.Params)
		return nil
	case "turn/started", "turn/completed", "item/started", "item/completed", "item/fileChange/patchUpdated", "serverRequest/resolved", "thread/closed":
	default:
		return nil
	}
	var params struct {
		ThreadID, ItemID string
		RequestID        json.RawMessage
		Item             item
		Changes          []change
		Turn             struct {
			ID, Status string
			Error      struct{ Message string }
		}
	}
	if err := json.Unmarshal(m.Params, &params); err != nil {
		return err
	}
	t := b.thread(params.ThreadID)
	var report wire.RunReport
	switch m.Method {
	case "turn/started":
		t.turn = params.Turn.ID
		report = wire.RunReport{State: wire.RunWorking, Asker: b.adapter.AskerIn(t.Cwd), Controls: &wire.RunControls{Stop: wire.StopInterrupt, Reply: true}}
	case "turn/completed":
		b.endTurn(params.ThreadID)
		report = wire.RunReport{State: cmp.Or(turnEnds[params.Turn.Status], wire.RunFinished), Cause: params.Turn.Error.Message}
	case "thread/closed":
		b.endTurn(params.ThreadID)
		delete(b.threads, params.ThreadID)
		report.State = wire.RunGone
	case "item/started":
		t.items[params.Item.ID], report.Step = &params.Item, params.Item.step()
	case "item/fileChange/patchUpdated":
		t.items[params.ItemID] = &item{ID: params.ItemID, Changes: params.Changes}
	case "item/completed":
		delete(t.items, params.Item.ID)
		report.Task, report.Words = params.Item.words()
	default:
		if p := b.prompts[jsonrpc.Key(params.RequestID)]; p != nil {
			p.End(wire.Withdrawn, "Codex stopped waiting")
			delete(b.prompts, jsonrpc.Key(params.RequestID))
		}
	}
	if t.isRun() && string(report.State)+report.Step+report.Task+report.Words != "" {
		report.ID, report.Dir = t.ID, t.Cwd
		b.runs.Report(report)
	}
	return nil
}

func (b *bridge) endTurn(id string) {
	t := b.thread(id)
	t.turn = ""
	clear(t.items)
	clear(t.approved)
	maps.DeleteFunc(b.prompts, func(_ string, p *prompt) bool {
		if p.thread == id {
			p.End(wire.Withdrawn, "the turn has ended")
		}
		return p.thread == id
	})
}

func (i *item) step() string {
	switch {
	case i.Type == "commandExecution":
		return source.Step(wire.Ask{Text: unwrapped(i.Command)})
	case len(i.Changes) > 0:
		return source.Step(wire.Ask{Subject: wire.SubjectEdit, Edits: edits(i.Changes)})
	case i.Tool != "":
		return (&wire.Tool{Server: i.Server, Name: i.Tool}).Title()
	}
	return ""
}

// words returns what the person said in an item, or the model. A plan counts as the model's words.
func (i *item) words() (person, model string) {
	var parts []struct{ Text string }
	if i.Type == "userMessage" && json.Unmarshal(i.Content, &parts) == nil {
		for _, part := range parts {
			person += part.Text
		}
	} else if i.Type == "agentMessage" || i.Type == "plan" {
		model = i.Text
	}
	// The note of a denial reaches the model as a message, but is no new task.
	if strings.HasPrefix(person, denied) {
		return "", ""
	}
	return strings.TrimPrefix(person, source.ReplyHeading), model
}

func (b *bridge) obey(order wire.Order) error {
	if !order.Stop {
		return b.say(order.Run, source.ReplyHeading+order.Say)
	}
	b.mu.Lock()
	t := b.thread(order.Run)
	turn, running := t.turn, maps.Clone(t.items)
	b.mu.Unlock()
	if turn == "" {
		return errors.New("the turn has ended already")
	}
	err := b.call("turn/interrupt", jsonrpc.Object{"threadId": order.Run, "turnId": turn})
	// An interrupted turn leaves its commands running in the background.
	for _, step := range running {
		if step.ProcessID != "" {
			_ = b.call("thread/backgroundTerminals/terminate", jsonrpc.Object{"threadId": order.Run, "processId": step.ProcessID}) // It may have ended.
		}
	}
	return err
}

// say gives the model a message, in the turn under way or in a new one. The server never takes a message for a slash or shell command.
func (b *bridge) say(id, text string) error {
	b.mu.Lock()
	turn := b.thread(id).turn
	b.mu.Unlock()
	params := jsonrpc.Object{"threadId": id, "input": []jsonrpc.Object{{"type": "text", "text": text, "text_elements": []jsonrpc.Object{}}}}
	if turn == "" {
		return b.call("turn/start", params)
	}
	params["expectedTurnId"] = turn
	return b.call("turn/steer", params)
}
