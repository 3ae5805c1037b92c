package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/internal/home"
)

// stateDir is the state folder. It is set before any command runs.
var stateDir home.Dir

func rootCommand() *cobra.Command {
	cobra.EnableCaseInsensitive, cobra.EnableCommandSorting = true, false
	root := &cobra.Command{
		Use:               "assent",
		Short:             "Answer your agent's questions from your phone",
		Long:              "Answer your agent's questions from your phone.\n\nAlone, `assent` sets everything up the first time, and from then on runs the host.",
		RunE:              bare,
		Version:           version,
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: prepare,
	}
	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	section("Getting started:", setupCommand(), demoCommand(), runCommand(), serviceCommand(), backupCommand(), restoreCommand(), uninstallCommand())
	section("Devices:", pairCommand(), devicesCommand(), resetCommand(), phoneCommand())
	section("Agents and scripts:", connectCommand(), disconnectCommand(), acpCommand(), codexCommand(), modeCommand(), askCommand(), askpassCommand(), hookCommand())
	section("Looking in:", statusCommand(), doctorCommand(), logCommand(), reviewCommand())
	section("Serving many hosts:", relayCommand())
	makeLenient(root)
	return root
}

// findState sets stateDir. A command that must not depend on the config file uses it in place of prepare.
func findState(cmd *cobra.Command, _ []string) (err error) {
	if named := cmd.Flag("home"); named != nil && named.Changed {
		_ = os.Setenv("ASSENT_HOME", named.Value.String()) // It refuses only a NUL, which no argument holds.
	}
	if stateDir, err = home.Find(); err != nil {
		return err
	}
	if os.Getenv("ASSENT_HOME") != "" {
		// The review, and the programs that a command starts, get the folder as it was understood.
		_ = os.Setenv("ASSENT_HOME", string(stateDir))
	}
	return nil
}

// prepare finds the state folder, and from it and the environment fills the flags.
func prepare(cmd *cobra.Command, _ []string) (err error) {
	if err := findState(cmd, nil); err != nil {
		return err
	}
	if config, err = stateDir.Config(); err != nil {
		return err
	}
	nameStrayKeys(cmd.Root())
	return fillFlags(cmd.Flags())
}

// group returns a command that only holds others. A missing or unknown one is a failure, so that
// a typo in `assent ask approval … && deploy` deploys nothing.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cmd.SetOut(cmd.ErrOrStderr())
			return cmp.Or[error](cmd.Help(), &exitError{status: exitFault})
		},
	}
	cmd.AddCommand(members...)
	return cmd
}

// gate marks a command whose status 0 says that a request was decided. Its help is a failure, so
// that `assent ask approval "$text" && deploy` deploys nothing when the text is "-h".
func gate(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{"gate": ""}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		_, unknown := errors.AsType[*pflag.NotExistError](err)
		if _, malformed := errors.AsType[*pflag.InvalidSyntaxError](err); unknown || malformed {
			return fmt.Errorf("%w: put -- before a text that starts with a dash", err)
		}
		return err
	})
	return cmd
}

func isGate(cmd *cobra.Command) bool {
	_, marked := cmd.Annotations["gate"]
	return marked
}
