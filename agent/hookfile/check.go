package hookfile

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"assent/agent"
	"assent/internal/home"
	"assent/internal/shellword"
)

// Folder returns an agent's folder: the one that a variable names, or else the usual one in the user's home.
// If there is no home the path is relative, and File refuses to use it.
func Folder(variable, usual string) string {
	if dir := strings.TrimSpace(os.Getenv(variable)); dir != "" {
		dir, _ = filepath.Abs(dir)
		return dir
	}
	user, _ := os.UserHomeDir()
	return filepath.Join(user, usual)
}

// Detect looks for the agent's folder and its program.
func (f File) Detect(program string) agent.Presence {
	found := agent.Presence{Where: filepath.Dir(f.Path)}
	if !filepath.IsAbs(f.Path) {
		return agent.Presence{Obstacle: errNoHome}
	}
	if n, err := f.readNote(); err != nil || len(n.Made) > 0 {
		found.State = f.State
	}
	_, noFolder := os.Stat(found.Where)
	if _, noProgram := exec.LookPath(program); noFolder != nil && noProgram != nil && found.State == "" {
		return agent.Presence{Obstacle: fmt.Errorf("there is no %s here", f.Bot)}
	}
	return found
}

// Place returns the numbers of a hook's group and handler, as in "0:0", or "" if the file does not have it.
func (f File) Place(hook Hook) string {
	_, d, err := readSettings(f.Path)
	if err != nil || f.find(d, hook) == nil {
		return ""
	}
	chain := f.find(d, hook)
	return fmt.Sprintf("%d:%d", slices.Index(d.children(chain[groupAt-1]), chain[groupAt]), slices.Index(d.children(chain[handlerAt-1]), chain[handlerAt]))
}

// Missing returns the events whose hooks are not in the file.
func (f File) Missing() (events []string) {
	_, d, err := readSettings(f.Path)
	for _, hook := range f.Hooks {
		if err != nil || f.find(d, hook) == nil {
			events = append(events, hook.Event)
		}
	}
	return slices.Compact(events)
}

// Disconnect calls Remove, and says what that did.
func (f File) Disconnect() (said agent.Findings, err error) {
	changed, err := f.Remove()
	for _, path := range changed {
		said.OK("hook", fmt.Sprintf("Disconnected %s (%s).", f.Bot, path))
	}
	if said == nil && err == nil {
		said.OK("hook", fmt.Sprintf("%s was not connected (%s).", f.Bot, f.Path))
	}
	return said, err
}

// Check says whether the file has every hook for this state folder, and names the adapter's recent faults.
// obstacles are the agent's own reasons for which it will not run the hooks.
func (f File) Check(obstacles agent.Findings) (found agent.Findings) {
	connect := "Run `assent connect " + string(f.Source) + "`."
	_, d, err := readSettings(f.Path)
	if err != nil {
		found.Warn("hook", err.Error(), "Mend that. "+connect)
		return found
	}
	chains := f.chains(d)
	if chains == nil {
		found.Warn("hook", f.Bot+" has no hook in "+f.Path+", so it does not ask through Assent", connect)
		return found
	}
	program, folder, _ := strings.Cut(strings.TrimSuffix(d.command(chains[0][handlerAt]), listenFlag), f.signature())
	program, state := shellword.Unquote(program), home.Dir(filepath.FromSlash(shellword.Unquote(folder)))
	_, gone := os.Stat(program)
	switch missing := f.Missing(); {
	case state != f.State:
		found.Warn("hook", f.Bot+" asks through the Assent of "+string(state), connect)
	case gone != nil:
		found.Fault("hook", f.Bot+"'s hook runs "+program+", which is gone", connect)
	case missing != nil:
		found.Warn("hook", f.Bot+" lacks the hooks for "+strings.Join(missing, ", ")+", which rules, the safety net and runs need", connect)
	}
	found = append(found, obstacles...)
	found.WarnOfFaults(f.Adapter)
	if found == nil {
		found.OK("hook", f.Bot+" has it in "+f.Path)
	}
	return found
}
