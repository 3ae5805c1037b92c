package main

import (
	"errors"

	"github.com/spf13/cobra"

	"assent/setup/doctor"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what is wrong, and say how to mend it",
		Long: `Check the host, each agent, the address, its certificate, devices, banners,
the service and the agent's sandbox. It changes nothing, and fails if it finds a fault.

--prove has your own Hermes ask about a harmless command, in a throwaway home with a
scripted model. That spends no tokens, and touches none of your profiles.`,
		Example: "  assent doctor\n  assent doctor --prove\n  assent doctor --prove-on-phone",
		Args:    cobra.NoArgs,
	}
	var options doctor.Options
	placeFlags(cmd)
	programFlags(cmd)
	asJSON, flags := jsonFlag(cmd), cmd.Flags()
	flags.BoolVar(&options.Prove, "prove", false, "run your Hermes, and have a throwaway device answer it")
	flags.BoolVar(&options.OnPhone, "prove-on-phone", false, "run your Hermes, and answer it on your phone")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options.State, options.Version, options.Config, options.Agents = stateDir, version, config, agents(cmd)
		if !*asJSON {
			options.Console = standardConsole()
		}
		findings, err := doctor.Examine(cmd.Context(), options)
		if *asJSON {
			err = errors.Join(err, printJSON(cmd.OutOrStdout(), findings))
		}
		return err
	}
	return cmd
}
