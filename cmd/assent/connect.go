package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"assent/agent"
	"assent/setup"
)

// forEachAgent gives parent one command for each agent that is a T. short is a format for the agent's title.
func forEachAgent[T agent.Agent](parent *cobra.Command, short string, run func(*cobra.Command, T) error) *cobra.Command {
	for i, a := range agent.Only[T](agents(parent)) {
		cmd := &cobra.Command{Use: string(a.About().Name), Short: fmt.Sprintf(short, a.About().Title), Args: cobra.NoArgs}
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return run(cmd, agent.Only[T](agents(cmd))[i]) }
		placeFlags(cmd, a.About().Name)
		parent.AddCommand(cmd)
	}
	return parent
}

func connectCommand() *cobra.Command {
	cmd := group("connect", "Let an agent ask through Assent")
	cmd.Example = "  assent connect hermes\n  assent connect hermes --hermes-home /srv/hermes\n  assent connect claude-code"
	forEachAgent(cmd, "Let %s ask on your devices", func(cmd *cobra.Command, a agent.Agent) error {
		return setup.Connect(cmd.Context(), standardConsole(), stateDir, a, false)
	})
	for _, connect := range cmd.Commands() {
		connectFlags(connect)
	}
	return cmd
}

func disconnectCommand() *cobra.Command {
	return forEachAgent(group("disconnect", "Stop an agent asking through Assent"), "Take Assent out of %s", func(cmd *cobra.Command, a agent.Agent) error {
		said, err := a.Disconnect(cmd.Context())
		setup.Show(standardConsole(), said...)
		return err
	})
}

func hookCommand() *cobra.Command {
	cmd := group("hook", "What an agent runs, once `assent connect` has set it up", checkCommand())
	cmd.Hidden = true
	// A config file that cannot be read must not cost a verdict.
	cmd.PersistentPreRunE = findState
	forEachAgent(cmd, "Ask about the request of %s on standard input", func(cmd *cobra.Command, a agent.Hooked) error {
		if listening, can := a.(agent.Listening); can && flagText(cmd, "listen") == "true" {
			return listen(cmd, listening)
		}
		decision, err := a.Hook(cmd.Context(), os.Stdin)
		if decision != nil {
			fmt.Printf("%s\n", decision)
		}
		return err
	})
	for _, hook := range cmd.Commands() {
		homeFlag(hook)
		hook.Flags().Bool("listen", false, "wait for a message from an owner's device")
	}
	return cmd
}

func listen(cmd *cobra.Command, a agent.Listening) error {
	message := a.Listen(cmd.Context(), os.Stdin)
	if message == "" {
		return nil
	}
	fmt.Fprint(os.Stderr, message)
	return &exitError{status: 2}
}

// homeFlag adds --home, for a command that another program starts without the user's environment.
func homeFlag(cmd *cobra.Command) {
	cmd.Flags().String("home", "", "Assent's state `folder` (default: $ASSENT_HOME, or its usual place)")
}
