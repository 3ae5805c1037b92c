package setup

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"

	"assent/agent"
	"assent/internal/home"
	"assent/internal/must"
	"assent/internal/testkit"
	"assent/setup/console"
	"assent/setup/service"
	"assent/source"
	"assent/wire"
)

// stuckAgent is connected to a state folder, and fails to disconnect.
type stuckAgent struct {
	agent.Agent
	state home.Dir
}

var errStuck = errors.New("its settings are read-only")

func (a stuckAgent) Detect() agent.Presence                           { return agent.Presence{State: a.state} }
func (stuckAgent) Disconnect(context.Context) (agent.Findings, error) { return nil, errStuck }

// newAccount gives the test a user who has no service, and returns an empty state folder.
func newAccount(t *testing.T) home.Dir {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	return home.Dir(testkit.TempDir(t))
}

func TestAFailedUninstallKeepsTheProgramAndTheData(t *testing.T) {
	state := newAccount(t)
	program := testkit.WriteFile(t, service.For(state).Program, "program")
	testkit.WriteFile(t, state.HostDB(), "keys")
	removal := Removal{State: state, Agents: []agent.Agent{stuckAgent{state: state}}, Yes: true, DeleteData: true}
	if err := Uninstall(t.Context(), console.New(nil, io.Discard), removal); !errors.Is(err, errStuck) {
		t.Fatalf("got %v", err)
	}
	testkit.Equal(t, testkit.ReadFile(t, program), "program")
	testkit.Equal(t, testkit.ReadFile(t, state.HostDB()), "keys")
}

func TestDeletingTheDataLeavesNoFaultsAndNoHalfWrittenKeys(t *testing.T) {
	state := newAccount(t)
	source.Adapter{State: state, Asker: wire.Asker{Source: "acp"}}.Fault("a message was not understood")
	for _, name := range []string{"phone.json", ".phone.json.123", ".config.yaml.123", ".host.db.snapshot.123", "notes.txt"} {
		testkit.WriteFile(t, state.Path(name), "text")
	}
	testkit.Check(t, Uninstall(t.Context(), console.New(nil, io.Discard), Removal{State: state, Yes: true, DeleteData: true}))
	if left := must.Get(os.ReadDir(string(state))); len(left) != 1 || left[0].Name() != "notes.txt" {
		t.Errorf("the folder holds %v", left)
	}
}
