package doctor

import (
	"context"
	"fmt"

	"assent/agent"
	"assent/setup"
	"assent/wire"
)

// agents checks each agent that is on this computer.
func (e *exam) agents(ctx context.Context) {
	var host agent.Host
	if e.status.Running {
		host.Status = e.status
	}
	anyFound := false
	for _, a := range e.Agents {
		presence := a.Detect()
		absent := presence.Where == "" && !presence.Expected
		if absent && !setup.HasProgram(a) {
			continue
		}
		anyFound = true
		if absent {
			about := a.About()
			e.warn("plugin", about.Title+" is installed, but it has not made its folder yet", fmt.Sprintf("Run `%s` once, and then `assent connect %s`.", about.Name, about.Name))
			continue
		}
		e.add(a.Check(ctx, host)...)
		if configurable, ok := a.(agent.Configurable); ok {
			e.approvals(configurable.Profiles())
		}
		if runnable, ok := a.(agent.Runnable); ok {
			var found agent.Findings
			_ = e.while("Examining "+a.About().Title, func() error {
				found = runnable.Examine(ctx, host)
				return nil
			})
			e.add(found...)
		}
	}
	if !anyFound {
		e.warn("plugin", "there is no agent on this computer", "Once you have installed one, connect it: `assent connect` lists the agents. Scripts need no agent.")
	}
	for _, source := range e.status.Sources {
		for _, fault := range source.Faults {
			e.warn("plugin", fmt.Sprintf("process %d: %s", source.PID, fault), "Answer those prompts on the computer, and upgrade Assent.")
		}
	}
}

func (e *exam) approvals(profiles []wire.Profile) {
	for _, p := range profiles {
		switch {
		case p.Mode == wire.ModeOff:
			e.warn("approvals", p.Title+" never asks about a command", "Run `assent mode smart --profile "+p.Name+"`.")
		case p.Timeout != nil && *p.Timeout < agent.EnoughTime:
			e.warn("approvals", fmt.Sprintf("%s waits only %d seconds for an answer", p.Title, *p.Timeout), "Run `assent mode --time-to-answer 5m --profile "+p.Name+"`.")
		}
		for _, warning := range p.Warnings {
			e.warn("settings", p.Title+": "+warning, "If that is not what you want, change it in the settings of the profile "+p.Name+".")
		}
	}
}
