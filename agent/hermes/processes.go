package hermes

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"assent/wire"
)

const (
	terminalName = "hermes"
	gatewayName  = "hermes gateway"
	// startTime is how long a terminal or a gateway may take to load the plugin.
	startTime = time.Minute
)

// runsNoTools are commands of Hermes that can stay open for long, and need no plugin.
var runsNoTools = strings.Fields("auth config doctor login logs model plugins profile sessions setup skills status tools update")

// Process is a Hermes that is running.
type Process struct {
	PID int
	// Name is how it was started, such as "hermes gateway". It has no argument that could be private.
	Name    string
	Started time.Time
	// heard says that the host has a hello from the process, or from the child that a terminal runs its tools in.
	heard bool
}

func (p Process) String() string { return fmt.Sprintf("`%s` (process %d)", p.Name, p.PID) }

func (p Process) restart() string {
	if p.Name == gatewayName {
		return "Restart " + p.String() + " with `hermes gateway restart`. Opening `hermes` again does not restart it."
	}
	return "Restart " + p.String() + "."
}

// remedy says how a process that lacks the plugin gets it.
func (p Process) remedy() string {
	if p.Name == gatewayName {
		return "Run `assent connect hermes`, which loads the plugin into it, or `hermes gateway restart`."
	}
	return p.restart()
}

// hellos returns the Hello messages that Hermes's plugin has sent the host. status may be nil.
func hellos(status *wire.Status) []wire.SourceHello {
	if status == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(status.Sources), func(hello wire.SourceHello) bool { return hello.Source != Source })
}

// lacksPlugin reports whether a process runs without the plugin. With no host to ask, only the process's start time is used.
func (h Home) lacksPlugin(p Process, status *wire.Status) bool {
	installed, err := os.Stat(h.addressPath(DefaultProfile))
	// A process's start time is known only to the second.
	startedBefore := err == nil && p.Started.Before(installed.ModTime().Add(time.Second))
	// Hermes's servers load plugins with their first session, so their silence says nothing.
	silent := status != nil && time.Since(p.Started) > startTime && (p.Name == terminalName || p.Name == gatewayName)
	return !p.heard && (startedBefore || silent)
}

// running returns this user's processes that run tools for this home. status may be nil.
func (h Home) running(ctx context.Context, status *wire.Status) (found []Process) {
	heard, parentOfHeard, terminalsAreClients := map[int]bool{}, map[int]bool{}, false
	for _, hello := range hellos(status) {
		heard[hello.PID], terminalsAreClients = true, terminalsAreClients || runsToolsInGateway(hello.Release)
		// `hermes --tui` starts Node, which starts the Python that runs the tools.
		pid := int32(hello.PID)
		for range 2 {
			pid, _ = (&process.Process{Pid: pid}).PpidWithContext(ctx)
			parentOfHeard[int(pid)] = true
		}
	}
	all, _ := process.ProcessesWithContext(ctx)
	for _, p := range all {
		args, _ := p.CmdlineSliceWithContext(ctx)
		name, pid := nameOf(args), int(p.Pid)
		if name == "" || name == terminalName && terminalsAreClients && !heard[pid] || homeOf(ctx, p) != resolved(h) {
			continue
		}
		started, _ := p.CreateTimeWithContext(ctx)
		found = append(found, Process{PID: pid, Name: name, Started: time.UnixMilli(started), heard: heard[pid] || name == terminalName && parentOfHeard[pid]})
	}
	return found
}

// runsToolsInGateway reports whether a version's terminal is only a client of its gateway.
func runsToolsInGateway(release string) bool {
	version := make([]int, 3)
	_, _ = fmt.Sscanf(release, "%d.%d.%d", &version[0], &version[1], &version[2])
	return slices.Compare(version, []int{0, 22, 3}) >= 0
}

// homeOf returns the home that a process was started with, or "" if the process is another user's.
func homeOf(ctx context.Context, p *process.Process) string {
	if users, err := p.UidsWithContext(ctx); err != nil || len(users) == 0 || int(users[0]) != os.Getuid() {
		return ""
	}
	environment, _ := p.EnvironWithContext(ctx)
	getenv := func(name string) string {
		for _, entry := range environment {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return strings.TrimSpace(value)
			}
		}
		return ""
	}
	dir := cmp.Or(getenv("HERMES_HOME"), usualHome(getenv))
	if !filepath.IsAbs(dir) && !strings.HasPrefix(dir, "~") {
		working, _ := p.CwdWithContext(ctx)
		dir = filepath.Join(working, dir)
	}
	found, err := Find(dir)
	if err != nil {
		return ""
	}
	return resolved(found)
}

func resolved(h Home) string {
	path, _ := filepath.EvalSymlinks(string(h))
	return cmp.Or(path, string(h))
}

// nameOf returns the Name of a command line, or "" if it is not that of a Hermes that runs tools.
func nameOf(args []string) string {
	if len(args) > 0 && strings.HasPrefix(strings.ToLower(filepath.Base(args[0])), "python") {
		args = args[1:]
		for len(args) > 0 && strings.HasPrefix(args[0], "-") {
			args = args[1:]
		}
	}
	if len(args) == 0 || !isHermes(args[0]) {
		return ""
	}
	for i, arg := range args[1:] {
		switch {
		case slices.Contains([]string{"-p", "--profile", "-m", "--model", "-q", "--query"}, args[i]):
		case slices.Contains([]string{"gateway", "serve", "dashboard", "acp"}, arg):
			return "hermes " + arg
		case slices.Contains(runsNoTools, arg) || arg == "--run-module":
			return ""
		case arg == "chat":
			return terminalName
		}
	}
	return terminalName
}

// isHermes recognises Hermes by its program, its module, or the script that its installer's launcher gives to `python -I -c`.
func isHermes(word string) bool {
	launcher := strings.Contains(word, "import hermes_bootstrap") && strings.Contains(word, "hermes_cli.main")
	return launcher || strings.TrimSuffix(filepath.Base(word), ".exe") == "hermes" || strings.HasSuffix(word, "hermes_cli.main")
}
