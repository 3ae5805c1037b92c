package main

import (
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/agent"
	"assent/setup"
	"assent/setup/acme"
	"assent/setup/console"
	"assent/setup/invite"
)

// exitStopped is the shell's status for a program that Ctrl-C ended.
const exitStopped = 130

// addressFlags are read as one: giving any of them replaces the whole saved address.
var addressFlags = []string{"tailscale", "url", "acme", "relay", "token", "local"}

// acmeFlags adds the flags of the host's own HTTPS, and returns a function that reads them.
func acmeFlags(cmd *cobra.Command) func(url string, log *slog.Logger) acme.Options {
	var options acme.Options
	flags := cmd.Flags()
	flags.BoolVar(&options.On, "acme", false, "serve --url with a certificate from Let's Encrypt, and accept its terms")
	flags.StringVar(&options.Listen, "acme-listen", "", "`address` that public port 443 leads to (default \":443\")")
	flags.StringVar(&options.Directory, "acme-directory", "", "`URL` of another ACME authority")
	return func(url string, log *slog.Logger) acme.Options {
		options.Home, options.URL, options.Log = stateDir, url, log
		return options
	}
}

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Choose an address, connect your agents and pair your phone",
		Long: `Choose how your phone reaches this computer, connect your agents, pair the phone
and test a banner.

A flag answers its question. Without a terminal nothing is asked, and only this
computer can connect unless a flag says otherwise. Every flag of "assent run" works
here, and is saved for that command and for the service. It is safe to run again.`,
		Example: `  assent setup
  assent setup --tailscale built-in
  assent setup --tailscale funnel --service --yes
  assent setup --url https://example.org/assent/
  assent setup --url assent.example.org --acme
  assent setup --relay relay.example.org --token TOKEN --url app.example.org`,
	}
	readHost, readACME := daemonFlags(cmd), acmeFlags(cmd)
	var hostFlags []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		hostFlags = append(hostFlags, flag.Name)
		service, _, _ := strings.Cut(flag.Name, "-")
		flag.Hidden = slices.Contains([]string{"apns", "fcm", "jev", "push"}, service)
	})
	options, readAnswers := answerFlags(cmd)
	typed := watchTyped(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if options.Host, err = readHost(); err != nil {
			return err
		}
		screen := standardConsole()
		if cmd.Flag("verbose").Value.String() != "true" && screen.Live {
			options.Host.Log = slog.New(slog.NewTextHandler(screen, &slog.HandlerOptions{Level: slog.LevelWarn}))
		}
		given := givenFlags(cmd.Flags(), typed)
		options.ACME, options.Settings = readACME("", options.Host.Log), settingsOf(given, typed, hostFlags)
		if err := readAnswers(given); err != nil {
			return err
		}
		return stopped(setup.Run(cmd.Context(), screen, *options), "stopped: `assent setup` carries on from here")
	}
	return cmd
}

// answerFlags adds the flags that answer setup's questions. It returns the options, and a function that fills them from those flags.
func answerFlags(cmd *cobra.Command) (*setup.Options, func(given map[string]string) error) {
	options, flags := &setup.Options{}, cmd.Flags()
	flags.String("tailscale", "", "get this `kind` of address from Tailscale: built-in (public, nothing to install), funnel (public) or serve (your tailnet)")
	flags.StringVar(&options.AuthKey, "auth-key", "", "Tailscale auth `key` that signs the built-in address in (better set as ASSENT_AUTH_KEY)")
	flags.Bool("local", false, "let only this computer connect")
	flags.BoolVar(&options.TrustRelay, "trust-relay", false, "load the app from the relay, whose operator can then read what it shows")
	flags.BoolVarP(&options.Yes, "yes", "y", false, "take every suggestion, but make nothing public")
	connectFlags(cmd)
	for _, a := range agents(cmd) {
		flags.Bool("no-"+string(a.About().Name), false, "leave "+a.About().Title+" alone")
	}
	flags.BoolVar(&options.NoCheck, "no-check", false, "use the address without checking that it leads here")
	flags.BoolVar(&options.NoTest, "no-test", false, "send no test banner")
	service := flags.Bool("service", false, "run in the background and at every login (or --service=false)")
	mode := flags.String("mode", "", "set Hermes's approval `mode`: smart, manual or off")
	readEdit := approvalFlags(cmd)
	_ = cmd.RegisterFlagCompletionFunc("tailscale", cobra.FixedCompletions([]string{setup.BuiltIn, setup.Funnel, setup.Serve}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions([]string{"smart", "manual", "off"}, cobra.ShellCompDirectiveNoFileComp))
	return options, func(given map[string]string) (err error) {
		options.Config = config
		options.Agents = slices.DeleteFunc(agents(cmd), func(a agent.Agent) bool { return flagText(cmd, "no-"+string(a.About().Name)) == "true" })
		if flags.Changed("service") {
			options.Service = service
		}
		if options.Approvals, err = readEdit(*mode); err != nil {
			return err
		}
		options.Address, err = addressOf(given, options.ACME.Listen)
		return err
	}
}

// watchTyped returns a set that is filled, when cmd runs, with the names of the flags on the command line.
func watchTyped(cmd *cobra.Command) map[string]bool {
	typed := map[string]bool{}
	// Arguments are checked before the environment and the config file fill the other flags.
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		cmd.Flags().Visit(func(flag *pflag.Flag) { typed[flag.Name] = true })
		return cobra.NoArgs(cmd, args)
	}
	return typed
}

// givenFlags returns the flags that were typed or are in the environment, as against those in the config file.
func givenFlags(flags *pflag.FlagSet, typed map[string]bool) map[string]string {
	given := map[string]string{}
	flags.Visit(func(flag *pflag.Flag) {
		if !typed[flag.Name] && os.Getenv(variableOf(flag.Name)) == "" {
			return
		}
		given[flag.Name] = flag.Value.String()
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			given[flag.Name] = strings.Join(list.GetSlice(), ",")
		}
	})
	return given
}

// settingsOf returns the given flags of the host that are saved beside the address.
func settingsOf(given map[string]string, typed map[string]bool, hostFlags []string) map[string]string {
	settings := maps.Clone(given)
	maps.DeleteFunc(settings, func(name, _ string) bool {
		// A flag from a variable is not saved, since it may be a key that its owner keeps off the disk.
		// --listen is the exception, because the saved address depends on it.
		private := !typed[name] && name != "listen"
		return private || !slices.Contains(hostFlags, name) || slices.Contains(addressFlags, name) || name == "verbose" || savedByConnect(name)
	})
	for _, name := range []string{"apns-key", "fcm-credentials"} {
		if path, err := filepath.Abs(settings[name]); err == nil && settings[name] != "" {
			settings[name] = path
		}
	}
	return settings
}

func addressOf(given map[string]string, acmeListen string) (*setup.Address, error) {
	if !slices.ContainsFunc(addressFlags, func(name string) bool { return given[name] != "" && given[name] != "false" }) {
		return nil, nil //nolint:nilnil // Setup asks for an address that was not given.
	}
	a := &setup.Address{Tailscale: given["tailscale"], URL: given["url"], ACME: given["acme"] == "true", Relay: given["relay"], Token: given["token"]}
	if given["local"] == "true" && *a != (setup.Address{}) {
		return nil, errors.New("--local lets only this computer connect: leave out the other address")
	}
	if a.ACME {
		a.ACMEListen = acmeListen
	}
	return a, a.Tidy()
}

func standardConsole() *console.Console { return console.Standard(invite.Colourful(os.Stdout)) }

// stopped turns a person's Ctrl-C into a message and the usual status.
func stopped(err error, message string) error {
	if errors.Is(err, console.ErrStopped) {
		return &exitError{status: exitStopped, message: message}
	}
	return err
}

// bare is `assent` alone: setup until a phone is paired, and the host from then on.
func bare(root *cobra.Command, _ []string) error {
	next, err := setup.Next(root.Context(), standardConsole(), stateDir, config)
	if next == "" || err != nil {
		return stopped(err, "stopped")
	}
	return runAs(root, next)
}

// runAs runs a top-level command in place of another, with the flags of the environment and the config file.
func runAs(from *cobra.Command, name string) error {
	cmd, _, err := from.Root().Find([]string{name})
	if err != nil {
		return err
	}
	cmd.SetContext(from.Context())
	if err := fillFlags(cmd.Flags()); err != nil {
		return err
	}
	return cmd.RunE(cmd, nil)
}
