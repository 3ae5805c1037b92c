package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"assent/host/local"
	"assent/source"
	"assent/wire"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is connected",
		Long:  "Show the host, its relay, its sources and its devices. The exit status is 0 only while a host is running.",
		Args:  cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reply, err := local.Running(cmd.Context(), stateDir, wire.Admin{Status: true})
		switch {
		case errors.Is(err, source.ErrNotRunning) && *asJSON:
			return errors.Join(printJSON(os.Stdout, map[string]bool{"running": false}), err)
		case err != nil:
			return err
		case *asJSON:
			return printJSON(os.Stdout, reply.Status)
		}
		return printStatus(reply.Status)
	}
	return cmd
}

func printStatus(status *wire.Status) error {
	rows := [][]string{
		{"Host", fmt.Sprintf("%s, version %s, process %d", status.Name, status.Version, status.PID)},
		{"App", status.URL},
		{"Relay", status.Relay + either(status.Linked, " (connected)", " (out of reach)")},
		{"Waiting", strconv.Itoa(status.Waiting)},
	}
	for _, source := range status.Sources {
		rows = append(rows, []string{"Source", describeSource(source)})
		for _, fault := range source.Faults {
			rows = append(rows, []string{"", fault})
		}
	}
	if len(status.Sources) == 0 {
		rows = append(rows, []string{"Source", "none is connected; Hermes loads the plugin when it starts"})
	}
	for _, profile := range status.Profiles {
		rows = append(rows, []string{"Profile", profile.Name + ": " + cmp.Or(profile.Fault, "approvals "+string(profile.Mode))})
	}
	for _, fault := range status.Faults {
		rows = append(rows, []string{"Fault", fault})
	}
	if err := printTable(os.Stdout, rows); err != nil {
		return err
	}
	fmt.Println()
	return printDevices(status)
}

func describeSource(source wire.SourceHello) string {
	text := string(source.Source)
	if source.Release != "" {
		text += " " + source.Release
	}
	if source.Profile != "" {
		text += ", profile " + source.Profile
	}
	return fmt.Sprintf("%s, process %d", text, source.PID)
}
