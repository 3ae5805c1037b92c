// Package claudecode lets Claude Code ask through Assent.
//
// Connect adds hooks to the user's settings. Claude Code starts a new process for each hook, and shows its own prompt
// all the while. hook.go has what each event does, and session.go what the processes of one session tell each other.
package claudecode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"assent/agent"
	"assent/agent/hookfile"
	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// Source is Claude Code's name as a source.
const Source wire.Source = "claude-code"

const title = "Claude Code"

// Agent is Claude Code, as setup and doctor see it.
type Agent struct {
	// State is Assent's state folder.
	State home.Dir
}

// configDir returns $CLAUDE_CONFIG_DIR, or else ~/.claude.
func configDir() string { return hookfile.Folder("CLAUDE_CONFIG_DIR", ".claude") }

func (a Agent) adapter() source.Adapter {
	return source.Adapter{State: a.State, Asker: wire.Asker{Source: Source, Bot: title}}
}

// settings returns the user's settings file, which need not exist.
func (a Agent) settings() hookfile.File {
	return hookfile.File{Adapter: a.adapter(), Path: filepath.Join(configDir(), "settings.json"), Hooks: hooks}
}

// About implements agent.Agent.
func (Agent) About() agent.About {
	return agent.About{Name: Source, Title: title, Changes: "Its settings.json gets hooks for its prompts, its tool calls and its turns."}
}

// Detect implements agent.Agent.
func (a Agent) Detect() agent.Presence {
	file := a.settings()
	found := file.Detect("claude")
	if found.State != "" {
		found.RuleGap = ruleGap(file)
	}
	return found
}

// ruleGap says why the rules are not applied to every call, or nothing if they are.
func ruleGap(file hookfile.File) string {
	if slices.Contains(file.Missing(), eventToolUse) {
		return "Rules hold only for the calls that it asks about. Run “assent connect claude-code” on the computer to apply them to all."
	}
	if len(hookObstacles(file.Path).At(agent.Fault)) > 0 {
		return "Its settings turn hooks off, so no rule holds. Run “assent doctor” on the computer."
	}
	return ""
}

// Connect implements agent.Agent.
func (a Agent) Connect(_ context.Context, host agent.Host) (said agent.Findings, err error) {
	file := a.settings()
	changed, err := file.Install(host.Program)
	if err != nil {
		return nil, err
	}
	obstacles := hookObstacles(file.Path)
	switch {
	case len(obstacles.At(agent.Fault)) > 0:
		said.OK("hook", fmt.Sprintf("The hook is in %s, but Claude Code will not run it yet.", file.Path))
	case !changed:
		said.OK("hook", fmt.Sprintf("Already connected: Claude Code (%s).", file.Path))
	case obstacles != nil:
		said.OK("hook", fmt.Sprintf("Connected Claude Code (%s).", file.Path))
	default:
		said.OK("hook", fmt.Sprintf("Connected Claude Code (%s). Its prompts now go to your devices too, and the first answer wins.", file.Path))
	}
	return append(said, obstacles...), nil
}

// Disconnect implements agent.Agent.
func (a Agent) Disconnect(context.Context) (agent.Findings, error) {
	said, err := a.settings().Disconnect()
	return said, errors.Join(err, os.RemoveAll(a.State.Path(sessionsDir)))
}

// Check implements agent.Agent.
func (a Agent) Check(context.Context, agent.Host) agent.Findings {
	file := a.settings()
	return file.Check(hookObstacles(file.Path))
}
