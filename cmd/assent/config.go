package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assent/internal/home"
	"assent/setup"
)

// config is the config file, read once before any command runs.
var config home.Config

func variableOf(flag string) string {
	return "ASSENT_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// ownKeys gives flags the config keys "PREFIX-NAME", because in the config file their plain names belong to the host's flags.
func ownKeys(flags *pflag.FlagSet, prefix string, names ...string) {
	for _, name := range names {
		flags.Lookup(name).Annotations = map[string][]string{"key": {prefix + "-" + name}}
	}
}

func keyOf(flag *pflag.Flag) string {
	return cmp.Or(strings.Join(flag.Annotations["key"], ""), flag.Name)
}

// nameStrayKeys points out the keys of the config file that no command reads, such as a misspelt one.
func nameStrayKeys(root *cobra.Command) {
	stray := maps.Clone(config)
	delete(stray, setup.TargetKey)
	read := func(flag *pflag.Flag) { delete(stray, keyOf(flag)) }
	walk(root, func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(read)
		cmd.PersistentFlags().VisitAll(read)
	})
	for _, key := range slices.Sorted(maps.Keys(stray)) {
		root.PrintErrf("assent: %s: no command has a setting %q, so it does nothing\n", stateDir.ConfigPath(), key)
	}
}

// pathKeys returns the config keys that name a path on this computer: those of the flags whose help calls their value a file, a folder or a program.
func pathKeys(root *cobra.Command) []string {
	keys := map[string]bool{}
	walk(root, func(cmd *cobra.Command) {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if value, _ := pflag.UnquoteUsage(flag); slices.Contains([]string{"file", "folder", "program"}, value) {
				keys[keyOf(flag)] = true
			}
		})
	})
	return slices.Sorted(maps.Keys(keys))
}

// fillFlags sets each flag that is not on the command line. The value comes from the first of these that has one:
// the flag's ASSENT_ variable, the other program's variable in its annotation, and its key in the config file.
func fillFlags(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		values, origin := config[keyOf(flag)], stateDir.ConfigPath()
		for _, variable := range append(flag.Annotations["variable"], variableOf(flag.Name)) {
			if value := strings.TrimSpace(os.Getenv(variable)); value != "" {
				values, origin = []string{value}, variable
			}
		}
		for _, value := range values {
			if setErr := flags.Set(flag.Name, value); setErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", origin, setErr))
			}
		}
	})
	return err
}
