package hermes_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"assent/agent/hermes/hermestest"
	"assent/e2e/rig"
	"assent/e2e/tools"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/wire"
)

func TestSettingsAreReadAsHermesReadsThem(t *testing.T) {
	t.Parallel()
	const byVariable = `approvals: {mode: "${M}", timeout: 90}`
	cases := []struct{ config, env, managed, want string }{
		{config: byVariable, env: "M=off", want: "off 90"},
		{config: byVariable, env: "", want: "manual 90"},
		{config: byVariable, env: "M=false", want: "manual 90"},
		{config: byVariable, env: "# Mine\r\n export M = ' Off ' # careful\r\n", want: "off 90"},
		{config: byVariable, env: "M=off\nnot a line\nM=smart # later", want: "smart 90"},
		{config: byVariable, env: "M=off#x", want: "manual 90"},
		{config: byVariable, env: "M=smart\nNOTE=\"one\nM=off\n\"\n", want: "smart 90"},
		{config: byVariable, env: "A=of\nM=\"${A}${B:-f}\"", want: "off 90"},
		{config: byVariable, env: "M=$A\nA=off", want: "manual 90"},
		{config: `approvals: {mode: "${A}ff", timeout: "${T}"}`, env: "A=o\nT=600", want: "off 600"},
		{config: "approvals:\n  mode: no\n  timeout: 10:00\n", want: "off 600"},
		{config: "approvals: {mode: 'no', timeout: 1_200}", want: "manual 1200"},
		{config: "approvals: {mode: smart, timeout: 90.9}", env: "HERMES_YOLO_MODE=True", want: "off 90"},
		{config: "approvals: {timeout: '90'}", env: "HERMES_YOLO_MODE=0", want: "smart 90"},
		{config: "approvals: {mode: manual, timeout: 90}", managed: "approvals: {mode: off}", want: "off 90"},
	}
	var homes []string
	for _, c := range cases {
		dir := t.TempDir()
		must.Do(os.Mkdir(filepath.Join(dir, "managed"), 0o700))
		for name, text := range map[string]string{"config.yaml": c.config, ".env": c.env, "managed/config.yaml": c.managed} {
			must.Do(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		homes = append(homes, dir)

		assent := rig.NewHome(t)
		assent.Env = []string{"HERMES_HOME=" + dir, "HERMES_MANAGED_DIR=" + filepath.Join(dir, "managed")}
		var shown []wire.Profile
		must.Do(json.Unmarshal([]byte(assent.Must("mode", "--json")), &shown))
		testkit.EqualNamed(t, fmt.Sprintf("Assent's reading of %+v", c), fmt.Sprint(shown[0].Mode, " ", *shown[0].Timeout), c.want)
	}
	for _, version := range hermestest.Versions() {
		python := exec.CommandContext(t.Context(), tools.Path(t, "hermes-"+version, "python"), append([]string{"-B", "testdata/read_settings.py"}, homes...)...)
		python.Env = []string{"HOME=" + t.TempDir()}
		read := strings.Split(string(must.Get(python.Output())), "\n")
		for i, c := range cases {
			testkit.EqualNamed(t, fmt.Sprintf("%s's reading of %+v", version, c), read[i], c.want)
		}
	}
}
