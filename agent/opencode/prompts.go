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

	"assent/source"
	"assent/wire"
)

// prompt is one of OpenCode's permissions or questions. path is its place in OpenCode's API.
type prompt struct {
	source.Prompt
	session *session
	path    string
}

type question struct {
	Question string
	Multiple bool
	Custom   *bool
	Options  []struct{ Label, Description string }
}

// callOf returns the tool call that an event is about, or nil.
func (b *bridge) callOf(p *properties) *call {
	var tool struct{ CallID string }
	_ = json.Unmarshal(p.Tool, &tool)
	return b.session(p.SessionID).calls[tool.CallID]
}

// mirror shows a prompt on the devices. respond returns the last part of the path and the body that give OpenCode an answer.
func (b *bridge) mirror(ctx context.Context, p *properties, kind string, ask wire.Ask, respond func(*wire.Handover) (string, object)) {
	if p.ID == "" {
		b.adapter.Fault("A %s of OpenCode has no id, and stayed on the computer", kind)
		return
	}
	open := &prompt{session: b.session(p.SessionID), path: "/" + kind + "/" + p.ID}
	b.prompts[p.ID] = open
	b.work.Go(func() {
		open.Mirror(ctx, b.adapter, ask, func(answer *wire.Handover) bool {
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
	switch {
	case c == nil:
		ask.Subject = wire.SubjectTool
		ask.Tool = &wire.Tool{Name: p.Permission, Input: wire.Marshal(object{"patterns": p.Patterns, "details": p.Metadata})}
	case c.approved:
		// A device has just approved this very call.
		b.work.Go(func() { _ = b.post("/permission/"+p.ID+"/reply", object{"reply": "once"}) })
		return
	default:
		c.prompted, ask = true, source.WithReason(c.ask, c.checked)
	}
	covered := p.Permission + ": " + strings.Join(p.Always, ", ")
	if slices.Equal(p.Always, []string{"*"}) {
		covered = "every use of " + p.Permission
	}
	if p.Permission == "external_directory" {
		covered = "access to " + strings.Join(p.Always, ", ")
		ask.Why = strings.TrimSpace("It reaches outside the project. " + ask.Why)
	}
	// What OpenCode calls always lasts until it is restarted. Assent's own check would ask again in spite of it.
	if len(p.Always) > 0 && (c == nil || c.checked.Action != wire.CheckAsk) {
		ask.Choices, ask.Covers = []wire.Choice{wire.ChoiceOnce, wire.ChoiceSession}, []string{covered}
	}
	b.mirror(ctx, p, "permission", ask, func(answer *wire.Handover) (string, object) {
		if answer.Choice == wire.ChoiceDeny {
			// Without a message OpenCode would end the turn.
			return "/reply", object{"reply": "reject", "message": source.Denial(answer)}
		}
		return "/reply", object{"reply": map[wire.Choice]string{wire.ChoiceOnce: "once", wire.ChoiceSession: "always"}[answer.Choice]}
	})
}

func (b *bridge) askQuestion(ctx context.Context, p *properties) {
	ask := b.newAsk(b.session(p.SessionID))
	if plan := b.planOf(p); plan != "" {
		ask.Subject, ask.Name, ask.Text, ask.TakesNote = wire.SubjectText, "Plan", plan, false
		b.mirror(ctx, p, "question", ask, func(answer *wire.Handover) (string, object) {
			if answer.Choice == wire.ChoiceDeny {
				return "/reject", object{}
			}
			return "/reply", object{"answers": [][]string{{"Yes"}}}
		})
		return
	}
	ask.Kind, ask.TakesNote = wire.KindQuestion, false
	for _, q := range p.Questions {
		shown := wire.Question{Text: q.Question, Multi: q.Multiple, ChoicesOnly: q.Custom != nil && !*q.Custom}
		for _, option := range q.Options {
			source.AddChoice(&shown, option.Label, option.Description)
		}
		ask.Questions = append(ask.Questions, shown)
	}
	b.mirror(ctx, p, "question", ask, func(answer *wire.Handover) (string, object) {
		if answer.Choice == wire.ChoiceSkip {
			return "/reject", object{}
		}
		answers := make([][]string, len(answer.Replies))
		for i, reply := range answer.Replies {
			answers[i] = append([]string{}, reply...) // OpenCode refuses null.
		}
		return "/reply", object{"answers": answers}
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

// closePrompt takes OpenCode's word that a prompt has been answered, by a device or at the computer.
func (b *bridge) closePrompt(p *properties) {
	const where = "in OpenCode"
	if open := b.prompts[p.RequestID]; open != nil {
		delete(b.prompts, p.RequestID)
		open.End(wire.Elsewhere, map[string]string{
			"once": source.Approval(wire.ChoiceOnce, where), "always": source.Approval(wire.ChoiceSession, where), "reject": "denied " + where,
		}[p.Reply])
	}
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
