package main

import (
	"github.com/spf13/cobra"

	"assent/setup"
)

func uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Undo setup",
		Long: `Take Assent out of your agents, remove the service, and close the
Tailscale address. The keys, pairings and record stay unless you agree to delete them.`,
		Example: "  assent uninstall\n  assent uninstall --yes --delete-data",
		Args:    cobra.NoArgs,
	}
	var removal setup.Removal
	placeFlags(cmd)
	cmd.Flags().BoolVarP(&removal.Yes, "yes", "y", false, "ask nothing")
	cmd.Flags().BoolVar(&removal.DeleteData, "delete-data", false, "also delete the keys, pairings and record")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		removal.State, removal.Config, removal.Agents = stateDir, config, everyAgent(cmd)
		return stopped(setup.Uninstall(cmd.Context(), standardConsole(), removal), "nothing was changed")
	}
	return cmd
}
