package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os/signal"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/wire"
)

func reviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [COMMAND]",
		Short: "Say what a command would do, and whether smart mode approves it",
		Long: "Say what a command would do, and whether smart mode approves it under your rules. Nothing is run, and no model is asked.\n\n" +
			`Without an argument, reads JSON lines {"command", "cwd"} and writes a line {"verdict", "risk", "reasons"} for each.`,
		Example: "  assent review 'rm -rf ./build'\n  assent review 'git push origin main' --bot hermes/ops",
		Args:    parseFlagsAfterCommand,
	}
	// What follows the first word may belong to a command that was not quoted, so parseFlagsAfterCommand reads it.
	cmd.Flags().SetInterspersed(false)
	asJSON := jsonFlag(cmd)
	dir := cmd.Flags().String("cwd", "", "the directory where COMMAND would run (default: this one)")
	bot := cmd.Flags().String("bot", "", "also apply the rules for this `bot`, named as in the rule")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		under := newReviewer(cmd.Context(), *bot)
		if len(args) == 0 {
			return reviewLines(cmd, under, *dir)
		}
		cwd, err := filepath.Abs(*dir)
		if err != nil {
			return err
		}
		result := under.review(cmd.Context(), wire.Command{Text: args[0], Dir: cwd})
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), result)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s (%s risk)\n  %s\n", result.Verdict, result.Risk, strings.Join(result.Reasons, "\n  "))
		return err
	}
	return cmd
}

var errUnquoted = errors.New("give the command as one argument, in quotes, so that this shell leaves it as it is")

// parseFlagsAfterCommand reads the flags that follow the command under review, and refuses anything else there.
func parseFlagsAfterCommand(cmd *cobra.Command, args []string) error {
	if len(args) < 2 {
		return nil
	}
	flags := cmd.Flags()
	err := flags.Parse(args[1:])
	if err == nil && flags.NArg() == 0 && !flags.Changed("help") {
		return nil
	}
	// Only a command of several words is known to have been quoted. In `review df -h`, the flag is df's.
	quoted := len(strings.Fields(args[0])) > 1
	switch {
	case quoted && err != nil:
		return err
	case quoted && flags.Changed("help"):
		return pflag.ErrHelp
	}
	return errUnquoted
}

// reviewLines answers every line, also a bad one, so that answers stay in step with questions.
func reviewLines(cmd *cobra.Command, under *reviewer, dir string) error {
	// Reading cannot be interrupted, so let a signal end the program as it usually would.
	signal.Reset()
	lines := bufio.NewScanner(cmd.InOrStdin())
	lines.Buffer(nil, maxReviewLine)
	var firstFault error
	for number := 1; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		command, err := readCommand(line, dir)
		result := wire.Review{Verdict: wire.VerdictEscalate, Risk: wire.RiskHigh}
		if err == nil {
			result = under.review(cmd.Context(), command)
		} else {
			err = fmt.Errorf("line %d: %w", number, err)
			result.Reasons, firstFault = []string{"Could not be read: " + err.Error() + "."}, cmp.Or(firstFault, err)
		}
		if err := printJSON(cmd.OutOrStdout(), result); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a line is longer than 64 MiB")
	}
	return cmp.Or(lines.Err(), firstFault)
}

// maxReviewLine is far above the longest command that is read, so that a longer one still gets its verdict.
const maxReviewLine = 64 << 20

func readCommand(line []byte, dir string) (wire.Command, error) {
	var fields struct {
		wire.Command
		Text *string `json:"command"`
	}
	if json.Unmarshal(line, &fields) != nil || fields.Text == nil {
		return wire.Command{}, errors.New(`not a JSON object such as {"command": "ls", "cwd": "/srv/app"}`)
	}
	command := fields.Command
	command.Text, command.Dir = *fields.Text, cmp.Or(command.Dir, dir)
	if strings.HasPrefix(command.Dir, "~") {
		return command, nil
	}
	var err error
	command.Dir, err = filepath.Abs(command.Dir)
	return command, err
}
