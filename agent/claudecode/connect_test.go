package claudecode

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
)

func settingsWith(t *testing.T, text string) (home.Dir, string) {
	dir := t.TempDir()
	path := filepath.Join(dir, "settings.json")
	must.Do(os.WriteFile(path, []byte(text), 0o600))
	return home.Dir(filepath.Join(dir, "state")), path
}

func read(path string) string { return string(must.Get(os.ReadFile(path))) }

// commands reads the hooks as Claude Code does.
func commands(text string) (found []string) {
	var settings, events map[string]json.RawMessage
	var groups []group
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
		changes := [3]bool{must.Get(Connect(state, path, "/old/assent")), must.Get(Connect(state, path, "/bin/assent")), must.Get(Connect(state, path, "/bin/assent"))}
		after := read(path)
		found := commands(after)
		if changes != [3]bool{true, true, false} || !onlyInserted(before, after) || strings.Count(after, "/bin/assent"+hookWords) != 2 ||
			!strings.HasPrefix(found[len(found)-1], "/bin/assent hook") {
			rt.Fatalf("changes %v give:\n%s", changes, after)
		}
		if changed := must.Get(Disconnect(state, path)); len(changed) != 1 || read(path) != before {
			rt.Fatalf("%q came back as %q", before, read(path))
		}
	})
}

func TestTheHookFollowsTheFilesLayout(t *testing.T) {
	state, path := settingsWith(t, "{\r\n\t\"model\": \"opus\"\r\n}\r\n")
	must.Get(Connect(state, path, "/bin/assent"))
	if text := read(path); !strings.Contains(text, "\"opus\",\r\n\t\"hooks\": {\r\n\t\t\"Perm") || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Errorf("%q", text)
	}
}

func TestWhatTheUserAddedLaterStays(t *testing.T) {
	const own = `{"type": "command", "command": "say hi"}`
	for old, edited := range map[string]string{
		`"hooks": [`:             `"hooks": [` + own + `,`,
		`"PermissionRequest": [`: `"PermissionRequest": [{"hooks": [` + own + `]},`,
		`"hooks": {`:             `"hooks": {"Stop": [{"hooks": [` + own + `]}],`,
	} {
		state, path := settingsWith(t, "{}")
		must.Get(Connect(state, path, "/bin/assent"))
		must.Do(os.WriteFile(path, []byte(strings.Replace(read(path), old, edited, 1)), 0o600))
		must.Get(Disconnect(state))
		if text := read(path); !json.Valid([]byte(text)) || !strings.Contains(text, own) || strings.Contains(text, "assent") {
			t.Error(text)
		}
	}
}

func TestAFileThatConnectMadeGoesAgain(t *testing.T) {
	state, path := home.Dir(t.TempDir()), filepath.Join(t.TempDir(), ".claude", "settings.json")
	must.Get(Connect(state, path, "/bin/assent"))
	if found := commands(read(path)); len(found) != 1 {
		t.Fatal(found)
	}
	must.Get(Disconnect(state))
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) || len(must.Get(Disconnect(state, path))) > 0 {
		t.Errorf("the file is still there: %v", err)
	}
}

func TestALinkedFileStaysLinked(t *testing.T) {
	state, target := settingsWith(t, "{}")
	link := filepath.Join(t.TempDir(), "settings.json")
	must.Do(os.Symlink(target, link))
	must.Get(Connect(state, link, "/bin/assent"))
	if must.Get(os.Readlink(link)) != target || len(commands(read(target))) != 1 {
		t.Error(read(target))
	}
}

func TestSettingsThatCannotBeReadAreLeftAlone(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": 1,\n}": "line 3", "[]": "not a JSON object", "null": "not a JSON object", `{"a":`: "line 1",
		`{"hooks": []}`: `"hooks" is not an object`, `{"hooks": {"PermissionRequest": {}}}`: "not a list",
	} {
		state, path := settingsWith(t, text)
		if _, err := Connect(state, path, "/bin/assent"); err == nil || !strings.Contains(err.Error(), cause) || read(path) != text {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(`{"a": [1], "hooks": {"PermissionRequest": [1, "x", {"hooks": {"a": 2}}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		d, err := parseSettings([]byte(text))
		if err != nil || findHook(d, eventPrompt) != nil {
			return
		}
		if made, err := addHook(d, eventPrompt, "assent"+hookWords+"/"); err == nil {
			must.Get(parseSettings(d.text))
			removeHook(d, eventPrompt, made)
		}
		if string(d.text) != text {
			t.Errorf("%q came back as %q", text, d.text)
		}
	})
}
