package claudecode

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"assent/wire"
)

// Tools that are more than a yes or no to their parameters.
const (
	toolShell    = "Bash"
	toolQuestion = "AskUserQuestion"
	toolPlan     = "ExitPlanMode"
)

// call is a hook's input: one use of a tool that Claude Code is asking about.
type call struct {
	Event       string                     `json:"hook_event_name"`
	Session     string                     `json:"session_id"`
	Transcript  string                     `json:"transcript_path"`
	Agent       string                     `json:"agent_id"`
	Dir         string                     `json:"cwd"`
	Tool        string                     `json:"tool_name"`
	Input       map[string]json.RawMessage `json:"tool_input"`
	Suggestions []update                   `json:"permission_suggestions"`
}

// update is a change of permissions.
type update struct {
	Type        string `json:"type"`
	Behavior    string `json:"behavior"`
	Destination string `json:"destination"`
	Rules       []struct {
		Tool    string `json:"toolName"`
		Content string `json:"ruleContent,omitempty"`
	} `json:"rules"`
}

type question struct {
	Question    string
	MultiSelect bool
	Options     []struct{ Label, Description string }
}

type decision struct {
	Behavior    string                     `json:"behavior"`
	Message     string                     `json:"message,omitempty"`
	Input       map[string]json.RawMessage `json:"updatedInput,omitzero"`
	Permissions []update                   `json:"updatedPermissions,omitempty"`
}

func readCall(input io.Reader) (*call, error) {
	c := call{Input: map[string]json.RawMessage{}}
	if err := json.NewDecoder(io.LimitReader(input, wire.MaxFrame)).Decode(&c); err != nil {
		return nil, fmt.Errorf("the hook's input is not JSON of at most %d MiB: %w", wire.MaxFrame>>20, err)
	}
	if !slices.Contains(events, c.Event) || c.Tool == "" {
		return nil, errors.New("the hook's input is not a " + strings.Join(events, " or a ") + " for a tool")
	}
	return &c, nil
}

// field returns a parameter of the tool, or the zero value if it has none of this type.
func field[T any](c *call, name string) (value T) {
	_ = json.Unmarshal(c.Input[name], &value)
	return value
}

// ask returns the request that devices are shown.
func (c *call) ask() wire.Ask {
	ask := wire.Ask{Asker: wire.Asker{Source: Source, Bot: "Claude Code"}, Dir: c.Dir}
	if c.Dir != "" {
		ask.Chat = filepath.Base(c.Dir)
	}
	if c.Tool == toolQuestion {
		ask.Kind, ask.Questions = wire.KindQuestion, c.questions()
		return ask
	}
	ask.Kind, ask.TakesNote, ask.Choices = wire.KindApproval, true, []wire.Choice{wire.ChoiceOnce, wire.ChoiceDeny}
	if ask.Covers = c.covers(); len(ask.Covers) > 0 {
		ask.Choices = append(ask.Choices, wire.ChoiceSession, wire.ChoiceAlways)
	}
	c.describe(&ask)
	return ask
}

func (c *call) questions() (questions []wire.Question) {
	for _, q := range field[[]question](c, "questions") {
		shown := wire.Question{Text: q.Question, Multi: q.MultiSelect}
		for _, option := range q.Options {
			if shown.Choices = append(shown.Choices, option.Label); option.Description != "" {
				shown.Text += "\n" + option.Label + ": " + option.Description
			}
		}
		questions = append(questions, shown)
	}
	return questions
}

// rules returns the allow rules that Claude Code suggests. Its other suggestions, such as a change
// of mode, reach further than the card could say.
func (c *call) rules() []update {
	return slices.DeleteFunc(slices.Clone(c.Suggestions), func(u update) bool { return u.Type != "addRules" || u.Behavior != "allow" })
}

func (c *call) covers() (names []string) {
	for _, u := range c.rules() {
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

// output returns what the hook prints for a device's answer.
func (c *call) output(answer *wire.Handover) []byte {
	return wire.Marshal(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": eventPrompt, "decision": c.decide(answer)}})
}

func (c *call) decide(answer *wire.Handover) decision {
	allow := decision{Behavior: "allow"}
	switch answer.Choice {
	case wire.ChoiceOnce:
	case wire.ChoiceAlways:
		allow.Permissions = c.rules()
	case wire.ChoiceSession:
		allow.Permissions = c.rules()
		for i := range allow.Permissions {
			allow.Permissions[i].Destination = "session"
		}
	case wire.ChoiceAnswer:
		allow.Input = c.answered(answer.Replies)
	case wire.ChoiceSkip:
		return decision{Behavior: "deny", Message: "The user skipped the question."}
	default:
		return decision{Behavior: "deny", Message: strings.TrimSpace("The user denied this. " + answer.Note)}
	}
	if c.Tool == toolPlan {
		allow.Input = c.Input // Without it Claude Code keeps asking.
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
