package hermes

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"assent/agent"
	"assent/internal/home"
	"assent/internal/testkit"
	"assent/wire"
)

func TestOnWindowsNothingIsConnectedAndWSLIsNamed(t *testing.T) {
	defer func(actual string) { platform = actual }(platform)
	platform = "windows"
	h := newHome(t, map[string]string{"config.yaml": handKept})
	a, before := &Agent{State: home.Dir(t.TempDir()), Dir: string(h)}, tree(t, h)
	said, err := a.Connect(t.Context(), agent.Host{})
	if err == nil || !strings.Contains(err.Error(), "WSL") || said != nil || !maps.Equal(tree(t, h), before) {
		t.Errorf("connecting gives %v, %v", said, err)
	}
	if faults := a.Check(t.Context(), agent.Host{}).At(agent.Fault); len(faults) != 1 || !strings.Contains(faults[0].Detail, "WSL") {
		t.Errorf("the check gives %v", faults)
	}
}

func TestAChangeThatWouldNotTakeEffectIsRefused(t *testing.T) {
	for cause, files := range map[string]map[string]string{
		"HERMES_YOLO_MODE in": {".env": "HERMES_YOLO_MODE=1"},
		"an administrator":    {"managed/config.yaml": "approvals: {mode: off}"},
	} {
		files["config.yaml"] = handKept
		h := newHome(t, files)
		t.Setenv("HERMES_MANAGED_DIR", filepath.Join(string(h), "managed"))
		if err := h.Apply(wire.ProfileEdit{Name: "default", Mode: wire.ModeManual}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
		wantConfig(t, h, handKept)
	}
}

func TestAModeFromAVariableThatOnlyHermesHasIsReplaced(t *testing.T) {
	h := newHome(t, map[string]string{"config.yaml": `approvals: {mode: "${ONLY_IN_ITS_SHELL}"}`})
	testkit.Check(t, h.Apply(wire.ProfileEdit{Name: "default", Mode: wire.ModeManual}))
	wantConfig(t, h, `approvals: {mode: "manual"}`)
}

func TestEverySettingFollowsItsVariable(t *testing.T) {
	h := newHome(t, map[string]string{
		"config.yaml": "plugins: {enabled: [assent], disabled: ['${env:OFF}']}\napprovals: {cron_mode: '${CRON}'}\ncommand_allowlist: ['login ${KEY}']",
		".env":        "OFF=assent\nCRON=approve\nTERMINAL_ENV=Docker\nKEY=hunter2",
	})
	s, err := h.readSettings(DefaultProfile)
	if err != nil || !h.Links()[0].Disabled || s.backend() != "docker" || len(s.warnings()) != 2 || s.allowlist()[0] != "login ${KEY}" {
		t.Errorf("got %v, %s, %+v", err, s.backend(), h.Profiles())
	}
	stamp := h.Stamp()
	testkit.WriteFile(t, filepath.Join(string(h), ".env"), "")
	if h.Stamp() == stamp {
		t.Error("the stamp misses a change of .env")
	}
}

func FuzzDotenv(f *testing.F) {
	f.Add("export A='a\\'b' # c\nB=\"${A:-x}\n\"\nC=${B}${B}")
	h := Home(f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		testkit.WriteFile(t, filepath.Join(string(h), ".env"), text+"\n")
		read := variables{}
		read.load(filepath.Join(string(h), ".env"))
		for name := range read {
			if name == "" || strings.ContainsAny(name, "= \n#") {
				t.Errorf("%q is no name", name)
			}
		}
	})
}

func TestRepliesAreAllowedOnlyWhenAskedAndTakenBack(t *testing.T) {
	const forbids = "plugins:\n  entries:\n    assent: {allow_gateway_injection: false}\n"
	h := newHome(t, map[string]string{"config.yaml": handKept, "profiles/new/SOUL.md": "", "profiles/strict/config.yaml": forbids})
	before := tree(t, h)
	for _, c := range []struct {
		flag, agreed bool
		want         int
	}{{false, false, 0}, {false, true, 2}, {true, false, 3}} {
		a := &Agent{State: home.Dir(t.TempDir()), Dir: string(h), AllowReplies: c.flag}
		_, err := a.Connect(t.Context(), agent.Host{Extras: c.agreed})
		testkit.Check(t, err)
		allowed := 0
		for _, name := range h.Names() {
			if doc, _ := readYAML(h.configPath(name)); text(doc, repliesPath...) == "true" {
				allowed++
			}
		}
		_, err = a.Disconnect(t.Context())
		if after := tree(t, h); err != nil || allowed != c.want || !maps.Equal(after, before) {
			t.Errorf("%+v: allowed in %d, and then %v, %q", c, allowed, err, after)
		}
	}
}
