package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"assent/agent/hermes"
	"assent/wire"
)

// hermesFlag adds --hermes-home.
func hermesFlag(cmd *cobra.Command) *string {
	dir := cmd.Flags().String("hermes-home", "", "Hermes's `folder` (default: $HERMES_HOME, the one that was connected, or its usual place)")
	cmd.Flag("hermes-home").Annotations = map[string][]string{"variable": {"HERMES_HOME"}}
	return dir
}

// onHermes gives a command --hermes-home, and a body that runs once that home is found.
func onHermes(cmd *cobra.Command, body func(home hermes.Home, args []string) error) {
	dir := hermesFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		home, err := hermes.Find(*dir)
		if err != nil {
			return err
		}
		return body(home, args)
	}
}

func connectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hermes",
		Short:   "Install the plugin in every Hermes profile",
		Example: "  assent connect hermes\n  assent connect hermes --hermes-home /srv/hermes",
		Args:    cobra.NoArgs,
	}
	onHermes(cmd, func(home hermes.Home, _ []string) error {
		before := home.Links()
		err := errors.Join(home.Connect(stateDir), stateDir.SetConfig(map[string]string{"hermes-home": string(home)}))
		printLinks(cmd.OutOrStdout(), home, before)
		return err
	})
	return group("connect", "Let an agent ask through Assent", cmd, connectClaudeCommand())
}

func printLinks(w io.Writer, home hermes.Home, before []hermes.Link) {
	changed := false
	for _, link := range home.Links() {
		switch dir := wire.Line(home.Dir(link.Profile)); {
		case link.Disabled:
			fmt.Fprintf(w, "The plugin is turned off in %s. To turn it on: hermes -p %s plugins enable assent\n", dir, link.Profile)
		case link.Current && slices.Contains(before, link):
			fmt.Fprintf(w, "Already connected: %s (%s)\n", link.Profile, dir)
		case link.Current:
			changed = true
			fmt.Fprintf(w, "Connected %s (%s)\n", link.Profile, dir)
		}
	}
	if changed {
		fmt.Fprintln(w, "Restart any Hermes that is running, so that it loads the plugin.")
	}
}

func disconnectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "hermes",
		Short:   "Remove the plugin from every Hermes profile",
		Example: "  assent disconnect hermes",
		Args:    cobra.NoArgs,
	}
	onHermes(cmd, func(home hermes.Home, _ []string) error {
		report := "Hermes was not connected (%s).\n"
		if home.Connected() {
			report = "Disconnected Hermes (%s). One that is running keeps the plugin until it restarts.\n"
		}
		if err := home.Disconnect(); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), report, wire.Line(string(home)))
		return nil
	})
	return group("disconnect", "Stop an agent asking through Assent", cmd, disconnectClaudeCommand())
}
