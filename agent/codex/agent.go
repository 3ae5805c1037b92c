// Package codex lets Codex ask through Assent.
//
//	Codex's terminal ◀─ Unix socket ─▶ `assent codex` ◀─ pipes ─▶ codex app-server ─▶ PreToolUse hook
//	                                          │                                             │
//	                                          └────── prompts and runs ──▶ host ◀── checks ─┘
//
// Codex shows no prompt while a permission hook runs, so its prompts are taken from its app server. The one
// hook, which Connect installs, applies the rules, the safety net and the guard, also to a plain `codex`.
package codex

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"assent/agent"
	"assent/agent/hookfile"
	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// Source is Codex's name as a source.
const Source wire.Source = "codex"

const title = "Codex"

const trustHook = "Start Codex, and trust the hook when it asks, or with /hooks."

// Agent is Codex, as setup and doctor see it.
type Agent struct {
	// State is Assent's state folder.
	State home.Dir
}

func (a Agent) adapter() source.Adapter {
	return source.Adapter{State: a.State, Asker: wire.Asker{Source: Source, Bot: title}}
}

// hooks returns hooks.json in $CODEX_HOME, or else in ~/.codex. It need not exist.
func (a Agent) hooks() hookfile.File {
	path := filepath.Join(hookfile.Folder("CODEX_HOME", ".codex"), "hooks.json")
	return hookfile.File{Adapter: a.adapter(), Path: path, Hooks: []hookfile.Hook{{Event: eventToolUse}}}
}

// trusted reports whether Codex's settings have an entry for a PreToolUse hook in the file. Codex runs no hook that its user has not trusted.
func trusted(file hookfile.File) bool {
	settings, _ := os.ReadFile(filepath.Join(filepath.Dir(file.Path), "config.toml"))
	return strings.Contains(string(settings), "hooks.json:pre_tool_use:"+file.Place(file.Hooks[0]))
}

// About implements agent.Agent.
func (Agent) About() agent.About {
	return agent.About{Name: Source, Title: title, Changes: "Its hooks.json gets a hook for its tool calls. You then start it with `assent codex`."}
}

// Detect implements agent.Agent.
func (a Agent) Detect() agent.Presence {
	file := a.hooks()
	found := file.Detect("codex")
	if found.State != "" && (file.Missing() != nil || !trusted(file)) {
		found.RuleGap = "Rules hold only for the calls that it asks about, until its hook is installed and trusted. Run “assent status” on the computer."
	}
	return found
}

// Connect implements agent.Agent.
func (a Agent) Connect(_ context.Context, host agent.Host) (said agent.Findings, err error) {
	file := a.hooks()
	changed, err := file.Install(host.Program)
	if err != nil {
		return nil, err
	}
	done := "Already connected:"
	if changed {
		done = "Connected"
	}
	said.OK("hook", fmt.Sprintf("%s Codex (%s). Start it with `assent codex`, and its prompts go to your devices too.", done, file.Path))
	if changed || !trusted(file) {
		said.OK("hook", trustHook)
	}
	return said, nil
}

// Disconnect implements agent.Agent.
func (a Agent) Disconnect(context.Context) (agent.Findings, error) {
	return a.hooks().Disconnect()
}

// Check implements agent.Agent.
func (a Agent) Check(context.Context, agent.Host) (found agent.Findings) {
	file := a.hooks()
	if _, err := exec.LookPath("codex"); err != nil {
		found.Warn("program", "Codex cannot be found: "+err.Error(), "Put `codex` on PATH, where `assent codex` looks for it.")
	}
	if file.Missing() == nil && !trusted(file) {
		found.Warn("hook", "Codex has not been told to trust its hook, so rules and the safety net hold only for the calls that it asks about", trustHook)
	}
	return file.Check(found)
}
