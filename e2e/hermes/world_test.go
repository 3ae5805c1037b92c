// Package hermes_test runs real versions of Hermes against a real host, relay and device.
// Starting Hermes is slow, so the cases of one test share it, and stop at the first failure.
package hermes_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/agent/hermes/trial"
	"assent/client"
	"assent/e2e/rig"
	"assent/wire"
)

// marker is a password that quoting, expanding, recoding or trimming would change.
const marker = `mark3r "it's" $HOME é `

// world is a host with its owner's phone, and a Hermes home that is connected to it.
type world struct {
	*hermestest.Hermes
	host  *rig.Host
	phone *rig.Phone
}

func newWorld(t testing.TB, version string) *world {
	t.Helper()
	w := unpaired(t, version)
	w.phone = w.host.Pair("Pixel", wire.Owner)
	return w
}

func unpaired(t testing.TB, version string) *world {
	t.Helper()
	home := rig.NewHome(t)
	w := &world{Hermes: hermestest.New(t, version, home.Dir)}
	w.Configure(t, "logging: {level: DEBUG}")
	home.Env = []string{"HERMES_HOME=" + w.Dir}
	w.host = home.Start()
	t.Cleanup(func() {
		for line := range strings.SplitSeq(readAll(t, filepath.Join(w.Dir, "logs")), "\n") {
			if strings.Contains(line, "Assent failed") {
				t.Error(line)
			}
		}
		if t.Failed() {
			log, _ := os.ReadFile(filepath.Join(w.Dir, "logs", "agent.log"))
			t.Logf("The host's log:\n%s\nThe end of Hermes's:\n%s", w.host.Running.Output(), log[max(len(log)-16<<10, 0):])
		}
	})
	return w
}

func eachVersion(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for _, version := range hermestest.Versions() {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			test(t, newWorld(t, version))
		})
	}
}

// latest returns the newest version under test.
func latest() string { return slices.Max(hermestest.Versions()) }

// step runs one case, which must leave no card behind.
func (w *world) step(t *testing.T, name string, test func(*testing.T)) {
	t.Helper()
	defer func() { w.phone.T = t }()
	passed := t.Run(name, func(t *testing.T) {
		w.phone.T = t
		test(t)
		rig.Eventually(t, "every card to close", func() bool { return len(w.phone.Waiting()) == 0 })
	})
	if !passed {
		t.FailNow()
	}
}

// addPlugins enables plugins from testdata beside Assent's, in the profile at dir.
func addPlugins(t testing.TB, dir string, names ...string) {
	t.Helper()
	var folders []string
	for _, name := range names {
		folders = append(folders, "testdata/"+name)
	}
	if err := hermestest.AddPlugins(dir, folders...); err != nil {
		t.Fatal(err)
	}
}

// results waits for a step that no person began.
func results(t testing.TB, step *trial.Step) []string {
	t.Helper()
	all, err := step.Results(rig.Context(t))
	if err != nil {
		t.Fatal(err)
	}
	return all
}

// removal makes a folder in the working directory, and returns the command that removes it.
func (w *world) removal(t testing.TB, name string) trial.Call {
	t.Helper()
	w.Write(t, "work/"+name+"/only-copy", "text")
	return trial.Command("rm -rf ./" + name)
}

func (w *world) removed(name string) bool { return !w.Has("work/" + name) }

// connected waits until the host has a source.
func (w *world) connected(t testing.TB) {
	t.Helper()
	rig.Eventually(t, "the plugin to connect", func() bool { return len(w.host.Status().Sources) > 0 })
}

// entry waits for the record to have an entry whose text holds text.
func (w *world) entry(t testing.TB, text string) (found wire.Entry) {
	t.Helper()
	rig.Eventually(t, "the record to have "+text, func() bool {
		log := w.host.Log()
		at := slices.IndexFunc(log, func(e wire.Entry) bool { return strings.Contains(e.Text, text) })
		if at >= 0 {
			found = log[at]
		}
		return at >= 0
	})
	return found
}

// two returns the next two cards. a is the card whose text contains first.
func (w *world) two(first string) (a, b client.Card) {
	a, b = w.phone.Next(), w.phone.Next()
	if strings.Contains(a.Asked.Text, first) {
		return a, b
	}
	return b, a
}

func (w *world) give(card client.Card, value string) wire.Outcome {
	return w.phone.Send(card, client.Decision{Choice: wire.ChoiceAnswer, Values: wire.Values{wire.ValueField: value}}).Outcome
}

func (w *world) reply(card client.Card, replies ...[]string) wire.Outcome {
	return w.phone.Send(card, client.Decision{Choice: wire.ChoiceAnswer, Replies: replies}).Outcome
}

// keptNowhere fails if a log, the host's files or the record hold secret.
func (w *world) keptNowhere(t testing.TB, secret string) {
	t.Helper()
	for place, text := range map[string]string{
		"Hermes's logs":     readAll(t, filepath.Join(w.Dir, "logs")),
		"the host's files":  readAll(t, w.host.Dir),
		"the host's output": w.host.Running.Output(),
	} {
		if strings.Contains(text, secret) {
			t.Errorf("%q is in %s", secret, place)
		}
	}
}

func readAll(t testing.TB, dir string) string {
	t.Helper()
	var all strings.Builder
	files := os.DirFS(dir)
	_ = fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			text, _ := fs.ReadFile(files, path)
			all.Write(text)
		}
		return nil
	})
	return all.String()
}
