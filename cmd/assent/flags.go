package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/setup"
)

// makeLenient lets every command take flags in any letter case, and booleans as words such as "yes".
// It also adds to an error about flags or arguments where to find the right ones.
func makeLenient(root *cobra.Command) {
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ToLower(name))
	})
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\n`%s --help` lists the flags", err, cmd.CommandPath())
	})
	walk(root, func(cmd *cobra.Command) {
		explainArgs(cmd)
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = switchFlag{flag.Value}
			}
		})
	})
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		walk(sub, visit)
	}
}

// explainArgs adds to cobra's "requires at least 1 arg(s)" and "unknown command", which do not say what would be right.
func explainArgs(cmd *cobra.Command) {
	check := cmd.Args
	if check == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		switch err := check(cmd, args); {
		case err == nil:
			return nil
		case cmd.HasSubCommands():
			return fmt.Errorf("%w\n`%s --help` lists the commands", err, cmd.CommandPath())
		default:
			return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
		}
	}
}

// switchFlag is a flag that is on or off, in any of the words for that.
type switchFlag struct{ pflag.Value }

func (s switchFlag) Set(text string) error {
	on, err := setup.ParseSwitch(text)
	if err != nil {
		return err
	}
	return s.Value.Set(strconv.FormatBool(on))
}
