package hermestest

import (
	"encoding/json"
	"testing"

	"assent/agent/hermes/trial"
	"assent/internal/testkit"
)

// Query runs `hermes chat -q`, with no keyboard, on a message that makes the model make calls.
func (h *Hermes) Query(t testing.TB, calls ...trial.Call) *trial.Step {
	t.Helper()
	step := h.Model.Plan(calls...)
	h.start(t, nil, "chat", "-q", step.Prompt)
	return step
}

// KanbanTask has Hermes's dispatcher start a worker that makes calls. The worker ends by itself after them.
func (h *Hermes) KanbanTask(t testing.TB, calls ...trial.Call) *trial.Step {
	t.Helper()
	kanban := func(args ...string) []byte {
		cmd := h.Command(patient(t), append([]string{"kanban"}, args...)...)
		cmd.Env = append(cmd.Env, "HERMES_BIN="+h.Program)
		output, err := cmd.Output()
		testkit.Check(t, err)
		return output
	}
	var task struct{ ID string }
	testkit.Check(t, json.Unmarshal(kanban("create", "Tidy up", "--assignee", "default", "--json"), &task))
	step := h.Model.Plan(calls...)
	h.Model.Cue(step, task.ID)
	kanban("dispatch")
	return step
}

// sshStandIn runs the command that follows user@host on this computer, in a home of its own.
const sshStandIn = `#!/bin/sh
while [ $# -gt 0 ]; do case $1 in -O) exit 0;; *@*) shift; break;; *) shift;; esac; done
export HOME="$HOME/remote"
cd && exec sh -c "$*"
`

// UseSSH makes Hermes run its commands on the named machine, through a stand-in for ssh that connects to nothing.
// That machine's home is the folder "remote" in the user folder.
func (h *Hermes) UseSSH(t testing.TB, machine string) {
	t.Helper()
	h.Write(t, "bin/ssh", sshStandIn)
	h.Write(t, "bin/scp", "#!/bin/sh\n")
	h.Write(t, "remote/.bash_profile", h.Read(t, ".bash_profile"))
	h.Configure(t, "terminal: {backend: ssh, ssh_user: deploy, ssh_host: "+machine+"}")
}
