package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"assent/internal/home"
	"assent/setup"
	"assent/setup/service"
	"assent/wire"
)

var errNoService = errors.New("there is no service: `assent service install` makes one")

func serviceCommand() *cobra.Command {
	cmd := serviceStatusCommand("service", "Run the host in the background and at every login")
	cmd.Long = `Run the host in the background and at every login, through systemd, launchd or
Windows's Task Scheduler. The service has its own copy of this program, and reads
its settings from the config file. To upgrade it, install it from a newer Assent.`
	cmd.Example = "  assent service install\n  assent service\n  assent service restart"
	add := func(name, short string, needsOne bool, do func(*cobra.Command) error, aliases ...string) {
		cmd.AddCommand(&cobra.Command{Use: name, Short: short, Aliases: aliases, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			if needsOne && !service.For(stateDir).Installed() {
				return errNoService
			}
			return do(cmd)
		}})
	}
	add("install", "Install or upgrade the service, and start it", false, func(cmd *cobra.Command) error {
		return setup.InstallService(cmd.Context(), standardConsole(), stateDir, config)
	})
	add("restart", "Start the service, or restart it", true, func(cmd *cobra.Command) error {
		return setup.RestartService(cmd.Context(), standardConsole(), stateDir)
	}, "start")
	add("stop", "Stop the service until the next login", true, func(cmd *cobra.Command) error {
		return setup.StopService(cmd.Context(), standardConsole(), stateDir)
	})
	add("uninstall", "Stop the service and remove it", true, func(cmd *cobra.Command) error {
		return setup.RemoveService(cmd.Context(), standardConsole(), stateDir)
	})
	cmd.AddCommand(serviceStatusCommand("status", "Show whether the service is installed and running"), serviceHostCommand())
	return cmd
}

func serviceStatusCommand(name, short string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		s := service.For(stateDir)
		installed := s.Installed()
		running, current := installed && setup.Running(cmd.Context(), stateDir) != nil, installed && s.Current()
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), map[string]any{"installed": installed, "running": running, "current": current, "manager": s.Manager, "file": s.File, "logs": s.Logs})
		}
		lines := []string{"There is no service. `assent service install` runs Assent in the background and at every login."}
		if installed {
			state := either(running, "running", "stopped: `assent service start` starts it")
			lines = []string{"The service is " + state + ".", "Definition: " + s.File, "Log: " + s.Logs}
		}
		if installed && !current {
			lines = append(lines, "It has another build of Assent: `assent service install` replaces that with this one.")
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), wire.Visible(strings.Join(lines, "\n")))
		return err
	}
	return cmd
}

// serviceHostCommand is `run` for Task Scheduler, which sets no variable and keeps no log.
func serviceHostCommand() *cobra.Command {
	return &cobra.Command{
		Use: "host FOLDER", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			stateDir = home.Dir(args[0])
			log, err := os.Create(stateDir.Path(service.LogFile))
			if err != nil {
				return err
			}
			os.Stdout, os.Stderr = log, log
			service.Detach()
			if config, err = stateDir.Config(); err != nil {
				return err
			}
			return runAs(cmd, "run")
		},
	}
}
