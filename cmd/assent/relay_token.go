package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"assent/relay"
	"assent/store/relaydb"
)

func relayTokenCommand(flags *relayFlags) *cobra.Command {
	cmd := &cobra.Command{Use: "token", Short: "List the tokens that enrol hosts", Args: cobra.NoArgs}
	list := &cobra.Command{Use: "list", Short: cmd.Short, Args: cobra.NoArgs}
	for _, lister := range []*cobra.Command{cmd, list} {
		asJSON := jsonFlag(lister)
		lister.RunE = flags.withTokens(func(ctx context.Context, tokens *relay.Tokens, _ []string) error {
			return listTokens(ctx, tokens, *asJSON)
		})
	}
	add := &cobra.Command{Use: "add NAME", Short: "Make a token, and show it once", Args: cobra.ExactArgs(1)}
	asJSON := jsonFlag(add)
	add.RunE = flags.withTokens(func(ctx context.Context, tokens *relay.Tokens, args []string) error {
		token, err := tokens.Add(ctx, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(os.Stdout, map[string]string{"token": token})
		}
		printToken(token)
		return nil
	})
	revoke := &cobra.Command{Use: "revoke NAME|TOKEN", Short: "End a token, and the connections of its hosts", Args: cobra.ExactArgs(1)}
	revoke.RunE = flags.withTokens(func(ctx context.Context, tokens *relay.Tokens, args []string) error {
		if err := tokens.Revoke(ctx, args[0]); err != nil {
			return err
		}
		fmt.Println("The token is revoked. Its hosts and their devices are disconnected within seconds.")
		return nil
	})
	cmd.AddCommand(list, add, revoke)
	return cmd
}

// withTokens makes a command's body, which works whether or not the relay is running.
func (f *relayFlags) withTokens(body func(context.Context, *relay.Tokens, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) (err error) {
		var store *relaydb.Store
		if f.redis != "" {
			if store, err = f.openStore(cmd.Context()); err != nil {
				return err
			}
			defer store.Close()
		}
		tokens, err := f.readTokens(cmd.Context(), store)
		if err != nil {
			return err
		}
		return body(cmd.Context(), tokens, args)
	}
}

func listTokens(ctx context.Context, tokens *relay.Tokens, asJSON bool) error {
	all, err := tokens.List(ctx)
	if err != nil {
		return err
	}
	rows, objects := [][]string{{"NAME", "MADE", "STATE"}}, []map[string]any{}
	for _, token := range all {
		rows = append(rows, []string{token.Name, token.Made.Local().Format(time.DateTime), either(token.Revoked, "revoked", "active")})
		objects = append(objects, map[string]any{"name": token.Name, "made": token.Made, "revoked": token.Revoked})
	}
	if asJSON {
		return printJSON(os.Stdout, objects)
	}
	return printTable(os.Stdout, rows)
}

func printToken(token string) {
	fmt.Printf("Token: %s\nIt is shown only now. A host enrols with: assent run --relay ADDRESS --url APP --token %[1]s\n", token)
}
