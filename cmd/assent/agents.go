package main

import (
	"os"
	"slices"

	"github.com/spf13/cobra"

	"assent/agent"
	"assent/agent/claudecode"
	"assent/agent/codex"
	"assent/agent/hermes"
	"assent/agent/opencode"
	"assent/wire"
)

// agents returns every agent that Assent can connect, as the flags of cmd describe it. This is the
// one list of them. Before the flags are read, only About may be called.
func agents(cmd *cobra.Command) []agent.Agent {
	return []agent.Agent{
		hermesAt(cmd, flagText(cmd, hermes.HomeKey)),
		claudecode.Agent{State: stateDir},
		codex.Agent{State: stateDir},
		opencode.Agent{State: stateDir, Output: os.Stdout},
	}
}

// everyAgent returns what agents does, and also an agent for each place where one may have been connected earlier.
func everyAgent(cmd *cobra.Command) []agent.Agent {
	return append(agents(cmd), hermesAt(cmd, config.Get(hermes.HomeKey)), hermesAt(cmd, ""))
}

func hermesAt(cmd *cobra.Command, dir string) agent.Agent {
	return &hermes.Agent{
		State: stateDir, Dir: dir, Saved: config.Get(hermes.HomeKey),
		Program: flagText(cmd, "hermes"), AllowReplies: flagText(cmd, "allow-replies") == "true",
	}
}

// placeFlags adds the flags that say where agents are. Given names, it adds only the flags of those agents.
func placeFlags(cmd *cobra.Command, names ...wire.Source) {
	if len(names) == 0 || slices.Contains(names, hermes.Source) {
		cmd.Flags().String(hermes.HomeKey, "", "Hermes's `folder` (default: $HERMES_HOME, the one that was connected, or its usual place)")
		cmd.Flag(hermes.HomeKey).Annotations = map[string][]string{"variable": {"HERMES_HOME"}}
	}
}

// connectFlags adds the flags that say how an agent is connected: one agent's to its `connect` command, and every agent's to `setup`.
func connectFlags(cmd *cobra.Command) {
	if cmd.Name() == string(hermes.Source) || cmd.Name() == "setup" {
		cmd.Flags().Bool("allow-replies", false, "let your devices send Hermes messages in your name outside its terminal too")
	}
}

// watchFlags adds the flags that say which agents a host watches. The host is often started from
// a shell that belongs to one profile or home, so the agents' own variables do not come first here.
func watchFlags(cmd *cobra.Command) {
	cmd.Flags().String(hermes.HomeKey, "", "Hermes's `folder` (default: the one that was connected)")
}

// programFlags adds the flags that name the agents' executables.
func programFlags(cmd *cobra.Command) {
	cmd.Flags().String("hermes", "", "the hermes `program` (default: the one on PATH)")
}

// savedByConnect reports whether a flag's key in the config file is written by connecting an agent.
func savedByConnect(flag string) bool { return flag == hermes.HomeKey }

// flagText returns the value of a flag, or "" if cmd has no such flag.
func flagText(cmd *cobra.Command, name string) string {
	if flag := cmd.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}
