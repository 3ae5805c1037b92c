package setup

import (
	"context"
	"errors"
	"os/exec"

	"assent/agent"
	"assent/internal/home"
	"assent/setup/console"
	"assent/setup/service"
)

// findAgents stops setup, before anything has changed, if an agent is not at the place that the user gave.
func (w *wizard) findAgents(context.Context) error {
	for _, a := range w.Agents {
		if found := a.Detect(); found.Where == "" && found.Expected {
			return found.Obstacle
		}
	}
	return nil
}

// agents offers to connect each agent that is on this computer.
func (w *wizard) agents(ctx context.Context) error {
	anyFound := false
	for _, a := range w.Agents {
		found := a.Detect()
		if found.Where == "" && !HasProgram(a) {
			continue
		}
		anyFound = true
		about := a.About()
		w.Heading(about.Title)
		if found.Where == "" {
			w.Warnf("%s is installed, but it has not made its folder yet. Run `%s` once, and then `assent connect %s`.", about.Title, about.Name, about.Name)
			continue
		}
		connected, err := w.connect(ctx, a, found)
		if configurable, ok := a.(agent.Configurable); ok && connected {
			err = w.approvals(ctx, configurable, w.Asks && found.State != w.state)
		}
		if err != nil {
			return err
		}
	}
	if !anyFound && len(w.Agents) > 0 {
		first := w.Agents[0].About()
		w.Heading("Agents")
		w.Warnf("There is no %s or other agent here yet. Once you have installed one, run `assent connect %s`. Scripts need no agent: they use `assent ask`.", first.Title, first.Name)
	}
	return nil
}

// HasProgram reports whether a program with the agent's name is on PATH. An agent that has never run has its program, but no folder.
func HasProgram(a agent.Agent) bool {
	_, err := exec.LookPath(string(a.About().Name))
	return err == nil
}

// connect reports whether the agent is connected afterwards. A failure is shown, and does not stop setup.
func (w *wizard) connect(ctx context.Context, a agent.Agent, found agent.Presence) (bool, error) {
	about := a.About()
	if found.Obstacle != nil {
		w.Failf("%s cannot be connected: %v.", about.Title, found.Obstacle)
		return false, nil //nolint:nilerr // The other agents can still be connected.
	}
	if found.State != w.state && (w.Asks || !about.Usual) {
		w.Sayf("Found in %s.", found.Where)
		w.Sayf("%s `assent uninstall` undoes that.", about.Changes)
		if w.Asks && about.Extras != "" {
			w.Sayf("%s", about.Extras)
		}
		if configurable, ok := a.(agent.Configurable); ok && w.Asks && w.Approvals.Timeout == 0 && impatientProfiles(configurable) != nil {
			w.Sayf("%s will also wait five minutes for an answer, which gives you time to find your phone.", about.Title)
		}
		if found.State != "" {
			w.Warnf("It now asks through the Assent in %s. Connecting it here would end that.", found.State)
		}
		yes, err := w.agree(ctx, "Connect "+about.Title+", so that what it asks you also comes to your phone?")
		if err != nil {
			return false, err
		} else if !yes {
			w.Sayf("It is not connected. `assent connect %s` connects it.", about.Name)
			return false, nil
		}
	}
	if err := Connect(ctx, w.Console, w.state, a, w.Asks && found.State != w.state); err != nil {
		w.Failf("%v\nFix that, and run `assent connect %s`.", err, about.Name)
	}
	return a.Detect().State == w.state, nil
}

// Connect connects an agent to the host of a state folder, and shows what happened.
// extras is as in agent.Host.
func Connect(ctx context.Context, c *console.Console, state home.Dir, a agent.Agent, extras bool) error {
	program, err := service.Lasting(state)
	if err != nil {
		return err
	}
	said, err := a.Connect(ctx, agent.Host{Program: program, Extras: extras, Status: Running(ctx, state)})
	Show(c, said...)
	if a.Detect().State == state {
		err = errors.Join(err, service.Keep(state))
	}
	return err
}

// Show writes findings, each with its remedy.
func Show(c *console.Console, findings ...agent.Finding) {
	for _, f := range findings {
		show := map[agent.Level]func(string, ...any){agent.OK: c.Donef, agent.Warning: c.Warnf, agent.Fault: c.Failf}[f.Level]
		show("%s", f.Detail)
		if f.Remedy != "" {
			c.Sayf("→ %s", f.Remedy)
		}
	}
}
