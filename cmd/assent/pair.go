package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"assent/host/local"
	"assent/setup/invite"
	"assent/wire"
)

func pairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pair",
		Short: "Make an invitation for a device",
		Long:  "Make an invitation, which works once and for ten minutes. An owner's device confirms every device but the first.",
		Example: `  assent pair
  assent pair --role approver --room Release`,
		Args: cobra.NoArgs,
	}
	var access wire.Access
	cmd.Flags().StringVar((*string)(&access.Role), "role", string(wire.Owner), "owner, approver or viewer")
	cmd.Flags().StringArrayVar(&access.Bots, "bot", nil, "limit an approver or viewer to this `bot` (may repeat)")
	cmd.Flags().StringArrayVar(&access.Rooms, "room", nil, "limit an approver or viewer to this `room` (may repeat)")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reply, err := local.Admin(cmd.Context(), stateDir, wire.Admin{Invite: &access})
		if err != nil {
			return err
		}
		if !*asJSON {
			invite.Print(os.Stdout, reply.Invited)
			return nil
		}
		if wire.Local(reply.Invited.URL) {
			fmt.Fprintln(os.Stderr, invite.LocalNote)
		}
		return printJSON(os.Stdout, reply.Invited)
	}
	return cmd
}
