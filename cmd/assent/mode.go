package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assent/agent/hermes"
	"assent/wire"
)

func modeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mode [smart|manual|off]",
		Short: "Show or set how often Hermes asks",
		Long: `Show or set how often Hermes asks before it runs a risky command.

  smart   Smart: a reviewer lets harmless commands through, and you get the rest
  manual  Ask every time
  off     Never ask

A change covers every profile unless you name one, and applies from the next command.`,
		Example:   "  assent mode\n  assent mode manual --profile coder\n  assent mode --time-to-answer 10m",
		ValidArgs: []string{"smart", "manual", "off"},
	}
	asJSON := jsonFlag(cmd)
	profile := cmd.Flags().String("profile", "", "only the profile with this `name`")
	read := approvalFlags(cmd)
	onHermes(cmd, func(home hermes.Home, args []string) error {
		edit, err := read(strings.Join(args, " "))
		if err != nil {
			return err
		}
		chosen, err := home.Select(*profile)
		if err == nil && edit != (wire.ProfileEdit{}) {
			err = home.ApplyAll(chosen, edit)
			chosen, _ = home.Select(*profile)
		} else if err == nil {
			err = hermes.Faults(chosen)
		}
		if *asJSON && chosen != nil {
			return errors.Join(err, printJSON(cmd.OutOrStdout(), chosen))
		}
		return errors.Join(err, printModes(cmd.OutOrStdout(), chosen))
	})
	return cmd
}

// approvalFlags adds --time-to-answer, and returns what makes an edit of it and a mode.
func approvalFlags(cmd *cobra.Command) func(mode string) (wire.ProfileEdit, error) {
	var wait waitFlag
	cmd.Flags().Var(&wait, "time-to-answer", "set the `time` that Hermes waits for an approval, such as 10m")
	cmd.Flag("time-to-answer").DefValue = "0"
	return func(mode string) (edit wire.ProfileEdit, err error) {
		edit.Timeout = int(math.Ceil(time.Duration(wait).Seconds()))
		if mode != "" {
			edit.Mode, err = hermes.ParseMode(mode)
		}
		return edit, err
	}
}

func printModes(w io.Writer, profiles []wire.Profile) error {
	rows := [][]string{{"PROFILE", "BOT", "MODE", "TIME TO ANSWER"}}
	for _, profile := range profiles {
		wait := "Hermes's default"
		if profile.Timeout != nil {
			wait = strconv.Itoa(*profile.Timeout) + " s"
		}
		if profile.Fault == "" {
			rows = append(rows, []string{profile.Name, profile.Title, fmt.Sprintf("%s (%s)", profile.Mode, hermes.Label(profile.Mode)), wait})
		}
	}
	if len(rows) == 1 {
		return nil
	}
	return printTable(w, rows)
}
