package source

import (
	"fmt"
	"path/filepath"
	"strings"

	"assent/wire"
)

// This file has the words that every adapter puts on a card or gives to a model.

// ReplyHeading goes before an owner's message to a run. Agents take a message that starts with "/", "!" or "$" for a command.
const ReplyHeading = "Message from the user's phone:\n"

// joinSentences ends first with a full stop, and puts rest after it. Either may be empty.
func joinSentences(first, rest string) string {
	if first == "" {
		return rest
	}
	return strings.TrimSpace(strings.TrimSuffix(first, ".") + ". " + rest)
}

// AddReason puts a sentence before the reasons that a request has already. An empty sentence adds nothing.
func AddReason(ask *wire.Ask, sentence string) { ask.Why = joinSentences(sentence, ask.Why) }

// WithReason adds to a request why its check wants a person to decide. It adds nothing for a rule, which a card names by itself.
func WithReason(ask wire.Ask, checked wire.Checked) wire.Ask {
	if checked.Action == wire.CheckAsk && checked.Rule == "" {
		AddReason(&ask, checked.Why)
	}
	return ask
}

// Explain says in whole sentences why a check came out as it did.
func Explain(checked wire.Checked) string { return joinSentences(checked.Why, checked.Reason) }

// Denial is what a model is told when a device has denied its call.
func Denial(answer *wire.Handover) string {
	if answer.Choice == wire.ChoiceSkip {
		return "The user skipped the question."
	}
	return joinSentences("The user denied this", answer.Note)
}

// Refusal is what a model is told when a check has denied its call.
func Refusal(checked wire.Checked) string {
	return Explain(checked) + " Do not try another way to do the same: tell the user what you need."
}

// AnswerDetail describes an answer that was given at the computer, as in "approved always in the editor".
// History shows and filters by its first word.
func AnswerDetail(choice wire.Choice, place string) string {
	switch choice {
	case wire.ChoiceOnce:
		return "approved in " + place
	case wire.ChoiceSession:
		return "approved for this session in " + place
	case wire.ChoiceAlways:
		return "approved always in " + place
	case wire.ChoiceDeny:
		return "denied in " + place
	}
	return "answered in " + place
}

// OnComputer turns ask into a card that only says what the agent waits for. It is for a prompt that no device can answer.
func OnComputer(ask wire.Ask, text string) wire.Ask {
	ask.Kind, ask.WatchOnly = wire.KindQuestion, true
	ask.Questions = []wire.Question{{Text: "Waiting at the computer: " + wire.Shorten(text, wire.MaxContext)}}
	return ask
}

// Option is one of the answers that an agent offers to its question.
type Option struct{ Label, Description string }

// WithOptions returns the question with each option as a choice. The descriptions go under the question's text.
func WithOptions(question wire.Question, options []Option) wire.Question {
	for _, option := range options {
		question.Choices = append(question.Choices, option.Label)
		if option.Description != "" {
			question.Text += "\n" + option.Label + ": " + option.Description
		}
	}
	return question
}

// SetCommand makes a request about a shell command. dir is the folder that the call names, which may be
// relative to ask.Dir or empty, and description is what the model says of the command.
func SetCommand(ask *wire.Ask, command, dir, description string) {
	ask.Text = command
	if filepath.IsAbs(dir) {
		ask.Dir = dir
	} else if ask.Dir != "" {
		ask.Dir = filepath.Join(ask.Dir, dir)
	}
	if description != "" {
		ask.Why = ask.Bot + " describes it as: " + description
	}
}

// Step says in one line what a tool call does, for RunReport.Step. It has none of a file's content.
func Step(call wire.Ask) string {
	switch {
	case call.Kind == wire.KindQuestion:
		return "Asking a question"
	case call.Subject == wire.SubjectText:
		return call.Name
	case call.Subject == wire.SubjectEdit && len(call.Edits) > 1:
		return fmt.Sprintf("%s, and %d more", call.Edits[0].String(), len(call.Edits)-1)
	case call.Subject == wire.SubjectEdit && len(call.Edits) == 1:
		return call.Edits[0].String()
	case call.Subject == wire.SubjectTool && call.Tool != nil:
		return call.Tool.Title()
	}
	return wire.Shorten(call.Text, wire.MaxContext)
}
