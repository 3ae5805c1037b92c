package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assent/agent"
	"assent/check"
	"assent/host/daemon"
	"assent/review/jev"
	"assent/setup"
	"assent/setup/acme"
	"assent/setup/builtin"
	"assent/setup/invite"
	"assent/setup/service"
	"assent/wire"
)

// daemonFlags adds the flags of a host, and returns a function that reads them.
func daemonFlags(cmd *cobra.Command) func() (daemon.Options, error) {
	var options daemon.Options
	flags := cmd.Flags()
	flags.StringVar(&options.Listen, "listen", daemon.DefaultListen, "`address` to serve the app and the embedded relay on")
	flags.StringVar(&options.URL, "url", "", "public HTTPS `address` where devices load the app")
	flags.StringVar(&options.Relay, "relay", "", "`address` of a relay to use in place of the embedded one")
	flags.StringVar(&options.Token, "token", "", "`token` that enrols this host on that relay")
	flags.StringVar(&options.Name, "host-name", "", "what cards call this computer (default: the system's `name` for it)")
	provider := flags.String("jev", "", "in smart mode, ask Jev through this `provider`: typesafe, openrouter or zen")
	key := flags.String("jev-key", "", "that provider's API `key` (better set as ASSENT_JEV_KEY)")
	watchFlags(cmd)
	pushConfig, proxies, logger := pushFlags(cmd), proxyFlag(cmd), logFlag(cmd)
	return func() (_ daemon.Options, err error) {
		options.Home, options.Version, options.Log, options.Push = stateDir, version, logger(), pushConfig()
		options.Agents = agents(cmd)
		options.TrustedProxies, err = proxies()
		if err != nil || *provider == "" {
			return options, err
		}
		model, err := jev.New(*provider, *key)
		options.Judge = check.WithModel(model)
		return options, err
	}
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run the host in the foreground",
		Example: `  assent run
  assent run --url https://assent.example.org
  assent run --relay https://relay.example.org --token TOKEN --url https://app.example.org`,
		Args: cobra.NoArgs,
	}
	read, readACME := daemonFlags(cmd), acmeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		options, err := read()
		if err != nil {
			return err
		}
		limitMemory()
		running, err := daemon.Start(cmd.Context(), options)
		if err != nil {
			return err
		}
		keepProgram(options)
		https, err := acme.Start(cmd.Context(), readACME(options.URL, options.Log), running.Handler)
		if err != nil {
			return errors.Join(err, running.Close())
		}
		defer https.Close()
		if setup.SavedAddress(config).Tailscale == setup.BuiltIn {
			node, err := builtin.Start(builtin.Options{Home: stateDir, Log: options.Log})
			if err != nil {
				return errors.Join(err, running.Close())
			}
			defer node.Close()
			setup.ServeBuiltIn(node, running)
		}
		greet(cmd.Context(), running)
		if err := https.Certify(cmd.Context()); err != nil && cmd.Context().Err() == nil {
			options.Log.Warn("there is no certificate yet, and the next visit makes another attempt", "cause", err)
		}
		<-cmd.Context().Done()
		return running.Close()
	}
	return cmd
}

// keepProgram renews the copy of the program that a connected agent runs while the host is stopped.
func keepProgram(options daemon.Options) {
	if !slices.ContainsFunc(options.Agents, func(a agent.Agent) bool { return a.Detect().State == stateDir }) {
		return
	}
	if err := service.Keep(stateDir); err != nil {
		options.Log.Warn("flagged calls will go to a person while the host is stopped", "cause", err)
	}
}

// greet says where the host is. An invitation goes only to a terminal, as a service's output is a log.
func greet(ctx context.Context, running *daemon.Daemon) {
	fmt.Printf("Assent is running on %s. The app is at %s\n", running.Host.Name, running.Routes.App)
	if reply, err := running.Host.Admin(ctx, wire.Admin{Status: true}); err != nil || len(reply.Status.Devices) > 0 {
		return
	}
	if !terminal(os.Stdout) {
		fmt.Println("No device is paired yet: `assent pair` makes an invitation.")
	} else if reply, err := running.Host.Admin(ctx, wire.Admin{Invite: &wire.Access{Role: wire.Owner}}); err == nil {
		invite.Print(os.Stdout, reply.Invited)
	}
}
