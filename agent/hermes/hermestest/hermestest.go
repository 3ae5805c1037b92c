// Package hermestest gives tests a real Hermes with a scripted model, in a terminal, under
// `hermes serve`, or behind a stand-in for Telegram.
//
//	h := hermestest.New(t, hermestest.Latest, stateDir)
//	turn := h.Terminal(t).Call(t, trial.Command("rm -rf ./build"))
//	// answer the card
//	result := turn.Result(t)
package hermestest

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"assent/agent/hermes/trial"
	"assent/internal/testkit"
)

// The versions that `make test` installs.
const (
	Oldest = "0.19.0"
	Latest = "0.22.2"
)

// Patience is how long a test waits for Hermes, on a machine under load.
const Patience = 3 * time.Minute

// Versions returns the versions to test: Oldest and Latest, or those in $ASSENT_TEST_HERMES.
func Versions() []string {
	if named := strings.Fields(os.Getenv("ASSENT_TEST_HERMES")); len(named) > 0 {
		return named
	}
	return []string{Oldest, Latest}
}

// Hermes is a throwaway home of one version, with the plugin and a stand-in for sudo.
type Hermes struct {
	*trial.Home
	Version string
}

// New makes a home whose plugin talks to the host of the state folder. It starts no Hermes.
func New(t testing.TB, version, state string) *Hermes {
	t.Helper()
	model, err := trial.StartModel(t.Context())
	testkit.Check(t, err)
	t.Cleanup(model.Close)
	// Not t.TempDir: Hermes makes sockets in its home, so the path must be short.
	user, err := os.MkdirTemp("", "hermes-") //nolint:usetesting // See above.
	testkit.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(user) })
	home, err := trial.NewHome(testkit.Tool(t, "hermes-"+version, "hermes"), user, state, model)
	testkit.Check(t, err)
	testkit.Check(t, AddSudo(home))
	return &Hermes{Home: home, Version: version}
}

// Profile adds a profile with a title, and returns its folder.
func (h *Hermes) Profile(t testing.TB, name, title string) string {
	t.Helper()
	dir := filepath.Join(h.Dir, "profiles", name)
	testkit.Check(t, h.Furnish(dir))
	testkit.Check(t, write(filepath.Join(dir, "profile.yaml"), "ui_meta:\n  hermes-bots:\n    title: "+title+"\n"))
	return dir
}

// Configure replaces top-level keys of the home's config.yaml with those of the YAML text.
func (h *Hermes) Configure(t testing.TB, text string) {
	t.Helper()
	testkit.Check(t, Configure(h.Dir, text))
}

// Write makes a file, and the folders above it. Its path is relative to the user folder.
func (h *Hermes) Write(t testing.TB, path, text string) {
	t.Helper()
	testkit.Check(t, write(filepath.Join(h.User, path), text))
}

// Read returns a file of the user folder.
func (h *Hermes) Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(h.User, path))
	testkit.Check(t, err)
	return string(text)
}

// Has reports whether the user folder has a file.
func (h *Hermes) Has(path string) bool {
	_, err := os.Stat(filepath.Join(h.User, path))
	return err == nil
}

// SudoGot returns the last password that the stand-in for sudo was given.
func (h *Hermes) SudoGot(t testing.TB) string {
	t.Helper()
	return h.Read(t, "sudo-got")
}

// Secret returns a call that makes Hermes ask for the secret name.
func (h *Hermes) Secret(t testing.TB, name string) trial.Call {
	t.Helper()
	call, err := SecretCall(h.Dir, name)
	testkit.Check(t, err)
	return call
}

// Ask returns a call that makes Hermes ask questions.
func (h *Hermes) Ask(questions ...Question) trial.Call { return QuestionCall(h.Version, questions...) }

// Place is somewhere that a person talks to Hermes.
type Place interface {
	// Call sends a message that makes the model make calls. The last turn must have ended.
	Call(t testing.TB, calls ...trial.Call) *Turn
}

// Turn is a turn of Hermes that has begun.
type Turn struct {
	*trial.Step
	output *trial.Output
	// finish waits until the person has the model's reply.
	finish func(context.Context) error
}

// All waits for the turn to end, and returns what each call returned to the model.
func (turn *Turn) All(t testing.TB) []string {
	t.Helper()
	ctx := patient(t)
	results, err := turn.Results(ctx)
	if err != nil {
		t.Fatalf("%v:\n%s", err, turn.output.Tail())
	}
	testkit.Check(t, turn.finish(ctx))
	return results
}

// Result is All for a turn of one call.
func (turn *Turn) Result(t testing.TB) string {
	t.Helper()
	return turn.All(t)[0]
}

func patient(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), Patience)
	t.Cleanup(cancel)
	return ctx
}
