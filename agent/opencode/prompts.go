package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"assent/agent/jsonrpc"
	"assent/source"
	"assent/wire"
)

// outsideProject is the permission that OpenCode asks for first when a call reaches outside the project.
const outsideProject = "external_directory"

// prompt is one of OpenCode's permissions or questions. path is its place in OpenCode's API.
type prompt struct {
	source.Prompt
	session *session
	path    string
	askedAt wire.Millis
	// command is the shell call that the prompt is about, or nil.
	command *call
}

type question struct {
	Question string
	Multiple bool
	Custom   *bool
	Options  []source.Option
}

// callOf returns the tool call that an event is about, or nil.
func (b *bridge) callOf(p *properties) *call {
	var tool struct{ CallID string }
	_ = json.Unmarshal(p.Tool, &tool)
	return b.session(p.SessionID).calls[tool.CallID]
}

// mirror shows a prompt on the devices. respond returns the last part of the path and the body that give OpenCode an answer.
func (b *bridge) mirror(ctx context.Context, p *properties, kind string, ask wire.Ask, respond func(*wire.Handover) (string, jsonrpc.Object)) {
	if p.ID == "" {
		b.adapter.Fault("A %s of OpenCode has no id, and stayed on the computer", kind)
		return
	}
	open := &prompt{session: b.session(p.SessionID), path: "/" + kind + "/" + p.ID, askedAt: p.At}
	// A prompt about a folder outside the project does not show the command in the terminal, so it does not count.
	if p.Permission == toolShell {
		open.command = b.callOf(p)
	}
	b.prompts[p.ID] = open
	b.work.Go(func() {
		open.Mirror(ctx, b.adapter, ask, func(answer *wire.Handover) bool {
			if open.command != nil && answer.Choice != wire.ChoiceDeny {
				// A device may answer faster than a person at the computer, and its approval counts all the same.
				b.mu.Lock()
				open.command.promptAnswered = true
				b.mu.Unlock()
			}
			action, body := respond(answer)
			err := b.post(open.path+action, body)
			if err != nil && !errors.Is(err, refusedError(http.StatusNotFound)) {
				b.adapter.Fault("A device's answer to a %s was not taken: %v", kind, err)
			}
			return err == nil
		})
	})
}

func (b *bridge) askPermission(ctx context.Context, p *properties) {
	ask, c := b.newAsk(b.session(p.SessionID)), b.callOf(p)
	var details struct{ Command string }
	if p.Permission == toolShell || p.Permission == outsideProject {
		_ = json.Unmarshal(p.Metadata, &details) // A prompt about a file has no command.
	}
	command := strings.TrimPrefix(details.Command, mark)
	switch {
	case command != "" && (c == nil || command != c.ask.Text):
		// Another plugin has changed the command since its check, or a tool runs a command of its own. The prompt has the one that will run.
		if c != nil {
			ask.Dir = c.ask.Dir
		}
		ask.Text, ask.Tool, ask.Uncertain = command, &wire.Tool{Name: toolShell}, true
	case c == nil:
		ask.Subject = wire.SubjectTool
		ask.Tool = &wire.Tool{Name: p.Permission, Input: wire.Marshal(jsonrpc.Object{"patterns": p.Patterns, "details": p.Metadata})}
	case c.approved:
		// A device has just approved this very call.
		b.work.Go(func() { _ = b.post("/permission/"+p.ID+"/reply", jsonrpc.Object{"reply": "once"}) })
		return
	default:
		ask = source.WithReason(c.ask, c.checked)
	}
	covered := p.Permission + ": " + strings.Join(p.Always, ", ")
	if slices.Equal(p.Always, []string{"*"}) {
		covered = "every use of " + p.Permission
	}
	if p.Permission == outsideProject {
		covered = "access to " + strings.Join(p.Always, ", ")
		source.AddReason(&ask, "It reaches outside the project")
	}
	// OpenCode's "always" lasts until it restarts, so it is This session. It is not offered for a call that Assent's check
	// has stopped, since the check would stop the next one all the same.
	if len(p.Always) > 0 && (c == nil || c.checked.Action != wire.CheckAsk) {
		ask.Choices, ask.Covers = []wire.Choice{wire.ChoiceOnce, wire.ChoiceSession}, []string{covered}
	}
	b.mirror(ctx, p, "permission", ask, func(answer *wire.Handover) (string, jsonrpc.Object) {
		if answer.Choice == wire.ChoiceDeny {
			// Without a message OpenCode would end the turn.
			return "/reply", jsonrpc.Object{"reply": "reject", "message": source.Denial(answer)}
		}
		return "/reply", jsonrpc.Object{"reply": map[wire.Choice]string{wire.ChoiceOnce: "once", wire.ChoiceSession: "always"}[answer.Choice]}
	})
}

func (b *bridge) askQuestion(ctx context.Context, p *properties) {
	ask := b.newAsk(b.session(p.SessionID))
	if plan := b.planOf(p); plan != "" {
		ask.Subject, ask.Name, ask.Text, ask.TakesNote = wire.SubjectText, "Plan", plan, false
		b.mirror(ctx, p, "question", ask, func(answer *wire.Handover) (string, jsonrpc.Object) {
			if answer.Choice == wire.ChoiceDeny {
				return "/reject", jsonrpc.Object{}
			}
			return "/reply", jsonrpc.Object{"answers": [][]string{{"Yes"}}}
		})
		return
	}
	ask.Kind, ask.TakesNote = wire.KindQuestion, false
	for _, q := range p.Questions {
		shown := wire.Question{Text: q.Question, Multi: q.Multiple, ChoicesOnly: q.Custom != nil && !*q.Custom}
		ask.Questions = append(ask.Questions, source.WithOptions(shown, q.Options))
	}
	b.mirror(ctx, p, "question", ask, func(answer *wire.Handover) (string, jsonrpc.Object) {
		if answer.Choice == wire.ChoiceSkip {
			return "/reject", jsonrpc.Object{}
		}
		answers := make([][]string, len(answer.Replies))
		for i, reply := range answer.Replies {
			answers[i] = append([]string{}, reply...) // OpenCode refuses null.
		}
		return "/reply", jsonrpc.Object{"answers": answers}
	})
}

var planQuestion = regexp.MustCompile(`^Plan at (.+) is complete\.`)

// planOf returns the plan that the tool plan_exit asks about, which is in the file that its question names.
func (b *bridge) planOf(p *properties) string {
	if c := b.callOf(p); c == nil || c.tool != "plan_exit" || len(p.Questions) != 1 {
		return ""
	}
	named := planQuestion.FindStringSubmatch(p.Questions[0].Question)
	if named == nil {
		return ""
	}
	plan, _ := os.ReadFile(filepath.Join(b.worktree, named[1])) // Without the file, the question is shown.
	return strings.TrimSpace(string(plan))
}

// closePrompt handles OpenCode's event that a prompt has been answered, by a device or at the computer.
func (b *bridge) closePrompt(p *properties) {
	open := b.prompts[p.RequestID]
	if open == nil {
		return
	}
	delete(b.prompts, p.RequestID)
	if c := open.command; c != nil && c.checked.Action == wire.CheckAsk {
		if !answeredByPerson(open, p) {
			open.End(wire.Withdrawn, "OpenCode answered its own prompt, so Assent asks again")
			return
		}
		c.promptAnswered = true
	}
	choice := map[string]wire.Choice{"once": wire.ChoiceOnce, "always": wire.ChoiceSession, "reject": wire.ChoiceDeny}[p.Reply]
	open.End(wire.Elsewhere, source.AnswerDetail(choice, b.adapter.Bot))
}

// withdraw ends the cards of a session and its subagents, or of all sessions, and returns the prompts that were open.
func (b *bridge) withdraw(sessionID string) (withdrawn []*prompt) {
	for id, open := range b.prompts {
		if sessionID == "" || open.session.id == sessionID || open.session.run() == sessionID {
			delete(b.prompts, id)
			if open.End(wire.Withdrawn, "") {
				withdrawn = append(withdrawn, open)
			}
		}
	}
	return withdrawn
}
