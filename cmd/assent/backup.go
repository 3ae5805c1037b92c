package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"assent/host/backup"
	"assent/host/daemon"
	"assent/internal/home"
	"assent/wire"
)

func backupCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "backup FILE",
		Short:   "Save the keys, devices, rules, settings and record in one file",
		Long:    "Save all that a new computer needs in one file. The host may be running.\nThe file holds the host's private keys, so keep it as you would a password.",
		Example: "  assent backup ~/assent-backup.zip",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := home.Abs(args[0])
			if err != nil {
				return err
			}
			if err := backup.Write(cmd.Context(), stateDir, path); err != nil {
				return err
			}
			fmt.Printf("The backup is in %s. It holds the host's private keys, so keep it as you would a password.\n", wire.Line(path))
			return nil
		},
	}
}

func restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "restore FILE",
		Short:   "Bring back a host from a backup",
		Long:    "Replace this computer's keys, devices, rules, settings and record with those of a backup. The host must be stopped.\nThe files that it replaces are kept, and every device is told.",
		Example: "  assent restore ~/assent-backup.zip",
		Args:    cobra.ExactArgs(1),
	}
	options := announcerFlags(cmd)
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask first")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path, err := home.Abs(args[0])
		if err != nil {
			return err
		}
		restore, err := backup.Prepare(cmd.Context(), stateDir, path)
		if err != nil {
			return err
		}
		defer restore.Discard()
		fmt.Printf("This backup is from %s. %s\n", restore.Made.Local().Format("2006-01-02 15:04"), restore.Summary())
		if !*yes {
			if err := confirmRestore(cmd.Context(), restore); err != nil {
				return err
			}
		}
		return applyRestore(cmd.Context(), restore, options(), pathKeys(cmd.Root()))
	}
	return cmd
}

func confirmRestore(ctx context.Context, restore *backup.Restore) error {
	if terminal(os.Stdin) {
		return confirm(ctx, "Restore it?")
	}
	if restore.Replaces {
		return fmt.Errorf("nothing was changed: add --yes to replace what is in %s", stateDir)
	}
	return nil
}

func applyRestore(ctx context.Context, restore *backup.Restore, options daemon.Options, pathKeys []string) error {
	// Devices that the backup does not have can be told only now. The others are told again when the host starts.
	if len(restore.Paired) > 0 {
		if err := daemon.Announce(ctx, options, restore.Announcement()); err != nil {
			return err
		}
	}
	keptIn, err := restore.Apply(ctx)
	if err != nil {
		return err
	}
	fmt.Println("The backup is restored. Remove any device that you no longer trust with `assent devices remove NAME`.")
	if keptIn != "" {
		fmt.Printf("The files that it replaced are in %s.\n", wire.Line(keptIn))
	}
	dropped, err := backup.DropMissingPaths(stateDir, pathKeys)
	if err != nil {
		return err
	}
	for _, warning := range append(dropped, restore.RuleWarnings()...) {
		fmt.Println(wire.Line(warning))
	}
	fmt.Println("Stop Assent on the old computer, if there is one. Then `assent setup` starts the host here and connects your agents.")
	return nil
}
