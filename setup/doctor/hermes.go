package doctor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"assent/agent/hermes"
	"assent/setup"
	"assent/wire"
)

// tested are the versions of Hermes that the tests run.
var tested = []string{"0.19.0", "0.22.2"}

func (e *exam) plugin(ctx context.Context) {
	var err error
	if e.hermes, err = hermes.Find(e.HermesHome); err != nil {
		e.warn("plugin", err.Error(), "Then run `assent connect hermes`. Scripts can ask without Hermes.")
		return
	}
	var current []string
	for _, link := range e.hermes.Links() {
		const connect = "Run `assent connect hermes`."
		switch in := " in the profile " + link.Profile; {
		case link.Fault != "":
			e.fault("plugin", link.Fault, "Mend that, and run `assent connect hermes`.")
		case link.Disabled:
			e.warn("plugin", "it is turned off"+in, "Run `hermes -p "+link.Profile+" plugins enable assent`.")
		case link.State == "":
			e.fault("plugin", "it is missing"+in, connect)
		case link.State != e.State:
			e.fault("plugin", "it calls the Assent of "+string(link.State)+in, connect)
		case !link.Current:
			e.fault("plugin", "it is out of date or not enabled"+in, connect)
		default:
			current = append(current, link.Profile)
		}
	}
	if current != nil {
		e.ok("plugin", "up to date in "+strings.Join(current, ", "))
	}
	for _, process := range setup.NeedRestart(ctx, e.hermes, e.status) {
		e.warn("plugin", fmt.Sprintf("`%s` (process %d) started before it was put in", process.Name, process.PID), "Restart that Hermes.")
	}
	for _, source := range e.status.Sources {
		for _, fault := range source.Faults {
			e.warn("plugin", fmt.Sprintf("process %d: %s", source.PID, fault), "Answer those on the computer, and upgrade Assent.")
		}
	}
}

// version takes the word of a Hermes that is connected, or else asks the program.
func (e *exam) version(ctx context.Context) {
	var release string
	for _, source := range e.status.Sources {
		if source.Source == wire.SourceHermes && source.Release != "" {
			release = strings.TrimSuffix(source.Release, ".post1")
		}
	}
	if release == "" && e.hermes == "" {
		return
	}
	err := e.while("Asking Hermes for its version", func() (err error) {
		if release == "" {
			if _, err = exec.LookPath(e.Program); err == nil {
				release, err = hermes.Version(ctx, e.Program)
			}
		}
		return err
	})
	switch {
	case err != nil:
		e.warn("hermes", "its version is unknown: "+err.Error(), "Name the program with --hermes.")
	case slices.Contains(tested, release):
		e.ok("hermes", "version "+release+", which Assent is tested with")
	default:
		e.warn("hermes", "version "+release+", and Assent is tested with "+strings.Join(tested, " and "), "Try yours with `assent doctor --prove`.")
	}
}

func (e *exam) approvals(context.Context) {
	if e.hermes == "" {
		return
	}
	for _, p := range e.hermes.Profiles() {
		switch {
		case p.Mode == wire.ModeOff:
			e.warn("approvals", p.Title+" never asks about a command", "Run `assent mode smart --profile "+p.Name+"`.")
		case p.Timeout != nil && *p.Timeout < setup.EnoughTime:
			e.warn("approvals", fmt.Sprintf("%s waits only %d seconds for an answer", p.Title, *p.Timeout), "Run `assent mode --time-to-answer 5m --profile "+p.Name+"`.")
		}
	}
}

func (e *exam) sandbox(context.Context) {
	if e.hermes == "" {
		return
	}
	open := slices.DeleteFunc(e.hermes.Names(), func(name string) bool { return e.hermes.Backend(name) != "local" })
	if len(open) == 0 {
		e.ok("sandbox", "no profile runs commands on this computer itself")
		return
	}
	e.warn("sandbox", "commands run under your own account in "+strings.Join(open, ", ")+", so an agent set on harm could replace Assent",
		"Set terminal.backend to docker or ssh in Hermes's config.yaml.")
}
