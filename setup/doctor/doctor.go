// Package doctor finds what stands between an agent's question and the phone, and says how to mend it.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"

	"assent/agent/hermes"
	"assent/host/local"
	"assent/internal/home"
	"assent/setup/console"
	"assent/wire"
)

// Level is how a check went.
type Level string

// The levels. Only a fault keeps requests from being answered.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Fault   Level = "fault"
)

// Finding is the result of a check. All but an OK one have a remedy.
type Finding struct {
	Check  string `json:"check"`
	Level  Level  `json:"level"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Options say what to examine.
type Options struct {
	State home.Dir
	// Version is this program's.
	Version string
	// HermesHome is Hermes's folder, or "" for the usual one, and Program its executable.
	HermesHome, Program string
	// Prove runs Hermes against a throwaway host and device, and OnPhone against the real ones.
	Prove, OnPhone bool
	// Console, if set, shows findings as they come.
	Console *console.Console
}

type exam struct {
	Options
	status   *wire.Status
	hermes   hermes.Home
	findings []Finding
}

// Examine runs every check. Its error counts the faults.
func Examine(ctx context.Context, options Options) ([]Finding, error) {
	e := &exam{Options: options, status: &wire.Status{}}
	checks := []func(context.Context){e.host, e.service, e.address, e.certificate, e.devices, e.plugin, e.version, e.approvals, e.sandbox, e.proof}
	for _, check := range checks {
		if check(ctx); ctx.Err() != nil {
			return e.findings, errors.New("interrupted")
		}
	}
	faults := 0
	for _, finding := range e.findings {
		if finding.Level == Fault {
			faults++
		}
	}
	switch faults {
	case 0:
		return e.findings, nil
	case 1:
		return e.findings, errors.New("found a fault")
	}
	return e.findings, fmt.Errorf("found %d faults", faults)
}

func (e *exam) ok(check, detail string) { e.add(Finding{Check: check, Level: OK, Detail: detail}) }

func (e *exam) warn(check, detail, remedy string) { e.add(Finding{check, Warning, detail, remedy}) }

func (e *exam) fault(check, detail, remedy string) { e.add(Finding{check, Fault, detail, remedy}) }

func (e *exam) add(f Finding) {
	if e.findings = append(e.findings, f); e.Console == nil {
		return
	}
	show := map[Level]func(string, ...any){OK: e.Console.Donef, Warning: e.Console.Warnf, Fault: e.Console.Failf}[f.Level]
	if show("%s: %s", f.Check, f.Detail); f.Remedy != "" {
		e.Console.Sayf("→ %s", f.Remedy)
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
		e.fault("host", err.Error(), "Do as that says, and run `assent doctor` again.")
		return
	}
	switch e.status = reply.Status; {
	case !e.status.Running:
		e.fault("host", "it is not running", "Start it with `assent`.")
	case e.status.Version != e.Version:
		e.warn("host", "it runs version "+e.status.Version+", and this program is "+e.Version, "Restart it from the newer one, or run `assent service install` from that.")
	default:
		e.ok("host", fmt.Sprintf("version %s runs as process %d", e.status.Version, e.status.PID))
	}
	for _, fault := range e.status.Faults {
		e.fault("host", fault, "The host keeps trying. To change its address or token, run `assent setup`.")
	}
}
