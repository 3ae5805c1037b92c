// Package claudecode lets Claude Code ask through Assent.
//
// Connect adds hooks to the user's settings. Claude Code starts a new process for each, and shows its own prompt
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
func configDir() (string, error) { return hookfile.Folder("CLAUDE_CONFIG_DIR", ".claude") }

func (a Agent) adapter() source.Adapter {
	return source.Adapter{State: a.State, Asker: wire.Asker{Source: Source, Bot: title}}
}

// settings returns the user's settings file, which need not exist.
func (a Agent) settings() (hookfile.File, error) {
	dir, err := configDir()
	return hookfile.File{Adapter: a.adapter(), Path: filepath.Join(dir, "settings.json"), Hooks: hooks}, err
}

// About implements agent.Agent.
func (Agent) About() agent.About {
	return agent.About{Name: Source, Title: title, Changes: "Its settings.json gets hooks for its prompts, its tool calls and its turns."}
}

// Detect implements agent.Agent.
func (a Agent) Detect() agent.Presence {
	file, err := a.settings()
	found := file.Detect("claude", err)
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
	if len(hookBlocks(file.Path).At(agent.Fault)) > 0 {
		return "Its settings turn hooks off, so no rule holds. Run “assent doctor” on the computer."
	}
	return ""
}

// Connect implements agent.Agent.
func (a Agent) Connect(_ context.Context, host agent.Host) (said agent.Findings, err error) {
	file, err := a.settings()
	if err != nil {
		return nil, err
	}
	changed, err := file.Install(host.Program)
	if err != nil {
		return nil, err
	}
	blocks := hookBlocks(file.Path)
	switch {
	case len(blocks.At(agent.Fault)) > 0:
		said.OK("hook", fmt.Sprintf("The hook is in %s, but Claude Code will not run it yet.", file.Path))
	case !changed:
		said.OK("hook", fmt.Sprintf("Already connected: Claude Code (%s).", file.Path))
	case blocks != nil:
		said.OK("hook", fmt.Sprintf("Connected Claude Code (%s).", file.Path))
	default:
		said.OK("hook", fmt.Sprintf("Connected Claude Code (%s). Its prompts now go to your devices too, and the first answer wins.", file.Path))
	}
	return append(said, blocks...), nil
}

// Disconnect implements agent.Agent.
func (a Agent) Disconnect(context.Context) (agent.Findings, error) {
	file, err := a.settings()
	if err != nil {
		return nil, err
	}
	said, err := file.Disconnect()
	return said, errors.Join(err, os.RemoveAll(a.State.Path(sessionsDir)))
}

// Check implements agent.Agent.
func (a Agent) Check(context.Context, agent.Host) (found agent.Findings) {
	file, err := a.settings()
	if err != nil {
		found.Warn("hook", err.Error(), "Mend that, and run `assent connect claude-code`.")
		return found
	}
	return file.Check(hookBlocks(file.Path))
}
