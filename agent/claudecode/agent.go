package claudecode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"assent/agent"
	"assent/internal/home"
)

// Agent is Claude Code, as setup and doctor see it.
type Agent struct {
	// State is Assent's state folder.
	State home.Dir
}

// About implements agent.Agent.
func (Agent) About() agent.About {
	return agent.About{Name: Source, Title: "Claude Code", Changes: "Its settings.json gets a hook for permission requests, and one that applies your rules."}
}

// Detect implements agent.Agent.
func (a Agent) Detect() agent.Presence {
	path, err := SettingsPath()
	found := agent.Presence{Where: filepath.Dir(path), Obstacle: err}
	if n, err := readNote(a.State); err != nil || len(n.Made) > 0 {
		found.State, found.RuleGap = a.State, ruleGap(path)
	}
	_, noFolder := os.Stat(found.Where)
	if _, noProgram := exec.LookPath("claude"); noFolder != nil && noProgram != nil && found.State == "" {
		return agent.Presence{Obstacle: cmp.Or(err, errors.New("there is no Claude Code here"))}
	}
	return found
}

// ruleGap says why the rules are not applied to every call, or nothing if they are.
func ruleGap(settingsPath string) string {
	if _, d, err := readSettings(settingsPath); err != nil || findHook(d, eventToolUse) == nil {
		return "Rules hold only for the calls that it asks about. Run “assent connect claude-code” on the computer to apply them to all."
	}
	if len(hookBlocks(settingsPath).At(agent.Fault)) > 0 {
		return "Its settings turn hooks off, so no rule holds. Run “assent doctor” on the computer."
	}
	return ""
}

// Connect implements agent.Agent.
func (a Agent) Connect(_ context.Context, host agent.Host) (said agent.Findings, err error) {
	path, err := SettingsPath()
	if err != nil {
		return nil, err
	}
	changed, err := Connect(a.State, path, host.Program)
	if err != nil {
		return nil, err
	}
	blocks := hookBlocks(path)
	switch {
	case len(blocks.At(agent.Fault)) > 0:
		said.OK("hook", fmt.Sprintf("The hook is in %s, but Claude Code will not run it yet.", path))
	case !changed:
		said.OK("hook", fmt.Sprintf("Already connected: Claude Code (%s).", path))
	case blocks != nil:
		said.OK("hook", fmt.Sprintf("Connected Claude Code (%s).", path))
	default:
		said.OK("hook", fmt.Sprintf("Connected Claude Code (%s). Its prompts now go to your devices too, and the first answer wins.", path))
	}
	return append(said, blocks...), nil
}

// Disconnect implements agent.Agent.
func (a Agent) Disconnect(context.Context) (said agent.Findings, err error) {
	path, err := SettingsPath()
	if err != nil {
		return nil, err
	}
	changed, err := Disconnect(a.State, path)
	for _, path := range changed {
		said.OK("hook", fmt.Sprintf("Disconnected Claude Code (%s).", path))
	}
	if said == nil && err == nil {
		said.OK("hook", fmt.Sprintf("Claude Code was not connected (%s).", path))
	}
	return said, err
}

// Check implements agent.Agent.
func (a Agent) Check(context.Context, agent.Host) (found agent.Findings) {
	const connect = "Run `assent connect claude-code`."
	path, pathErr := SettingsPath()
	_, d, err := readSettings(path)
	if err := cmp.Or(pathErr, err); err != nil {
		found.Warn("hook", err.Error(), "Mend that, and run `assent connect claude-code`.")
		return found
	}
	program, state := installedHook(d)
	_, missing := os.Stat(program)
	switch {
	case program == "":
		found.Warn("hook", "Claude Code has no hook in "+path+", so its prompts stay on the computer", connect)
	case state != a.State:
		found.Warn("hook", "Claude Code asks through the Assent of "+string(state), connect)
	case missing != nil:
		found.Fault("hook", "Claude Code's hook runs "+program+", which is gone", connect)
	case findHook(d, eventToolUse) == nil:
		found = hookBlocks(path)
		found.Warn("hook", "Claude Code has no "+eventToolUse+" hook, so your rules hold only for the calls that it asks about", connect)
	default:
		found = hookBlocks(path)
	}
	if found == nil {
		found.OK("hook", "Claude Code has it in "+path)
	}
	return found
}

// Hook implements agent.Hooked.
func (a Agent) Hook(ctx context.Context, input io.Reader) ([]byte, error) {
	return Hook(ctx, a.State, input)
}
