package trial

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"assent/agent/hermes/plugin"
)

// config makes Hermes ask about every flagged command, download nothing, and call the model only for a turn.
const config = `model: {provider: custom, base_url: %q, default: scripted, context_length: 256000}
approvals:
  mode: manual
  timeout: 300
plugins:
  enabled: [assent]
terminal: {backend: local}
display: {busy_input_mode: queue}
auxiliary: {title_generation: {enabled: false}}
compression: {enabled: false}
memory: {nudge_interval: 0}
skills: {creation_nudge_interval: 0}
curator: {enabled: false}
security: {tirith_enabled: false, allow_lazy_installs: false}
updates: {check: false}
model_catalog: {enabled: false}
nous: {guest: false}
telemetry: {shared_metrics: {enabled: false, send: false, offer_version: 2}}
`

// Home is a throwaway user folder with a Hermes home in it.
type Home struct {
	// Program is the hermes executable.
	Program string
	// User stands in for $HOME, Dir is the Hermes home, and Work is where commands run.
	User, Dir, Work string
	// Env is added to Hermes's environment.
	Env   []string
	Model *Model

	state string
}

// NewHome fills the empty folder user. The plugin in it talks to the host of the state folder.
func NewHome(program, user, state string, model *Model) (*Home, error) {
	h := &Home{Program: program, User: user, Dir: filepath.Join(user, ".hermes"), Work: filepath.Join(user, "work"), Model: model, state: state}
	return h, errors.Join(os.MkdirAll(h.Work, 0o700), h.Furnish(h.Dir))
}

// Furnish makes dir a profile that has the scripted model and the plugin.
func (h *Home) Furnish(dir string) error {
	installed := filepath.Join(dir, "plugins", "assent")
	if err := os.CopyFS(installed, plugin.Files()); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	address, err := json.Marshal(map[string]string{"home": h.state, "socket": filepath.Join(h.state, "host.sock")})
	return errors.Join(err,
		os.WriteFile(filepath.Join(installed, "assent.json"), address, 0o600),
		os.WriteFile(filepath.Join(dir, "config.yaml"), fmt.Appendf(nil, config, h.Model.URL), 0o600),
		os.WriteFile(filepath.Join(dir, ".no-bundled-skills"), nil, 0o600))
}

// Command returns Hermes with args, set to run in this home. It inherits no key, token or setting.
func (h *Home) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, h.Program, args...)
	cmd.Dir = h.Work
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains([]string{"PATH", "USER", "LOGNAME", "LD_LIBRARY_PATH"}, name)
	})
	cmd.Env = append(cmd.Env, "HOME="+h.User, "HERMES_HOME="+h.Dir, "LANG=C.UTF-8", "TERM=xterm-256color", "PROMPT_TOOLKIT_NO_CPR=1")
	// Hermes leaves its temporary files behind.
	cmd.Env = append(cmd.Env, "TMPDIR="+h.User)
	// Hermes looks up prices and model lists on its own. The model's server is their proxy, and refuses them.
	proxy := strings.TrimSuffix(h.Model.URL, "/v1")
	cmd.Env = append(cmd.Env, "HTTP_PROXY="+proxy, "HTTPS_PROXY="+proxy, "NO_PROXY=127.0.0.1,localhost", "AWS_EC2_METADATA_DISABLED=true")
	cmd.Env = append(cmd.Env, h.Env...)
	return cmd
}
