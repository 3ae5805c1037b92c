package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"assent/push"
	"assent/relay"
	"assent/store/relaydb"
	"assent/web"
	"assent/wire"
)

// A shared relay keeps its state apart from that of a host's embedded one.
const (
	relayFile   = "shared-relay.db"
	relayTokens = "shared-relay-tokens"
	relaySocket = "shared-relay.sock"
)

// relayGC is half of Go's default. Routing makes next to no garbage, so room for more would only
// add to what each idle connection costs.
const relayGC = 50

// relayFlags are the flags of `assent relay` that its own commands share.
type relayFlags struct {
	redis  string
	tokens []string
}

// proxyFlag adds --trusted-proxy, and returns a function that reads it.
func proxyFlag(cmd *cobra.Command) func() ([]netip.Prefix, error) {
	proxies := cmd.Flags().StringSlice("trusted-proxy", nil, "trust X-Forwarded-For from this `address` or network")
	return func() ([]netip.Prefix, error) { return relay.ParseProxies(*proxies) }
}

func relayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "relay",
		Short: "Run a relay for any number of hosts",
		Example: `  assent relay
  assent relay --listen :8743 --redis redis://redis:6379 --trusted-proxy 10.0.0.0/8`,
		Args: cobra.NoArgs,
	}
	var shared relayFlags
	cmd.PersistentFlags().StringVar(&shared.redis, "redis", "", "share state with other nodes through the Redis at this `URL`")
	cmd.PersistentFlags().StringSliceVar(&shared.tokens, "token", nil, "enrol hosts that have this `token` (default: the relay makes one)")
	listen := cmd.Flags().String("listen", "localhost:8743", "`address` to serve on, in plain HTTP")
	addresses := cmd.Flags().StringSlice("public-url", nil, "`address` at which hosts and devices reach this relay (default: whichever the Host header names)")
	hostsPerToken := cmd.Flags().Uint16("hosts-per-token", 100, "let one token enrol `N` hosts, or any number for 0")
	ownKeys(cmd.Flags(), "relay", "listen")
	ownKeys(cmd.PersistentFlags(), "relay", "token")
	metrics := cmd.Flags().String("metrics", "", "serve Prometheus metrics on this `address`")
	proxies, pushConfig, logger := proxyFlag(cmd), pushFlags(cmd), logFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		options := relay.Options{App: web.Files(), Log: logger(), HostsPerToken: int(*hostsPerToken)}
		for _, typed := range *addresses {
			address, err := wire.ParseAddress(typed)
			if err != nil {
				return fmt.Errorf("--public-url: %w", err)
			}
			options.Addresses = append(options.Addresses, address)
		}
		if options.TrustedProxies, err = proxies(); err != nil {
			return err
		}
		if options.Push, err = push.New(pushConfig()); err != nil {
			return err
		}
		if options.Store, err = shared.openStore(cmd.Context()); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, options.Store.Close()) }()
		if options.Tokens, err = shared.readTokens(cmd.Context(), options.Store); err != nil {
			return err
		}
		return shared.serve(cmd.Context(), options, *listen, *metrics)
	}
	cmd.AddCommand(relayTokenCommand(&shared), relayHostsCommand(&shared), exportAppCommand())
	return cmd
}

func (f *relayFlags) openStore(ctx context.Context) (*relaydb.Store, error) {
	if f.redis != "" {
		return relaydb.OpenRedis(ctx, f.redis)
	}
	if err := stateDir.Make(); err != nil {
		return nil, err
	}
	return relaydb.OpenBolt(stateDir.Path(relayFile))
}

// readTokens uses store only if it is Redis.
func (f *relayFlags) readTokens(ctx context.Context, store *relaydb.Store) (*relay.Tokens, error) {
	if f.redis != "" {
		return relay.NewTokens(ctx, store, f.tokens)
	}
	return relay.NewTokens(ctx, relaydb.TokenDir(stateDir.Path(relayTokens)), f.tokens)
}

func (f *relayFlags) serve(ctx context.Context, options relay.Options, listen, metricsAddress string) error {
	public, err := relay.Listen(ctx, listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	var metrics net.Listener
	if metricsAddress != "" {
		if metrics, err = relay.Listen(ctx, metricsAddress); err != nil {
			return fmt.Errorf("--metrics: %w", err)
		}
		fmt.Printf("Metrics are at http://%s/metrics\n", metrics.Addr())
	}
	if token, err := options.Tokens.AddFirst(ctx); err != nil {
		return err
	} else if token != "" {
		printToken(token)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(relayGC)
	}
	node := relay.New(options)
	if f.redis == "" {
		defer serveHosts(ctx, node)()
	}
	fmt.Printf("The relay is listening on http://%s/\n", public.Addr())
	return node.Serve(ctx, public, metrics)
}

func exportAppCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export-app DIR",
		Short:   "Write the app as static files, to serve from an origin of your own",
		Example: "  assent relay export-app /var/www/assent",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := relay.ExportApp(web.Files(), args[0]); err != nil {
				return err
			}
			fmt.Println("The app is written. Serve the folder over HTTPS, and give its address to `assent run --url`.")
			return nil
		},
	}
}
