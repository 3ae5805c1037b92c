package hookfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	_ "assent/internal/testkit/seeded"
	"assent/source"
	"assent/wire"
)

func settingsWith(t *testing.T, text string) (home.Dir, string) {
	dir := t.TempDir()
	path := filepath.Join(dir, "settings.json")
	must.Do(os.WriteFile(path, []byte(text), 0o600))
	return home.Dir(filepath.Join(dir, "state")), path
}

const eventPrompt = "PermissionRequest"

func file(state home.Dir, path string) File {
	return File{
		Adapter: source.Adapter{State: state, Asker: wire.Asker{Source: "claude-code"}}, Path: path,
		Hooks: []Hook{{Event: eventPrompt}, {Event: "PreToolUse"}, {Event: "Stop"}, {Event: "Stop", Listens: true, Options: map[string]any{"async": true}}},
	}
}

// commands reads the hooks as Claude Code does.
func commands(text string) (found []string) {
	var settings, events map[string]json.RawMessage
	var groups []struct{ Hooks []struct{ Command string } }
	must.Do(json.Unmarshal([]byte(strings.TrimPrefix(text, byteOrderMark)), &settings))
	must.Do(errors.Join(json.Unmarshal(settings["hooks"], &events), json.Unmarshal(events[eventPrompt], &groups)))
	for _, g := range groups {
		for _, h := range g.Hooks {
			found = append(found, h.Command)
		}
	}
	return found
}

// onlyInserted reports whether after is before with bytes added.
func onlyInserted(before, after string) bool {
	kept := 0
	for i := range len(after) {
		if kept < len(before) && before[kept] == after[i] {
			kept++
		}
	}
	return kept == len(before)
}

func TestSettingsKeepEveryOtherByte(t *testing.T) {
	shapes := []string{
		`~{~}~`, `~{~"model"~:~"o\u0070us"~,~"n"~:~1.50e+3~}~`, `{~"hooks"~:~{~}~,~"env"~:~{"A"~:"<&>é"}~}`,
		`{"hooks"~:~{~"Stop"~:~[~]~}~}~`, `{"hooks":{~"PermissionRequest"~:~[~]~}}`, byteOrderMark + `{~"a":{"hooks":1}~}~`,
		`{"hooks":{"PermissionRequest":[~{"matcher":"Bash","hooks":[~{"type":"command","command":"say hook"}~]}~]~,"Stop":[]}}`,
		`{"hooks":{"Stop":[]},~"hook\u0073":{~}}`, `{"hooks":{~"PreToolUse"~:~[~]~}}`,
	}
	rapid.Check(t, func(rt *rapid.T) {
		before := rapid.SampledFrom(shapes).Draw(rt, "shape")
		for strings.Contains(before, "~") {
			before = strings.Replace(before, "~", rapid.SampledFrom([]string{"", " ", "\n", "\n  ", "\r\n\t", "\n\n    "}).Draw(rt, "gap"), 1)
		}
		state, path := settingsWith(t, before)
		changes := [3]bool{must.Get(file(state, path).Install("/old/assent")), must.Get(file(state, path).Install("/bin/assent")), must.Get(file(state, path).Install("/bin/assent"))}
		after := testkit.ReadFile(rt, path)
		found := commands(after)
		if changes != [3]bool{true, true, false} || !onlyInserted(before, after) || strings.Count(after, "/bin/assent hook claude-code --home ") != 4 ||
			!strings.HasPrefix(found[len(found)-1], "/bin/assent hook") {
			rt.Fatalf("changes %v give:\n%s", changes, after)
		}
		if changed := must.Get(file(state, path).Remove()); len(changed) != 1 || testkit.ReadFile(rt, path) != before {
			rt.Fatalf("%q came back as %q", before, testkit.ReadFile(rt, path))
		}
	})
}

func TestTheHookFollowsTheFilesLayout(t *testing.T) {
	state, path := settingsWith(t, "{\r\n\t\"model\": \"opus\"\r\n}\r\n")
	must.Get(file(state, path).Install("/bin/assent"))
	if text := testkit.ReadFile(t, path); !strings.Contains(text, "\"opus\",\r\n\t\"hooks\": {\r\n\t\t\"Perm") || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Errorf("%q", text)
	}
}

func TestWhatTheUserAddedLaterStays(t *testing.T) {
	const own = `{"type": "command", "command": "say hi"}`
	for old, edited := range map[string]string{
		`"hooks": [`:             `"hooks": [` + own + `,`,
		`"PermissionRequest": [`: `"PermissionRequest": [{"hooks": [` + own + `]},`,
		`"hooks": {`:             `"hooks": {"Other": [{"hooks": [` + own + `]}],`,
	} {
		state, path := settingsWith(t, "{}")
		must.Get(file(state, path).Install("/bin/assent"))
		must.Do(os.WriteFile(path, []byte(strings.Replace(testkit.ReadFile(t, path), old, edited, 1)), 0o600))
		must.Get(file(state, path).Remove())
		if text := testkit.ReadFile(t, path); !json.Valid([]byte(text)) || !strings.Contains(text, own) || strings.Contains(text, "assent") {
			t.Error(text)
		}
	}
}

func TestAFileThatConnectMadeGoesAgain(t *testing.T) {
	state, path := home.Dir(t.TempDir()), filepath.Join(t.TempDir(), ".claude", "settings.json")
	must.Get(file(state, path).Install("/bin/assent"))
	if found := commands(testkit.ReadFile(t, path)); len(found) != 1 {
		t.Fatal(found)
	}
	must.Get(file(state, path).Remove())
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) || len(must.Get(file(state, path).Remove())) > 0 {
		t.Errorf("the file is still there: %v", err)
	}
}

func TestALinkedFileStaysLinked(t *testing.T) {
	state, target := settingsWith(t, "{}")
	link := filepath.Join(t.TempDir(), "settings.json")
	must.Do(os.Symlink(target, link))
	must.Get(file(state, link).Install("/bin/assent"))
	if must.Get(os.Readlink(link)) != target || len(commands(testkit.ReadFile(t, target))) != 1 {
		t.Error(testkit.ReadFile(t, target))
	}
}

func TestSettingsThatCannotBeReadAreLeftAlone(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": 1,\n}": "line 3", "[]": "not a JSON object", "null": "not a JSON object", `{"a":`: "line 1",
		`{"hooks": []}`: `"hooks" is not an object`, `{"hooks": {"PermissionRequest": {}}}`: "not a list",
	} {
		state, path := settingsWith(t, text)
		if _, err := file(state, path).Install("/bin/assent"); err == nil || !strings.Contains(err.Error(), cause) || testkit.ReadFile(t, path) != text {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestTheHookOfTheLastReleaseIsKeptAndComesOutWithTheOthers(t *testing.T) {
	const before = "{\n  \"model\": \"opus\"\n}\n"
	state, path := settingsWith(t, `{
  "model": "opus",
  "hooks": {
    "PermissionRequest": [
      {
        "hooks": [
          {
            "type": "command",
            "command": "/old/assent hook claude-code --home /state",
            "timeout": 86400
          }
        ]
      }
    ]
  }
}
`)
	must.Do(state.Make())
	must.Do(os.WriteFile(state.Path("claude-code.json"), wire.Marshal(map[string]any{"version": 1, "made": map[string]int{path: 2}}), 0o600))
	f := file(state, path)
	if missing := f.Missing(); strings.Join(missing, " ") != "PreToolUse Stop" {
		t.Errorf("missing: %v", missing)
	}
	must.Get(f.Install("/bin/assent"))
	if found := commands(testkit.ReadFile(t, path)); len(found) != 1 || f.Missing() != nil {
		t.Errorf("the upgrade gives %s", testkit.ReadFile(t, path))
	}
	must.Get(f.Remove())
	if testkit.ReadFile(t, path) != before {
		t.Errorf("the file came back as %s", testkit.ReadFile(t, path))
	}
}

func TestWithoutAHomeNoProjectGetsTheHooks(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("HOME", "")
	f := file(home.Dir(t.TempDir()), filepath.Join(Folder("ASSENT_TEST_UNSET", ".claude"), "settings.json"))
	_, err := f.Install("/bin/assent")
	if made := must.Get(os.ReadDir(".")); err == nil || f.Detect("sh").Obstacle == nil || len(made) > 0 {
		t.Errorf("installing gives %v, and makes %v", err, made)
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(`{"a": [1], "hooks": {"PermissionRequest": [1, "x", {"hooks": {"a": 2}}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		settings := file("/", "")
		d, err := parseSettings([]byte(text))
		if err != nil || settings.chains(d) != nil {
			return
		}
		if made, err := settings.add(d, Hook{Event: eventPrompt}, "assent"+settings.signature()+"/"); err == nil {
			must.Get(parseSettings(d.text))
			settings.removeAll(d, made, []string{eventPrompt}[:min(made, 1)])
		}
		if string(d.text) != text {
			t.Errorf("%q came back as %q", text, d.text)
		}
	})
}
