package wire

import (
	"slices"
	"strings"
)

// Tidy validates and normalises what a source asks. It shortens names and context, but never the text that a person decides
// on.
func (a *Ask) Tidy() error {
	if a.Kind != KindApproval {
		a.Subject, a.Tool, a.Edits = "", nil, nil
	} else if err := a.tidySubject(); err != nil {
		return err
	}
	if len(a.Text) > MaxText {
		return Errorf(CodeTooLarge, "the text has %d bytes, over the limit of %d MiB", len(a.Text), MaxText>>20)
	}
	for _, name := range []*string{&a.Program, &a.Profile, &a.Bot, &a.Room, &a.Chat, &a.Machine, &a.Name, &a.Run, &a.Backend, &a.Action} {
		*name = Shorten(strings.TrimSpace(*name), MaxName)
	}
	for _, text := range []*string{&a.Why, &a.Said, &a.Fate, &a.Problem, &a.OnComputer} {
		*text = Shorten(strings.TrimSpace(*text), MaxContext)
	}
	if len(a.Credentials) > MaxCredentials {
		return Errorf(CodeTooMany, "%d credentials are over the limit of %d", len(a.Credentials), MaxCredentials)
	}
	if len(a.Fields) > MaxQuestions {
		return Errorf(CodeTooMany, "%d fields are over the limit of %d", len(a.Fields), MaxQuestions)
	}
	if a.Kind == KindApproval {
		return a.tidyApproval()
	}
	a.Choices, a.Quorum = []Choice{ChoiceAnswer, ChoiceSkip}, 0
	switch a.Kind {
	case KindSudo:
		return a.tidyValueLimits()
	case KindSecret, KindMCP:
		if a.Name == "" {
			return Errorf(CodeMalformed, "a request of kind %s needs a name", a.Kind)
		}
		return a.tidyValueLimits()
	case KindQuestion:
		return a.tidyQuestions()
	default:
		return Errorf(CodeMalformed, "%q is no kind of request: use approval, sudo, secret, question or mcp", a.Kind)
	}
}

func (a *Ask) tidyApproval() error {
	if strings.TrimSpace(a.Text) == "" {
		return Errorf(CodeMalformed, "an approval needs the text to approve")
	}
	if a.Quorum < 0 || a.Quorum > MaxDevices {
		return Errorf(CodeMalformed, "a quorum is from 1 to %d devices, not %d", MaxDevices, a.Quorum)
	}
	offered := a.Choices
	a.Choices = slices.DeleteFunc([]Choice{ChoiceOnce, ChoiceSession, ChoiceAlways, ChoiceDeny}, func(c Choice) bool {
		plain := c == ChoiceDeny || c == ChoiceOnce && len(offered) == 0
		return !plain && !slices.Contains(offered, c)
	})
	return nil
}

func (a *Ask) tidyQuestions() error {
	if len(a.Questions) == 0 {
		a.Questions = []Question{{Text: a.Text}}
	}
	if len(a.Questions) > MaxQuestions {
		return Errorf(CodeTooMany, "%d questions are over the limit of %d", len(a.Questions), MaxQuestions)
	}
	for i := range a.Questions {
		q := &a.Questions[i]
		if strings.TrimSpace(q.Text) == "" {
			return Errorf(CodeMalformed, "question %d has no text", i+1)
		}
		if len(q.Choices) > MaxChoices {
			return Errorf(CodeTooMany, "%d choices are over the limit of %d", len(q.Choices), MaxChoices)
		}
		var usable []string
		for _, choice := range q.Choices {
			if strings.TrimSpace(choice) != "" && !slices.Contains(usable, choice) {
				usable = append(usable, choice)
			}
		}
		q.Choices, q.ChoicesOnly = usable, q.ChoicesOnly && len(usable) > 0
	}
	a.Text = a.Questions[0].Text
	return nil
}

// CheckReplies reports whether replies can answer the questions of a.
func (a *Ask) CheckReplies(replies [][]string) error {
	if len(replies) != len(a.Questions) {
		return Errorf(CodeMalformed, "this request has %d questions, and the answer has replies to %d", len(a.Questions), len(replies))
	}
	if len(slices.Concat(replies...)) == 0 {
		return Errorf(CodeMalformed, "the answer has no reply: give one, or skip")
	}
	for i, reply := range replies {
		if len(reply) > 1 && !a.Questions[i].Multi {
			return Errorf(CodeChoice, "question %d takes one reply, not %d", i+1, len(reply))
		}
		for _, given := range reply {
			if q := a.Questions[i]; q.ChoicesOnly && !slices.Contains(q.Choices, given) {
				offered := ProseLine(Shorten(strings.Join(q.Choices, ", "), MaxContext))
				return Errorf(CodeChoice, "%q is not a choice here: question %d offers %s", Shorten(given, MaxName), i+1, offered)
			}
		}
		if size := len(strings.Join(reply, "")); size > MaxValue {
			return Errorf(CodeTooLarge, "the reply to question %d has %d bytes, over the limit of %d", i+1, size, MaxValue)
		}
	}
	return nil
}
