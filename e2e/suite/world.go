package suite

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"assent/agent/scripted"
	"assent/e2e/rig"
	"assent/wire"
)

// World is a computer with a host, an owner's phone and a scripted model.
type World struct {
	// T is the test that is running, which is a subtest during Step.
	T     *testing.T
	Host  *rig.Host
	Phone *rig.Phone
	Model *scripted.Model
	// User stands in for $HOME, and Work is the project that the agent works in. Neither is inside Assent's state folder.
	User, Work string
	// Env is added to the environment of each Command.
	Env []string
}

// NewWorld starts a World, which lasts until the test ends.
func NewWorld(t *testing.T) *World {
	t.Helper()
	w := &World{T: t, User: rig.TempDir(t)}
	w.Work = filepath.Join(w.User, "shop")
	w.Must(os.Mkdir(w.Work, 0o700))
	model, err := scripted.StartModel(t.Context(), protocols...)
	w.Must(err)
	t.Cleanup(model.Close)
	home := rig.NewHome(t)
	home.Env = []string{"HOME=" + w.User}
	w.Model, w.Host = model, home.Start()
	w.Phone = w.Host.Pair("Pixel", wire.Owner)
	return w
}

// Must ends the test on an error.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Step runs one part of a test. The parts share an agent, so a failure ends the whole test.
func (w *World) Step(name string, part func()) {
	whole := w.T
	passed := whole.Run(name, func(t *testing.T) {
		w.T, w.Phone.T = t, t
		part()
	})
	w.T, w.Phone.T = whole, whole
	if !passed {
		whole.FailNow()
	}
}

// Command returns a program that runs in Work, and inherits no key, token or setting. The model's
// server is its proxy, which refuses whatever the program would send to the outside.
func (w *World) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.Host.T.Context(), program, args...)
	cmd.Dir = w.Work
	cmd.Env = slices.Concat(w.Host.Command().Env, []string{
		"TMPDIR=" + w.User, "LANG=C.UTF-8", "TERM=xterm-256color", "SHELL=/bin/bash", "DO_NOT_TRACK=1", "AWS_EC2_METADATA_DISABLED=true",
		"HTTP_PROXY=" + w.Model.Origin, "HTTPS_PROXY=" + w.Model.Origin, "NO_PROXY=127.0.0.1,localhost",
	}, w.Env)
	return cmd
}

// Write makes a file, and the folders above it. A relative path starts at User.
func (w *World) Write(path, content string) {
	w.T.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(w.User, path)
	}
	w.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.Must(os.WriteFile(path, []byte(content), 0o600))
}

// Exists reports whether Work has a file.
func (w *World) Exists(name string) bool {
	_, err := os.Stat(filepath.Join(w.Work, name))
	return err == nil
}

// Results waits for what a step's calls returned to the model.
func (w *World) Results(step *scripted.Step) []string {
	w.T.Helper()
	results, err := step.Results(rig.Context(w.T))
	w.Must(err)
	return results
}
