package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assent/agent"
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
	placeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		edit, err := read(strings.Join(args, " "))
		if err != nil {
			return err
		}
		chosen, err := applyMode(agent.Only[agent.Configurable](agents(cmd)), strings.TrimSpace(*profile), edit)
		if *asJSON && chosen != nil {
			return errors.Join(err, printJSON(cmd.OutOrStdout(), chosen))
		}
		return errors.Join(err, printModes(cmd.OutOrStdout(), chosen))
	}
	return cmd
}

// applyMode applies edit, unless it is empty, to the profiles with this name, or to all profiles if the name is empty.
// It returns those profiles as they are afterwards.
func applyMode(all []agent.Configurable, name string, edit wire.ProfileEdit) (chosen []wire.Profile, err error) {
	other := func(p wire.Profile) bool { return name != "" && !p.Asker().Is(name) }
	var names []string
	var absent error
	for _, a := range all {
		if edit != (wire.ProfileEdit{}) {
			err = errors.Join(err, agent.ApplyAll(a, slices.DeleteFunc(a.Profiles(), other), edit))
		}
		profiles := a.Profiles()
		for _, p := range profiles {
			names = append(names, p.Name)
		}
		chosen, absent = append(chosen, slices.DeleteFunc(profiles, other)...), errors.Join(absent, a.Detect().Obstacle)
	}
	switch {
	case names == nil:
		return nil, absent
	case chosen == nil:
		return nil, fmt.Errorf("there is no profile %q: the profiles are %s", name, strings.Join(names, ", "))
	case err != nil:
		return chosen, err
	}
	for _, p := range chosen {
		if p.Fault != "" {
			err = errors.Join(err, errors.New(p.Fault))
		}
	}
	return chosen, err
}

// approvalFlags adds --time-to-answer, and returns a function that makes an edit from that flag and a mode.
func approvalFlags(cmd *cobra.Command) func(mode string) (wire.ProfileEdit, error) {
	var wait waitFlag
	cmd.Flags().Var(&wait, "time-to-answer", "set the `time` that Hermes waits for an approval, such as 10m")
	cmd.Flag("time-to-answer").DefValue = "0"
	return func(mode string) (edit wire.ProfileEdit, err error) {
		edit.Timeout = int(math.Ceil(time.Duration(wait).Seconds()))
		if mode != "" {
			edit.Mode, err = wire.ParseMode(mode)
		}
		return edit, err
	}
}

func printModes(w io.Writer, profiles []wire.Profile) error {
	rows := [][]string{{"PROFILE", "BOT", "MODE", "TIME TO ANSWER"}}
	for _, profile := range profiles {
		wait := "the agent's default"
		if profile.Timeout != nil {
			wait = strconv.Itoa(*profile.Timeout) + " s"
		}
		if profile.Fault == "" {
			rows = append(rows, []string{profile.Name, profile.Title, fmt.Sprintf("%s (%s)", profile.Mode, profile.Mode.Label()), wait})
		}
	}
	if len(rows) == 1 {
		return nil
	}
	return printTable(w, rows)
}
