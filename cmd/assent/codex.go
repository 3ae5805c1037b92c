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
		PersistentPreRunE: findState,
		RunE: func(cmd *cobra.Command, args []string) error {
			return exitAs(codex.Agent{State: stateDir}.Launch(cmd.Context(), args))
		},
	}
}
