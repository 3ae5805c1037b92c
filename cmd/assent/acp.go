package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"assent/agent"
	"assent/agent/acp"
)

func acpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "acp -- COMMAND…",
		Short: "Stand between an editor and an ACP agent",
		Long: "Run an agent that speaks the Agent Client Protocol, and put what it asks the editor on your devices too.\n" +
			"Give this to your editor as the agent's command. The exit status is the agent's.",
		Example: "  assent acp -- gemini --acp",
		// A config file that cannot be read must not keep the agent from starting.
		PersistentPreRunE: findState,
		RunE: func(cmd *cobra.Command, command []string) error {
			if len(command) == 0 {
				return errors.New("name the agent's command, as in `assent acp -- gemini --acp`")
			}
			return exitAs(acp.Run(cmd.Context(), stateDir, command, os.Stdin, os.Stdout))
		},
	}
	cmd.Flags().SetInterspersed(false)
	homeFlag(cmd)
	return cmd
}

// proxyStatus lists the agents behind `assent acp` as one, if any has lately had a fault.
func proxyStatus() []agentStatus {
	var problems agent.Findings
	problems.WarnOfFaults(acp.Adapter(stateDir))
	if problems == nil {
		return nil
	}
	return []agentStatus{{Name: acp.Source, Title: "An ACP agent", Connected: true, Problems: problems}}
}
