package main

import (
	"github.com/spf13/cobra"

	"assent/agent/codex"
)

func codexCommand() *cobra.Command {
	return &cobra.Command{
		Use: "codex [ARGUMENT…]", Short: "Run Codex, with its prompts on your devices too",
		// Every argument is Codex's own.
		DisableFlagParsing: true,
		// A config file that cannot be read must not keep Codex from starting.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return findState(cmd) },
		RunE: func(cmd *cobra.Command, args []string) error {
			status, err := codex.Agent{State: stateDir}.Launch(cmd.Context(), args)
			if status != 0 {
				return &exitError{status: status}
			}
			return err
		},
	}
}
