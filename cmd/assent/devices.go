package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/host"
	"assent/host/daemon"
	"assent/host/local"
	"assent/wire"
)

func devicesCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "devices", Short: "List the paired devices", Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reply, err := local.Admin(cmd.Context(), stateDir, wire.Admin{Status: true})
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(os.Stdout, reply.Status.Devices)
		}
		return printDevices(reply.Status)
	}
	cmd.AddCommand(removeCommand())
	return cmd
}

// announcerFlags is for a command that starts the host briefly, to tell the devices of a change. That may take a
// push, so it adds the push flags of `run`, hidden. It returns a function that makes the host's options.
func announcerFlags(cmd *cobra.Command) func() daemon.Options {
	pushConfig := pushFlags(cmd)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	return func() daemon.Options {
		return daemon.Options{Options: host.Options{Home: stateDir}, Push: pushConfig()}
	}
}

// announcing returns a function that makes a change and tells the devices of it.
func announcing(cmd *cobra.Command) func(wire.Admin) (*wire.AdminReply, error) {
	options := announcerFlags(cmd)
	return func(call wire.Admin) (*wire.AdminReply, error) { return daemon.Change(cmd.Context(), options(), call) }
}

func removeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remove NAME", Short: "Unpair a device, at once", Example: `  assent devices remove "Old phone"`, Args: cobra.MinimumNArgs(1)}
	change := announcing(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		reply, err := change(wire.Admin{Remove: new(strings.Join(args, " "))})
		if err == nil {
			fmt.Printf("Removed %s.\n", wire.Line(reply.Removed.Name))
		}
		return err
	}
	return cmd
}

func printDevices(status *wire.Status) error {
	if len(status.Devices) == 0 {
		fmt.Println("No device is paired: `assent pair` makes an invitation.")
		return nil
	}
	rows := [][]string{{"NAME", "ROLE", "CODE", "PAIRED", "CONNECTED", "PUSH"}}
	for _, d := range status.Devices {
		role := string(d.Role)
		if scope := slices.Concat(d.Bots, d.Rooms); len(scope) > 0 {
			role += " (" + strings.Join(scope, ", ") + ")"
		}
		connected, push := "unknown", "unknown"
		if status.Linked {
			connected, push = either(d.Connected, "yes", "no"), pushWords(d.Push)
		}
		rows = append(rows, []string{d.Name, role, d.ID.Code(), d.Paired.Local().Format("2006-01-02"), connected, push})
	}
	return printTable(os.Stdout, rows)
}

func pushWords(state wire.PushState) string {
	switch {
	case state.Dropped:
		return "off until the app is next opened"
	case state.Fault != "":
		return "failing: " + state.Fault
	case state.Service == "":
		return "off"
	}
	return string(state.Service)
}

func resetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reset",
		Short: "Unpair every device and start again",
		Long:  "Unpair every device, drop the rules and grants that they set, and give the host new keys. The record is kept.\nThis is the way back after losing the only owner's phone.",
		Args:  cobra.NoArgs,
	}
	change := announcing(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask first")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*yes && terminal(os.Stdin) {
			if err := confirm(cmd.Context(), "Unpair every device?"); err != nil {
				return err
			}
		}
		_, err := change(wire.Admin{Reset: true})
		if err == nil {
			fmt.Println("Every device is unpaired, and the host has new keys. `assent pair` invites the next owner.")
		}
		return err
	}
	return cmd
}
