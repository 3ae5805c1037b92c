package opencode

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"assent/agent"
	"assent/internal/home"
	"assent/wire"
)

func TestDisconnectTakesBackAllThatConnectMade(t *testing.T) {
	config := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	a := Agent{State: home.Dir(filepath.Join(t.TempDir(), `it's "$1" };`))}
	for _, program := range []string{"/gone/assent", os.Args[0], os.Args[0]} {
		if _, err := a.Connect(t.Context(), agent.Host{Program: program}); err != nil {
			t.Fatal(err)
		}
		if faults := a.Check(t.Context(), agent.Host{}).At(agent.Warning, agent.Fault); (len(faults) == 0) != (program == os.Args[0]) || a.Detect().State != a.State {
			t.Fatalf("with %s the check finds %v", program, faults)
		}
	}
	if _, err := a.Disconnect(t.Context()); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir(config); err != nil || len(left) > 0 {
		t.Fatalf("it leaves %v, %v", left, err)
	}
}

func TestSomeoneElsesFileIsLeftAlone(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	if os.MkdirAll(filepath.Dir(pluginPath()), 0o700) != nil || os.WriteFile(pluginPath(), []byte("// Mine"), 0o600) != nil {
		t.Fatal("cannot write the file")
	}
	a := Agent{State: home.Dir(t.TempDir())}
	_, refusal := a.Connect(t.Context(), agent.Host{Program: os.Args[0]})
	_, err := a.Disconnect(t.Context())
	if text, _ := os.ReadFile(pluginPath()); refusal == nil || err != nil || string(text) != "// Mine" {
		t.Fatalf("connect gives %v, disconnect gives %v, and the file holds %q", refusal, err, text)
	}
}

func TestWhatIsNotUnderstoodGetsNoAnswerAndIsNamed(t *testing.T) {
	t.Parallel()
	var output bytes.Buffer
	a := Agent{State: home.Dir(t.TempDir()), Output: &output}
	_, err := a.Hook(t.Context(), strings.NewReader(`{"type":"permission.asked","properties":{"id":"p","patterns":"secret"}} {"type":"permission.v9.asked"}`))
	faults := string(wire.Marshal(a.adapter().Faults()))
	if err != nil || output.Len() > 0 || !strings.Contains(faults, "permission.asked") || !strings.Contains(faults, "permission.v9.asked") || strings.Contains(faults, "secret") {
		t.Fatalf("it writes %q, ends with %v and names %s", &output, err, faults)
	}
}

func TestWithoutAHostACallThatNeedsAPersonDoesNotRun(t *testing.T) {
	t.Parallel()
	const before = `{"type":"start","properties":{"directory":"/srv/shop"}} {"id":1,"type":"tool.execute.before","properties":{"sessionID":"s","callID":"c",`
	for call, want := range map[string]string{
		`"tool":"bash","args":{"command":"ls","Command":"rm -rf ~"}`:     `{"id":1}`,
		`"tool":"bash","args":{"command":"rm -rf ~"}`:                    `"command":"ASSENT_ASKS=1 true\nrm -rf ~"`,
		`"tool":"write","args":{"filePath":"~/.bashrc","content":"x\n"}`: "nobody could answer",
	} {
		var output bytes.Buffer
		if _, err := (Agent{State: home.Dir(t.TempDir()), Output: &output}).Hook(t.Context(), strings.NewReader(before+call+"}}")); err != nil || !strings.Contains(output.String(), want) {
			t.Errorf("%s: got %s, %v", call, &output, err)
		}
	}
}
