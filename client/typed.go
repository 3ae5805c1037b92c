package client

import (
	"slices"
	"strings"
	"unicode/utf8"

	"assent/wire"
)

// Typed reads a decision from the words that a person typed. A password or secret comes from
// input, and never from the words, which other programs can see.
func Typed(card Card, words []string, input func() ([]byte, error)) (Decision, error) {
	asked := &card.Asked
	switch asked.Kind {
	case wire.KindApproval, wire.KindDevice:
		if len(words) != 1 {
			return Decision{}, wire.Errorf(wire.CodeChoice, "give one choice: this request offers %s", wire.ListChoices(card.Choices))
		}
		return Decision{Choice: wire.Choice(strings.ToLower(strings.TrimSpace(words[0])))}, nil
	case wire.KindQuestion:
		return typedReplies(asked, words)
	case wire.KindSudo, wire.KindSecret, wire.KindMCP:
		return typedValues(asked, words, input)
	default:
		return Decision{}, wire.Errorf(wire.CodeVersion, "this Assent cannot answer a request of kind %q: upgrade it", asked.Kind)
	}
}

// typedReplies reads the replies to a request's questions. With several questions, each word answers one, and commas separate
// several choices within a word.
func typedReplies(asked *wire.Request, words []string) (Decision, error) {
	decision := Decision{Choice: wire.ChoiceAnswer}
	first, phrase := asked.Questions[0], strings.Join(words, " ")
	if !utf8.ValidString(phrase) {
		return decision, wire.Errorf(wire.CodeMalformed, "the reply is not text in UTF-8")
	}
	allLabels := len(words) > 1 && len(matchedChoices(first, words)) == len(words)
	oneLabel := len(matchedChoices(first, []string{phrase})) == 1
	switch {
	case len(asked.Questions) > 1:
		for i, word := range words {
			decision.Replies = append(decision.Replies, labels(asked.Questions[min(i, len(asked.Questions)-1)], word))
		}
	case allLabels || first.Multi && !oneLabel:
		var reply []string
		for _, word := range words {
			for _, label := range labels(first, word) {
				if !slices.Contains(reply, label) {
					reply = append(reply, label)
				}
			}
		}
		decision.Replies = [][]string{reply}
	default:
		decision.Replies = [][]string{labels(first, phrase)}
	}
	return decision, asked.CheckReplies(decision.Replies)
}

// labels returns the choices that word names, or else word as a typed reply.
func labels(q wire.Question, word string) []string {
	if one := matchedChoices(q, []string{word}); len(one) == 1 {
		return one
	}
	if parts := strings.Split(word, ","); q.Multi && len(matchedChoices(q, parts)) == len(parts) {
		return matchedChoices(q, parts)
	}
	if strings.TrimSpace(word) == "" {
		return []string{}
	}
	return []string{word}
}

// matchedChoices returns the choice that each word names. An exact match wins over one that differs in letter case.
func matchedChoices(q wire.Question, words []string) (found []string) {
	for _, word := range words {
		at := slices.Index(q.Choices, word)
		if at < 0 {
			at = slices.IndexFunc(q.Choices, func(c string) bool { return strings.EqualFold(strings.TrimSpace(c), strings.TrimSpace(word)) })
		}
		if at >= 0 {
			found = append(found, q.Choices[at])
		}
	}
	return found
}

// typedValues reads the values from input. A single value is the whole input, and several values are lines of NAME=VALUE.
func typedValues(asked *wire.Request, words []string, input func() ([]byte, error)) (Decision, error) {
	if len(words) == 1 && slices.Contains([]string{"skip", "deny"}, strings.ToLower(strings.TrimSpace(words[0]))) {
		return Decision{Choice: wire.ChoiceSkip}, nil
	} else if len(words) > 0 && !slices.Equal(words, []string{"-"}) {
		return Decision{}, wire.Errorf(wire.CodeMalformed, "a password or secret is read from standard input, since other programs can see arguments")
	}
	fields := asked.Wanted()
	if len(fields) == 0 {
		return Decision{Choice: wire.ChoiceAnswer}, nil
	}
	data, err := input()
	if err != nil {
		return Decision{}, err
	} else if !utf8.Valid(data) {
		return Decision{}, wire.Errorf(wire.CodeMalformed, "the value is not text in UTF-8")
	}
	values := wire.Values{fields[0].Name: trimNewline(string(data))}
	if len(fields) > 1 {
		values, err = namedValues(fields, string(data))
		if err != nil {
			return Decision{}, err
		}
	}
	values, err = asked.Fill(values)
	return Decision{Choice: wire.ChoiceAnswer, Values: values}, err
}

// namedValues reads lines of NAME=VALUE. It refuses any other line, because that may be the rest of a secret. For the same
// reason, the error does not quote the line.
func namedValues(fields []wire.Field, text string) (wire.Values, error) {
	values := wire.Values{}
	for i, line := range slices.Collect(strings.Lines(text)) {
		name, value, found := strings.Cut(trimNewline(line), "=")
		name = strings.TrimSpace(name)
		if found && slices.ContainsFunc(fields, func(field wire.Field) bool { return field.Name == name }) {
			values[name] = value
		} else if found || name != "" {
			return nil, wire.Errorf(wire.CodeMalformed, "line %d is not NAME=VALUE with the name of a field: each field takes one line", i+1)
		}
	}
	return values, nil
}

func trimNewline(text string) string {
	if rest, found := strings.CutSuffix(text, "\n"); found {
		return strings.TrimSuffix(rest, "\r")
	}
	return text
}
