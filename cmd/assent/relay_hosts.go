package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"assent/relay"
	"assent/wire"
)

// shownID is how many hex digits of a host's id a table shows.
const shownID = 12

func relayHostsCommand(flags *relayFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "hosts", Aliases: []string{"host"}, Short: "List the enrolled hosts", Args: cobra.NoArgs}
	list := &cobra.Command{Use: "list", Short: cmd.Short, Args: cobra.NoArgs}
	for _, lister := range []*cobra.Command{cmd, list} {
		asJSON := jsonFlag(lister)
		lister.RunE = flags.withTokens(func(ctx context.Context, tokens *relay.Tokens, _ []string) error {
			hosts, err := flags.manageHosts(ctx, relay.HostsCall{})
			if err != nil {
				return err
			}
			return printHosts(ctx, hosts, tokens, *asJSON)
		})
	}
	remove := &cobra.Command{Use: "remove ID…", Short: "Forget hosts that are gone, and their push addresses", Args: cobra.MinimumNArgs(1)}
	remove.RunE = func(cmd *cobra.Command, args []string) error {
		removed, err := flags.manageHosts(cmd.Context(), relay.HostsCall{Remove: args})
		for _, host := range removed {
			fmt.Printf("Removed %s. With a valid token it can enrol again.\n", host.ID.String()[:shownID])
		}
		return err
	}
	cmd.AddCommand(list, remove)
	return cmd
}

// manageHosts works whether or not the relay is running.
func (f *relayFlags) manageHosts(ctx context.Context, call relay.HostsCall) ([]relay.ListedHost, error) {
	if f.redis == "" {
		if conn, err := new(net.Dialer).DialContext(ctx, "unix", stateDir.Path(relaySocket)); err == nil {
			defer conn.Close()
			return relay.AskHosts(conn, call)
		}
		if _, err := os.Stat(stateDir.Path(relayFile)); err != nil {
			return nil, fmt.Errorf("give the relay's ASSENT_HOME, or its --redis: %w", err)
		}
	}
	store, err := f.openStore(ctx)
	if err != nil {
		return nil, err
	}
	hosts, err := relay.ManageHosts(ctx, store, call)
	return hosts, errors.Join(err, store.Close())
}

func printHosts(ctx context.Context, hosts []relay.ListedHost, tokens *relay.Tokens, asJSON bool) error {
	book, err := tokens.List(ctx)
	if err != nil {
		return err
	}
	names := map[wire.Hash]string{}
	for _, token := range book {
		names[token.Hash] = token.Name
	}
	rows, objects := [][]string{{"ID", "TOKEN", "DEVICES", "LAST SEEN"}}, []map[string]any{}
	for _, host := range hosts {
		token := cmp.Or(names[host.Token], "given "+host.Token.Code())
		seen := either(host.Connected, "connected", host.Seen.Local().Format(time.DateOnly))
		rows = append(rows, []string{host.ID.String()[:shownID], token, strconv.Itoa(host.Devices), seen})
		objects = append(objects, map[string]any{"id": host.ID, "token": token, "devices": host.Devices, "seen": host.Seen, "connected": host.Connected})
	}
	if asJSON {
		return printJSON(os.Stdout, objects)
	}
	return printTable(os.Stdout, rows)
}

// serveHosts opens the socket of `assent relay hosts`, and returns a function that closes it. The caller has the store's lock.
func serveHosts(ctx context.Context, node *relay.Relay) (stop func()) {
	path := stateDir.Path(relaySocket)
	_ = os.Remove(path)
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", path)
	if err != nil {
		fmt.Fprintf(os.Stderr, "assent: `assent relay hosts` will work only while the relay is stopped: %v\n", err)
		return func() {}
	}
	go node.ServeHosts(listener)
	return func() { _ = listener.Close() }
}
