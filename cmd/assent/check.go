package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"assent/check"
)

// checkCommand is what a plugin runs in place of a host that is stopped, suspended or slow.
func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check", Short: "Answer the checks and reports on standard input without the host", Args: cobra.NoArgs,
		// A config file that cannot be read must not cost a verdict.
		PersistentPreRunE: findState,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Reading cannot be interrupted, so let a signal end the program as it usually would.
			signal.Reset(os.Interrupt, syscall.SIGTERM)
			return (&check.Standby{Home: stateDir}).Serve(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
