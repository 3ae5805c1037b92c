// Package opencode connects OpenCode. A small plugin inside it starts `assent hook opencode`, and the two
// exchange lines of JSON over that program's standard streams, so no port is opened.
//
//	agent.go    installing and removing plugin.js
//	bridge.go   the lines to and from the plugin
//	gate.go     the check of each tool call
//	prompts.go  permissions, questions and plans
//	subject.go  what a tool call is about
//	runs.go     runs, Stop and Reply
package opencode

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"assent/agent"
	"assent/internal/atomicfile"
	"assent/internal/home"
	"assent/source"
	"assent/wire"
)

// Source is OpenCode's name as a source.
const Source wire.Source = "opencode"

//go:embed plugin.js
var plugin []byte

// installedLine is the line of plugin.js that Connect fills in.
var installedLine = regexp.MustCompile(`(?m)^const installed = (\{.*\});`)

// installation is what that line holds.
type installation struct {
	Program string   `json:"program"`
	Home    home.Dir `json:"home"`
	// Made are the folders that Connect had to make, the innermost first.
	Made []string `json:"made,omitempty"`
}

func (i installation) plugin() []byte {
	return installedLine.ReplaceAllLiteral(plugin, fmt.Appendf(nil, "const installed = %s;", wire.Marshal(i)))
}

// Agent is OpenCode, as setup and doctor see it.
type Agent struct {
	// State is Assent's state folder.
	State home.Dir
	// Output is where Hook writes to the plugin.
	Output io.Writer
}

func (a Agent) adapter() source.Adapter {
	return source.Adapter{State: a.State, Asker: wire.Asker{Source: Source, Bot: "OpenCode"}}
}

// pluginPath is in the folder from which OpenCode loads plugins for every project, on every system.
func pluginPath() string {
	user, _ := os.UserHomeDir() // Without one, Detect finds no OpenCode.
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(user, ".config")), "opencode", "plugins", "assent.js")
}

// readPlugin returns no text and no error if there is no plugin.
func readPlugin() (found installation, text []byte, err error) {
	text, err = os.ReadFile(pluginPath())
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil, nil
	}
	if line := installedLine.FindSubmatch(text); err == nil && (line == nil || json.Unmarshal(line[1], &found) != nil || found.Program == "") {
		err = fmt.Errorf("%s is not Assent's plugin, and is left as it is: give that file another name", pluginPath())
	}
	return found, text, err
}

// About implements agent.Agent.
func (Agent) About() agent.About {
	return agent.About{Name: Source, Title: "OpenCode", Changes: "Its folder of plugins gets one file. Its settings stay as they are."}
}

// Detect implements agent.Agent.
func (Agent) Detect() agent.Presence {
	dir := filepath.Dir(filepath.Dir(pluginPath()))
	_, noFolder := os.Stat(dir)
	if _, noProgram := exec.LookPath("opencode"); noFolder != nil && noProgram != nil || !filepath.IsAbs(dir) {
		return agent.Presence{Obstacle: errors.New("there is no OpenCode here")}
	}
	found, _, err := readPlugin()
	return agent.Presence{Where: dir, Obstacle: err, State: found.Home}
}

// Connect implements agent.Agent.
func (a Agent) Connect(_ context.Context, host agent.Host) (said agent.Findings, err error) {
	path := pluginPath()
	found, text, err := readPlugin()
	if err != nil {
		return nil, err
	}
	wanted := installation{Program: host.Program, Home: a.State, Made: found.Made}
	if bytes.Equal(text, wanted.plugin()) {
		said.OK("plugin", fmt.Sprintf("Already connected: OpenCode (%s).", path))
		return said, nil
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			wanted.Made = append(wanted.Made, dir)
		}
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), atomicfile.Write(path, wanted.plugin(), 0o600)); err != nil {
		return nil, fmt.Errorf("cannot install OpenCode's plugin: %w", err)
	}
	a.adapter().ForgetFaults()
	said.OK("plugin", fmt.Sprintf("Connected OpenCode (%s). Once you restart it, its prompts go to your devices too, and the first answer wins.", path))
	return said, nil
}

// Disconnect implements agent.Agent.
func (a Agent) Disconnect(context.Context) (said agent.Findings, err error) {
	path := pluginPath()
	found, _, _ := readPlugin() // A file that is not Assent's names no program.
	if found.Program == "" {
		said.OK("plugin", fmt.Sprintf("OpenCode was not connected (%s).", path))
		return said, nil
	}
	if err := os.Remove(path); err != nil {
		return nil, err
	}
	for dir := filepath.Dir(path); slices.Contains(found.Made, dir) && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	a.adapter().ForgetFaults()
	said.OK("plugin", fmt.Sprintf("Disconnected OpenCode (%s). If it is running, it keeps asking through Assent until you restart it.", path))
	return said, nil
}

// Check implements agent.Agent.
func (a Agent) Check(context.Context, agent.Host) (found agent.Findings) {
	const connect = "Run `assent connect opencode`."
	installed, text, err := readPlugin()
	_, missing := os.Stat(installed.Program)
	switch {
	case err != nil:
		found.Warn("plugin", err.Error(), connect)
	case text == nil:
		found.Warn("plugin", "OpenCode has no plugin, so its prompts stay on the computer", connect)
	case installed.Home != a.State:
		found.Warn("plugin", "OpenCode asks through the Assent of "+string(installed.Home), connect)
	case missing != nil:
		found.Fault("plugin", "OpenCode's plugin runs "+installed.Program+", which is gone", connect)
	case !bytes.Equal(text, installed.plugin()):
		found.Warn("plugin", "OpenCode's plugin has been changed, or is from another version of Assent", connect)
	default:
		found.OK("plugin", "OpenCode has it in "+pluginPath())
	}
	found.WarnOfFaults(a.adapter())
	return found
}

// Hook implements agent.Hooked. It serves the plugin until OpenCode ends.
func (a Agent) Hook(ctx context.Context, input io.Reader) ([]byte, error) {
	return nil, serve(ctx, a.adapter(), input, a.Output)
}
