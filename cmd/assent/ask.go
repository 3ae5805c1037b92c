package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"assent/internal/caller"
	"assent/source"
	"assent/wire"
)

const scriptValueUse = "A script, not an agent, will read this value."

func askCommand() *cobra.Command {
	cmd := group("ask", "Ask from any script")
	cmd.Long = `Ask the paired devices, and print the answer, one line for each choice. TEXT "-" is read from standard input.
The exit status is 0 for approved or answered, 1 for denied or skipped, 2 for expired, and 3 for anything else.`
	cmd.Example = `  assent ask approval "Deploy v2 to production?" && ./deploy.sh
  region=$(assent ask question "Which region?" --choice eu --choice us)
  token=$(assent ask secret NPM_TOKEN --from release.sh)`
	q := &source.Question{Timeout: 5 * time.Minute}
	cmd.PersistentFlags().StringVar(&q.Ask.Bot, "from", "", "the `name` that the script gives itself")
	cmd.PersistentFlags().Var((*waitFlag)(&q.Timeout), "timeout", "how long to wait")
	kind := func(kind wire.Kind, usage, short string, args cobra.PositionalArgs, fill func(text string)) *cobra.Command {
		sub := gate(&cobra.Command{Use: string(kind) + " " + usage, Short: short, Args: args})
		sub.RunE = func(cmd *cobra.Command, args []string) error {
			text, err := askedText(cmd.Context(), args)
			if err != nil {
				return err
			}
			q.Ask.Kind = kind
			fill(text)
			return ask(cmd, q)
		}
		cmd.AddCommand(sub)
		return sub
	}
	some, question, other := cobra.MinimumNArgs(1), wire.Question{}, false
	flags := kind(wire.KindApproval, "TEXT", "Ask for a yes or a no", some, func(text string) { q.Ask.Text = text }).Flags()
	flags.IntVar(&q.Ask.Quorum, "quorum", 1, "how many devices must approve")
	flags = kind(wire.KindQuestion, "TEXT", "Ask for a choice or a typed reply", some, func(text string) {
		question.Text, question.ChoicesOnly = text, !other
		q.Ask.Questions = []wire.Question{question}
	}).Flags()
	flags.StringArrayVar(&question.Choices, "choice", nil, "a `label` to offer (may repeat)")
	flags.BoolVar(&question.Multi, "multi", false, "allow several choices")
	flags.BoolVar(&other, "other", false, "also take a typed reply beside the choices")
	kind(wire.KindSecret, "NAME", "Ask for a named secret", cobra.ExactArgs(1), func(name string) {
		q.Ask.Name, q.Ask.Text, q.Ask.Fate = name, strings.TrimSpace(name), scriptValueUse
	})
	kind(wire.KindSudo, "[COMMAND]", "Ask for the sudo password, once an owner allows that", cobra.ArbitraryArgs, func(text string) {
		q.Ask.Text, q.Ask.Fate = text, scriptValueUse
	})
	return cmd
}

func askedText(ctx context.Context, args []string) (string, error) {
	text := strings.Join(args, " ")
	if text == "-" {
		data, err := readInput(ctx, wire.MaxText+1)
		if err != nil || len(data) > wire.MaxText {
			return "", cmp.Or(err, fmt.Errorf("the text is over the limit of %d MiB", wire.MaxText>>20))
		}
		text = string(data)
	}
	if !utf8.ValidString(text) {
		return "", errors.New("the text is not UTF-8, so a card could not show it exactly")
	}
	return text, nil
}

func ask(cmd *cobra.Command, q *source.Question) error {
	q.Ask.Source, q.Ask.Program = wire.SourceScript, caller.Name(cmd.Context())
	q.Ask.Dir, _ = os.Getwd()
	q.Unpaired = func() error {
		fmt.Fprintln(os.Stderr, "assent: waiting, but", source.ErrUnpaired)
		return nil
	}
	response, err := source.Ask(cmd.Context(), stateDir, *q)
	if err != nil {
		return err
	}
	for _, line := range answerLines(response.Answer) {
		if terminal(os.Stdout) {
			line = wire.Visible(line)
		}
		if _, err := fmt.Println(line); err != nil {
			return fmt.Errorf("the answer came, but it cannot be written: %w", err)
		}
	}
	switch response.Outcome {
	case wire.Approved, wire.Answered:
		return nil
	case wire.Denied, wire.Skipped:
		return &exitError{1, explainRefusal(response.Outcome, response.Answer.Note)}
	case wire.Expired:
		if response.HostLost {
			return &exitError{2, "expired: the host stopped responding, and was not back within " + q.Timeout.String()}
		}
		return &exitError{2, "expired: nobody answered within " + q.Timeout.String()}
	default:
		return fmt.Errorf("the request ended as %s", response.Outcome)
	}
}

// explainRefusal joins an outcome and its note. A rule's note starts with the outcome, which is then said only once.
func explainRefusal(outcome wire.Outcome, note string) string {
	if cause, found := strings.CutPrefix(note, "Denied by "); found {
		return string(outcome) + " by " + cause
	}
	return strings.TrimSuffix(string(outcome)+": "+note, ": ")
}

func answerLines(answer *wire.Handover) []string {
	switch {
	case answer == nil || answer.Choice == wire.ChoiceSkip:
		return nil
	case answer.Choice != wire.ChoiceAnswer:
		return []string{string(answer.Choice)}
	case answer.Values != nil:
		return []string{answer.Values[wire.ValueField]}
	}
	return slices.Concat(answer.Replies...)
}
