package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"assent/agent"
	"assent/host/local"
	"assent/source"
	"assent/wire"
)

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what is connected",
		Long:  "Show the host, its relay, the agents, its sources and its devices. The exit status is 0 only while a host is running.",
		Args:  cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	watchFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reply, err := local.Running(cmd.Context(), stateDir, wire.Admin{Status: true})
		switch {
		case errors.Is(err, source.ErrNotRunning) && *asJSON:
			return errors.Join(printJSON(os.Stdout, map[string]bool{"running": false}), err)
		case err != nil:
			return err
		}
		report := statusReport{Status: reply.Status, Agents: checkAgents(cmd, reply.Status)}
		if *asJSON {
			return printJSON(os.Stdout, report)
		}
		return printStatus(report)
	}
	return cmd
}

// statusReport is the host's status, and that of the agents on this computer.
type statusReport struct {
	*wire.Status
	Agents []agentStatus `json:"agents"`
}

type agentStatus struct {
	Name      wire.Source `json:"name"`
	Title     string      `json:"title"`
	Connected bool        `json:"connected"`
	// Problems are the warnings and faults of a connected agent.
	Problems agent.Findings `json:"problems,omitempty"`
}

func checkAgents(cmd *cobra.Command, status *wire.Status) []agentStatus {
	all := []agentStatus{}
	for _, a := range agents(cmd) {
		found := a.Detect()
		one := agentStatus{Name: a.About().Name, Title: a.About().Title, Connected: found.State == stateDir}
		if one.Connected {
			one.Problems = a.Check(cmd.Context(), agent.Host{Status: status}).At(agent.Warning, agent.Fault)
		}
		if found.Where != "" {
			all = append(all, one)
		}
	}
	return append(all, proxyStatus()...)
}

func printStatus(status statusReport) error {
	rows := [][]string{
		{"Host", fmt.Sprintf("%s, version %s, process %d", status.Name, status.Version, status.PID)},
		{"App", status.URL},
		{"Relay", status.Relay + either(status.Linked, " (connected)", " (out of reach)")},
		{"Waiting", strconv.Itoa(status.Waiting)},
	}
	if state := status.Address; state != nil && state.Fault+state.Warning != "" {
		rows = append(rows, []string{"Address", state.Fault + state.Warning})
	}
	for _, a := range status.Agents {
		rows = append(rows, []string{"Agent", a.Title + either(a.Connected, " is connected", " is not connected: `assent connect "+string(a.Name)+"` connects it")})
		for _, problem := range a.Problems {
			rows = append(rows, []string{"", problem.Detail + ". " + problem.Remedy})
		}
	}
	for _, source := range status.Sources {
		rows = append(rows, []string{"Source", describeSource(source)})
		for _, fault := range source.Faults {
			rows = append(rows, []string{"", fault})
		}
	}
	if len(status.Sources) == 0 {
		rows = append(rows, []string{"Source", "none is connected now"})
	}
	for _, profile := range status.Profiles {
		rows = append(rows, []string{"Profile", profile.Name + ": " + cmp.Or(profile.Fault, "approvals "+string(profile.Mode))})
	}
	for _, fault := range status.Faults {
		rows = append(rows, []string{"Fault", fault})
	}
	if err := printTable(os.Stdout, rows); err != nil {
		return err
	}
	fmt.Println()
	return printDevices(status.Status)
}

func describeSource(source wire.SourceHello) string {
	text := string(source.Source)
	if source.Release != "" {
		text += " " + source.Release
	}
	if source.Profile != "" {
		text += ", profile " + source.Profile
	}
	return fmt.Sprintf("%s, process %d", text, source.PID)
}
