package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"assent/host"
	"assent/host/daemon"
	"assent/host/local"
	"assent/internal/home"
	"assent/setup/demo"
	"assent/wire"
)

func demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Take a tour, without an agent",
		Long:  "Put one request of each kind to a device. With a host running, its devices get them.\nWithout, the tour starts a throwaway host, which leaves nothing behind.",
		Example: `  assent demo
  assent demo --listen localhost:8743 --url https://name-of-a-tunnel.example.org`,
		Args: cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", "localhost:0", "`address` of the throwaway host")
	url := cmd.Flags().String("url", "", "public HTTPS `address` that leads there")
	ownKeys(cmd.Flags(), "demo", "listen", "url")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if _, err := local.Running(cmd.Context(), stateDir, wire.Admin{Status: true}); err == nil {
			return demo.Tour(cmd.Context(), stateDir, os.Stdout)
		}
		dir, err := os.MkdirTemp("", "assent")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		options := host.Options{Home: home.Dir(dir), Name: "Demo", Version: version}
		running, err := daemon.Start(cmd.Context(), daemon.Options{Options: options, Listen: *listen, URL: *url})
		if err != nil {
			return err
		}
		return errors.Join(demo.Tour(cmd.Context(), options.Home, os.Stdout), running.Close())
	}
	return cmd
}
