package hermes

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"assent/internal/home"
	"assent/internal/testkit"
	"assent/wire"
)

const (
	state    = home.Dir("/state")
	handKept = "# My bot\nmodel: x   # cheap\n\napprovals:\n    timeout: 60\n    mode: off  # careful\ncommand_allowlist:\n- recursive delete\n- git push *\n# the end\n"
)

func newHome(t *testing.T, files map[string]string) Home {
	t.Helper()
	h := Home(t.TempDir())
	for name, text := range files {
		testkit.WriteFile(t, filepath.Join(string(h), name), text)
	}
	return h
}

// tree returns every file's text, and every folder.
func tree(t *testing.T, h Home) map[string]string {
	t.Helper()
	files := map[string]string{}
	testkit.Check(t, fs.WalkDir(os.DirFS(string(h)), ".", func(name string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(filepath.Join(string(h), name))
		files[name] = string(text)
		return err
	}))
	return files
}

func connectedTo(h Home) home.Dir { return (&Agent{State: state, Dir: string(h)}).Detect().State }

func wantConfig(t *testing.T, h Home, want string) {
	t.Helper()
	if got := tree(t, h)["config.yaml"]; got != want {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOnlyTheIntendedLinesDifferAtEachStep(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": handKept})
	const listed = "plugins:\n    enabled:\n        - assent\n"
	testkit.Check(t, h.Connect(state))
	wantConfig(t, h, handKept+listed)
	testkit.Check(t, h.Apply(wire.ProfileEdit{Name: "default", Mode: wire.ModeManual, Timeout: 300, Revoke: "git push *"}))
	edited := strings.NewReplacer("off", "manual", "60", "300", "- git push *\n", "").Replace(handKept)
	wantConfig(t, h, edited+listed)
	testkit.Check(t, h.Disconnect())
	wantConfig(t, h, edited)
}

func TestABareOffIsNeverAskBeforeAndAfterAChange(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": handKept})
	for _, mode := range []wire.Mode{wire.ModeOff, wire.ModeManual, wire.ModeOff} {
		testkit.Check(t, h.Apply(wire.ProfileEdit{Name: "default", Mode: mode}))
		if got := h.Profiles()[0].Mode; got != mode {
			t.Fatalf("got %s, want %s", got, mode)
		}
	}
	wantConfig(t, h, handKept)
}

func TestTheModeIsReadAsHermesReadsIt(t *testing.T) {
	for text, want := range map[string]wire.Mode{
		"{}": "smart", "{mode: ' Smart '}": "smart", "{mode: OFF}": "off", "{mode: no}": "off", "{mode: false}": "off",
		"{mode: 'no'}": "manual", "{mode: on}": "manual", "{mode: auto}": "manual", "{mode: }": "manual",
	} {
		if got := newHome(t, map[string]string{"config.yaml": "approvals: " + text}).Profiles()[0].Mode; got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestProfilesAreThoseThatHermesLists(t *testing.T) {
	h := newHome(t, map[string]string{
		"config.yaml":                 handKept,
		"profiles/ada/profile.yaml":   "display_name: A\nui_meta: {hermes-bots: {title: Ada the builder}}",
		"profiles/bob/profile.yaml":   "display_name: Bob",
		"profiles/bob/config.yaml":    "approvals: {timeout: '90'}",
		"profiles/gone/config.yaml":   "",
		"profiles/.deleted/gone":      "",
		"profiles/stray/logs/a.log":   "",
		"profiles/Bad Name/SOUL.md":   "",
		"profiles/plain-2_/auth.json": "",
	})
	want := []wire.Profile{
		{Name: "default", Title: "Hermes", Mode: "off", Timeout: new(60), Allowlist: []string{"recursive delete", "git push *"}},
		{Name: "ada", Title: "Ada the builder", Mode: "smart"},
		{Name: "bob", Title: "Bob", Mode: "smart", Timeout: new(90)},
		{Name: "plain-2_", Title: "plain-2_", Mode: "smart"},
	}
	for i := range want {
		want[i].Agent, want[i].Warnings = Source, []string{"Assent's plugin is not turned on, so prompts stay on the computer"}
	}
	if got := h.Profiles(); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %s", wire.Marshal(got))
	}
}

func TestDisconnectRestoresEveryByte(t *testing.T) {
	h := newHome(t, map[string]string{
		"config.yaml":                    "\ufeffplugins:\r\n  enabled: null",
		"profiles/a/SOUL.md":             "",
		"profiles/b/config.yaml":         "",
		"profiles/b/plugins/x/plugin.py": "",
	})
	before := tree(t, h)
	testkit.Check(t, h.Connect(state))
	if slices.ContainsFunc(h.Links(), func(l Link) bool { return !l.Current }) || connectedTo(h) != state {
		t.Fatalf("not connected: %+v", h.Links())
	}
	if got := tree(t, h)["profiles/a/plugins/assent/assent.json"]; got != `{"home":"/state","socket":"/state/host.sock"}` {
		t.Fatalf("the plugin's address is %s", got)
	}
	testkit.Check(t, h.Disconnect())
	if after := tree(t, h); !maps.Equal(after, before) || connectedTo(h) != "" {
		t.Fatalf("got %q, want %q", after, before)
	}
}

func TestConnectReplacesAnOlderPluginAndThenWritesNothing(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": handKept})
	testkit.Check(t, h.Connect(state))
	fresh := tree(t, h)
	testkit.WriteFile(t, filepath.Join(string(h), "plugins/assent/__init__.py"), "old")
	testkit.WriteFile(t, filepath.Join(string(h), "plugins/assent/dropped.py"), "old")
	if h.Links()[0].Current {
		t.Fatal("an older plugin counts as current")
	}
	testkit.Check(t, h.Connect(state))
	stamp := h.Stamp()
	testkit.Check(t, h.Connect(state))
	if !maps.Equal(tree(t, h), fresh) || h.Stamp() != stamp {
		t.Fatal("the files differ from a fresh install, or were written again")
	}
	testkit.WriteFile(t, filepath.Join(string(h), "profiles/new/config.yaml"), "")
	if h.Stamp() == stamp {
		t.Fatal("the stamp misses a new profile")
	}
}

func TestAPluginThatTheUserTurnedOffStaysOff(t *testing.T) {
	const off = "plugins: {disabled: [assent]}\n"
	h := newHome(t, map[string]string{"config.yaml": off})
	testkit.Check(t, h.Connect(state))
	wantConfig(t, h, off)
	if !h.Links()[0].Disabled {
		t.Fatal("the link does not say so")
	}
}

func TestABrokenConfigIsLeftAloneAndOtherProfilesConnect(t *testing.T) {
	const broken = "a: 1\nb:\n\t- c\n"
	h := newHome(t, map[string]string{"config.yaml": broken, "profiles/a/config.yaml": ""})
	for _, err := range []error{h.Connect(state), h.Apply(wire.ProfileEdit{Name: "default", Mode: "off"}), errors.New(h.Profiles()[0].Fault)} {
		if err == nil || !strings.Contains(err.Error(), h.configPath("default")+": line 3: ") {
			t.Errorf("got %v", err)
		}
	}
	wantConfig(t, h, broken)
	if links := h.Links(); links[0].State != "" || !links[1].Current {
		t.Fatalf("got %+v", links)
	}
}

func TestALinkedConfigStaysALinkWithItsMode(t *testing.T) {
	h, dotfiles := newHome(t, nil), newHome(t, map[string]string{"config.yaml": "a: 1\n"})
	testkit.Check(t, os.Chmod(dotfiles.configPath("default"), 0o400))
	testkit.Check(t, os.Symlink(dotfiles.configPath("default"), h.configPath("default")))
	testkit.Check(t, h.Apply(wire.ProfileEdit{Name: "default", Mode: "off"}))
	wantConfig(t, dotfiles, "a: 1\napprovals:\n  mode: \"off\"\n")
	if info, _ := os.Stat(h.configPath("default")); info.Mode().Perm() != 0o400 {
		t.Fatalf("the mode is %v", info.Mode())
	}
}

func TestBadEditsAreRefused(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": handKept})
	for _, edit := range []wire.ProfileEdit{{Name: "../x", Mode: "off"}, {Name: "default", Mode: "x\ny: z"}, {Name: "default", Timeout: -1}} {
		if err := h.Apply(edit); wire.CodeOf(err) != wire.CodeMalformed {
			t.Errorf("%+v: got %v", edit, err)
		}
	}
	wantConfig(t, h, handKept)
}

func TestEditsAtOnceAllLand(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": "command_allowlist: [a, b, c, d, e]\n"})
	var edits sync.WaitGroup
	for _, entry := range []string{"a", "b", "d", "e"} {
		edits.Go(func() { _ = h.Apply(wire.ProfileEdit{Name: "default", Revoke: entry}) })
	}
	edits.Wait()
	wantConfig(t, h, "command_allowlist: [c]\n")
}

func TestFindTakesTheHomeAsPeopleNameIt(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": "", "profiles/a/config.yaml": ""})
	t.Setenv("HOME", filepath.Dir(string(h)))
	t.Setenv("HERMES_HOME", h.Dir("a"))
	for _, dir := range []string{"", " " + string(h) + "/ ", "~/" + filepath.Base(string(h))} {
		if got, err := Find(dir); got != h {
			t.Errorf("%q: got %q, %v", dir, got, err)
		}
	}
	if _, err := Find(h.Dir("none")); !errors.Is(err, ErrNotFound) {
		t.Fatalf("got %v", err)
	}
}

func TestConnectLeavesTheFolderBehindALinkAlone(t *testing.T) {
	h := newHome(t, map[string]string{"plugins/other/plugin.yaml": ""})
	checkout := newHome(t, map[string]string{"link.py": "my change", "tests/test_link.py": "my test"})
	before := tree(t, checkout)
	testkit.Check(t, os.Symlink(string(checkout), h.pluginDir(DefaultProfile)))
	testkit.Check(t, h.Connect(state))
	if !maps.Equal(tree(t, checkout), before) || !h.Links()[0].Current {
		t.Fatalf("the folder holds %v, and the link is %+v", slices.Sorted(maps.Keys(tree(t, checkout))), h.Links()[0])
	}
}

// A running host connects every profile as long as one is connected.
func TestDisconnectLeavesNoProfileConnectedEvenIfAConfigIsBroken(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": handKept, "profiles/a/config.yaml": "a: 1\n"})
	testkit.Check(t, h.Connect(state))
	connected := tree(t, h)["profiles/a/config.yaml"]
	testkit.WriteFile(t, filepath.Join(string(h), "profiles/a/config.yaml"), connected+"\tb: 2\n")
	if err := h.Disconnect(); err == nil || !strings.Contains(err.Error(), "line 5") || connectedTo(h) != "" {
		t.Fatalf("got %v, and %+v", err, h.Links())
	}
	wantConfig(t, h, handKept)

	testkit.WriteFile(t, filepath.Join(string(h), "profiles/a/config.yaml"), connected)
	testkit.Check(t, h.Disconnect())
	if files := tree(t, h); files["profiles/a/config.yaml"] != "a: 1\n" || exists(filepath.Join(h.Dir("a"), "plugins")) {
		t.Fatalf("once mended, the home holds %q", files)
	}
}

func TestWhatRelease010ConnectedIsUpgradedAndUndone(t *testing.T) {
	h := newHome(t, map[string]string{
		"config.yaml":                "model: x\nplugins:\n  enabled:\n    - assent\n",
		"plugins/assent/assent.json": `{"home":"/state","socket":"/state/host.sock"}`,
		"plugins/assent/undo.json":   `{"version":1,"patch":{"old":"","new":"plugins:\n  enabled:\n    - assent\n"}}`,
	})
	if connectedTo(h) != state {
		t.Fatal("its address is not read")
	}
	testkit.Check(t, errors.Join(h.Connect(state), h.Disconnect()))
	wantConfig(t, h, "model: x\n")
}

func TestACommandAndTheHostMayInstallAtOnce(t *testing.T) {
	files, err := pluginFiles(state)
	testkit.Check(t, err)
	dir := t.TempDir()
	theirs, err := os.CreateTemp(dir, ".link.py.*")
	testkit.Check(t, err)
	testkit.Check(t, errors.Join(theirs.Close(), install(dir, files)))
	testkit.Check(t, os.Rename(theirs.Name(), filepath.Join(dir, "link.py")))
}
