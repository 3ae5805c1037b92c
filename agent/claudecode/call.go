package claudecode

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"assent/source"
	"assent/wire"
)

// These tools have cards of their own kind.
const (
	toolShell    = "Bash"
	toolQuestion = "AskUserQuestion"
	toolPlan     = "ExitPlanMode"
)

var editTools = []string{"Edit", "MultiEdit", "Write", "NotebookEdit"}

// forSession is the destination of an update that lasts for the session, and is saved in no file.
const forSession = "session"

// update is a change to Claude Code's permissions. Claude Code suggests some with each prompt.
type update struct {
	Type        string `json:"type"`
	Behavior    string `json:"behavior,omitempty"`
	Mode        string `json:"mode,omitempty"`
	Destination string `json:"destination"`
	Rules       []struct {
		Tool    string `json:"toolName"`
		Content string `json:"ruleContent,omitempty"`
	} `json:"rules,omitempty"`
}

type question struct {
	Question    string
	MultiSelect bool
	Options     []source.Option
}

type decision struct {
	Behavior    string                     `json:"behavior"`
	Message     string                     `json:"message,omitempty"`
	Interrupt   bool                       `json:"interrupt,omitempty"`
	Input       map[string]json.RawMessage `json:"updatedInput,omitzero"`
	Permissions []update                   `json:"updatedPermissions,omitempty"`
}

// field returns a parameter of the tool, or the zero value if it has none of this type.
func field[T any](c *call, name string) (value T) {
	_ = json.Unmarshal(c.Input[name], &value)
	return value
}

// ask returns the request that devices are shown.
func (c *call) ask() wire.Ask {
	ask := wire.Ask{Asker: c.asker(), Dir: c.Dir, Run: c.Session}
	if c.Tool == toolQuestion {
		ask.Kind, ask.Questions = wire.KindQuestion, c.questions()
		return ask
	}
	ask.Kind, ask.TakesNote, ask.Choices = wire.KindApproval, true, []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny}
	c.describe(&ask)
	lasting := c.lastingUpdates()
	ask.Covers = covers(lasting)
	if len(lasting) > 0 {
		ask.Choices = append(ask.Choices, wire.ChoiceSession)
		if !slices.ContainsFunc(lasting, func(u update) bool { return u.Destination == forSession }) {
			ask.Choices = append(ask.Choices, wire.ChoiceAlways)
		}
	}
	return ask
}

func (c *call) questions() (questions []wire.Question) {
	for _, q := range field[[]question](c, "questions") {
		questions = append(questions, source.WithOptions(wire.Question{Text: q.Question, Multi: q.MultiSelect}, q.Options))
	}
	return questions
}

// lastingUpdates returns the suggestions that This session and Always apply: Claude Code's allow rules, or else, for an edit,
// the mode that accepts edits. A file outside the project comes with a second suggestion, and that mode alone would not cover the file.
func (c *call) lastingUpdates() []update {
	only := func(keep func(update) bool) []update {
		return slices.DeleteFunc(slices.Clone(c.Suggestions), func(u update) bool { return !keep(u) })
	}
	rules := only(func(u update) bool { return u.Type == "addRules" && u.Behavior == "allow" })
	if len(rules) > 0 || !slices.Contains(editTools, c.Tool) || len(c.Suggestions) != 1 {
		return rules
	}
	return only(func(u update) bool {
		return u.Type == "setMode" && u.Mode == "acceptEdits" && u.Destination == forSession
	})
}

func covers(updates []update) (names []string) {
	for _, u := range updates {
		if u.Mode != "" {
			names = append(names, "file edits and file commands such as rm and cp in this project (accept edits mode)")
		}
		for _, rule := range u.Rules {
			if rule.Content == "" {
				names = append(names, "every use of "+rule.Tool)
			} else {
				names = append(names, rule.Tool+"("+rule.Content+")")
			}
		}
	}
	return names
}

// output returns what the hook prints to answer a prompt.
func (d decision) output() []byte {
	return wire.Marshal(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": eventPrompt, "decision": d}})
}

func (c *call) decide(answer *wire.Handover) decision {
	allow := decision{Behavior: "allow"}
	switch answer.Choice {
	case wire.ChoiceOnce:
	case wire.ChoiceAlways:
		allow.Permissions = c.lastingUpdates()
	case wire.ChoiceSession:
		allow.Permissions = c.lastingUpdates()
		for i := range allow.Permissions {
			allow.Permissions[i].Destination = forSession
		}
	case wire.ChoiceAnswer:
		allow.Input = c.answered(answer.Replies)
	default:
		return decision{Behavior: "deny", Message: source.Denial(answer)}
	}
	if c.Tool == toolPlan {
		allow.Input = c.Input // Claude Code takes the approval of a plan only if it comes with the input.
	}
	return allow
}

func (c *call) answered(replies [][]string) map[string]json.RawMessage {
	answers := map[string]string{}
	for i, q := range field[[]question](c, "questions") {
		if i < len(replies) && len(replies[i]) > 0 {
			answers[q.Question] = strings.Join(replies[i], ", ")
		}
	}
	input := maps.Clone(c.Input)
	input["answers"] = wire.Marshal(answers)
	return input
}
