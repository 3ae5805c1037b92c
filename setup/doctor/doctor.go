// Package doctor finds what stands between an agent's question and the phone, and says how to mend it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"

	"assent/agent"
	"assent/host/local"
	"assent/internal/home"
	"assent/setup"
	"assent/setup/console"
	"assent/wire"
)

// Options say what to examine.
type Options struct {
	State  home.Dir
	Config home.Config
	// Version is this program's.
	Version string
	Agents  []agent.Agent
	// Prove runs an agent against a throwaway host and device, and OnPhone against the real ones.
	Prove, OnPhone bool
	// Console, if set, shows findings as they come.
	Console *console.Console
}

type exam struct {
	Options
	status   *wire.Status
	findings agent.Findings
}

// Examine runs every check. Its error counts the faults.
func Examine(ctx context.Context, options Options) (agent.Findings, error) {
	e := &exam{Options: options, status: &wire.Status{}}
	checks := []func(context.Context){e.host, e.service, e.address, e.certificate, e.devices, e.agents, e.proof}
	for _, check := range checks {
		check(ctx)
		if ctx.Err() != nil {
			return e.findings, errors.New("interrupted")
		}
	}
	faults := len(e.findings.At(agent.Fault))
	switch faults {
	case 0:
		return e.findings, nil
	case 1:
		return e.findings, errors.New("found a fault")
	}
	return e.findings, fmt.Errorf("found %d faults", faults)
}

func (e *exam) ok(check, detail string) {
	e.add(agent.Finding{Check: check, Level: agent.OK, Detail: detail})
}

func (e *exam) warn(check, detail, remedy string) {
	e.add(agent.Finding{Check: check, Level: agent.Warning, Detail: detail, Remedy: remedy})
}

func (e *exam) fault(check, detail, remedy string) {
	e.add(agent.Finding{Check: check, Level: agent.Fault, Detail: detail, Remedy: remedy})
}

func (e *exam) add(findings ...agent.Finding) {
	e.findings = append(e.findings, findings...)
	if e.Console == nil {
		return
	}
	for _, f := range findings {
		f.Detail = f.Check + ": " + f.Detail
		setup.Show(e.Console, f)
	}
}

// while shows progress on a terminal. Elsewhere it would only clutter the findings.
func (e *exam) while(doing string, work func() error) error {
	if e.Console == nil || !e.Console.Live {
		return work()
	}
	return e.Console.While(doing, work)
}

func (e *exam) host(ctx context.Context) {
	if _, err := os.Stat(e.State.HostDB()); err != nil {
		e.fault("host", "it has never run in "+string(e.State), "Run `assent setup`.")
		return
	}
	reply, err := local.Admin(ctx, e.State, wire.Admin{Status: true})
	if err != nil {
		e.fault("host", err.Error(), "Follow that advice, and run `assent doctor` again.")
		return
	}
	e.status = reply.Status
	switch {
	case !e.status.Running:
		e.fault("host", "it is not running", "Start it with `assent`.")
	case e.status.Version != e.Version:
		e.warn("host", "it runs version "+e.status.Version+", and this program is "+e.Version, "Restart the host with the newer program. For a service, run `assent service install` with the newer program.")
	default:
		e.ok("host", fmt.Sprintf("version %s runs as process %d", e.status.Version, e.status.PID))
	}
	for _, fault := range e.status.Faults {
		e.fault("host", fault, "The host keeps trying. To change its address or token, run `assent setup`.")
	}
}
