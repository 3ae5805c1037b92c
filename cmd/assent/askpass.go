package main

import (
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assent/setup/askpass"
	"assent/setup/service"
	"assent/wire"
)

func askpassCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "askpass [PROMPT]",
		Short: "Let ssh and sudo ask for passwords, once an owner allows that",
		Long: `Without PROMPT, print the path of a program for SSH_ASKPASS, SUDO_ASKPASS or GIT_ASKPASS.
With it, do what that program does: ask the owners, and print the reply.`,
		Example: `  export SSH_ASKPASS="$(assent askpass)" SSH_ASKPASS_REQUIRE=force
  SUDO_ASKPASS="$(assent askpass)" sudo -A apt-get upgrade`,
		Args: cobra.MaximumNArgs(1),
	}
	homeFlag(cmd)
	timeout := 5 * time.Minute
	cmd.Flags().Var((*waitFlag)(&timeout), "timeout", "how long to wait")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return printAskpass()
		}
		if askpass.OnlyTells() {
			fmt.Fprintln(os.Stderr, wire.Visible(args[0]))
			return nil
		}
		reply, outcome, err := askpass.Ask(cmd.Context(), stateDir, args[0], timeout)
		switch {
		case err != nil:
			return err
		case outcome == wire.Approved || outcome == wire.Answered:
			_, err = fmt.Println(reply)
			return err
		case outcome == wire.Expired:
			return &exitError{2, "expired: nobody answered within " + timeout.String()}
		}
		return &exitError{1, string(outcome)}
	}
	return cmd
}

func printAskpass() error {
	program, err := service.Lasting(stateDir)
	if err != nil {
		return err
	}
	path, err := askpass.Install(stateDir, program)
	if err == nil {
		fmt.Println(path)
	}
	return err
}
