package hermestest

import (
	_ "embed"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

//go:embed installer.py
var installer string

// UseInstallerLayout lays Latest out in the home as Hermes's own installer would, and from then on starts it through its launcher.
func (h *Hermes) UseInstallerLayout(t testing.TB) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(h.Program), "python"), "-B", "-c", installer, h.Dir)
	cmd.Env = []string{"HOME=" + h.User}
	launcher, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, launcher)
	}
	h.Program = strings.TrimSpace(string(launcher))
	h.Env = append(h.Env, "HERMES_DISABLE_LAZY_INSTALLS=1")
}
