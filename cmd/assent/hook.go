package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"assent/agent/claudecode"
	"assent/setup/service"
	"assent/wire"
)

// homeFlag adds --home, for a command that another program starts without the user's environment.
func homeFlag(cmd *cobra.Command) {
	cmd.Flags().String("home", "", "Assent's state `folder` (default: $ASSENT_HOME, or its usual place)")
}

func hookCommand() *cobra.Command {
	claude := &cobra.Command{Use: string(claudecode.Source), Short: "Ask about the permission request on standard input", Args: cobra.NoArgs}
	homeFlag(claude)
	claude.RunE = func(cmd *cobra.Command, _ []string) error {
		decision, err := claudecode.Hook(cmd.Context(), stateDir, os.Stdin)
		if decision != nil {
			fmt.Printf("%s\n", decision)
		}
		return err
	}
	cmd := group("hook", "What an agent runs, once `assent connect` has set it up", claude)
	cmd.Hidden = true
	return cmd
}

func connectClaudeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   string(claudecode.Source),
		Short: "Add a permission hook to Claude Code's settings",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			path, pathErr := claudecode.SettingsPath()
			program, err := service.Lasting(stateDir)
			if err := cmp.Or(pathErr, err); err != nil {
				return err
			}
			changed, err := claudecode.Connect(stateDir, path, program)
			if err != nil {
				return err
			}
			report := "Already connected: Claude Code (%s)\n"
			if changed {
				report = "Connected Claude Code (%s)\nIts prompts now go to your devices too, and the first answer wins.\n"
			}
			fmt.Printf(report, wire.Line(path))
			return nil
		},
	}
}

func disconnectClaudeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   string(claudecode.Source),
		Short: "Take the hook out of Claude Code's settings",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			path, err := claudecode.SettingsPath()
			if err != nil {
				return err
			}
			changed, err := claudecode.Disconnect(stateDir, path)
			for _, path := range changed {
				fmt.Printf("Disconnected Claude Code (%s).\n", wire.Line(path))
			}
			if len(changed) == 0 && err == nil {
				fmt.Printf("Claude Code was not connected (%s).\n", wire.Line(path))
			}
			return err
		},
	}
}
