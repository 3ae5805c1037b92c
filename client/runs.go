package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"assent/wire"
)

// Runs returns the runs that this device may see, each with its steps and the agent's whole last message.
func (d *Device) Runs(ctx context.Context) (*wire.RunList, error) {
	reply, err := d.Call(ctx, wire.Call{Runs: &wire.RunsCall{AllWhole: true}})
	if err != nil {
		return nil, err
	}
	return reply.Runs, nil
}

// Stop ends the current turn of a run, or of every run if the id is zero. It returns once each agent has confirmed.
func (d *Device) Stop(ctx context.Context, run wire.ID) error {
	list, err := d.Runs(ctx)
	if err == nil {
		_, err = d.Call(ctx, wire.Call{Stop: &wire.Stop{Run: run, Rev: list.Rev}})
	}
	return err
}

// Say gives a run a message, and returns once the agent has taken it.
func (d *Device) Say(ctx context.Context, run wire.ID, text string) error {
	list, err := d.Runs(ctx)
	if err == nil {
		_, err = d.Change(ctx, wire.Edit{Say: &wire.Say{Run: run, Text: text, Rev: list.Rev}})
	}
	return err
}

// HostRun is a run, and the device that reaches its host.
type HostRun struct {
	wire.Run
	Device *Device
}

// Runs returns the runs of each host that responds, and an error for each host that does not.
func (p *Phone) Runs(ctx context.Context) ([]HostRun, error) {
	runs := make([][]HostRun, len(p.Devices))
	err := p.onEachHost(func(i int, d *Device) error {
		list, err := d.Runs(ctx)
		if err != nil {
			return err
		}
		for _, run := range list.Changed {
			runs[i] = append(runs[i], HostRun{run, d})
		}
		return nil
	})
	return slices.Concat(runs...), err
}

// StopAll stops every run on every host.
func (p *Phone) StopAll(ctx context.Context) error {
	return p.onEachHost(func(_ int, d *Device) error { return d.Stop(ctx, wire.ID{}) })
}

// onEachHost calls do for all hosts concurrently, so that an unreachable host does not delay the others.
func (p *Phone) onEachHost(do func(int, *Device) error) error {
	faults := make([]error, len(p.Devices))
	var calls sync.WaitGroup
	for i, d := range p.Devices {
		calls.Go(func() {
			if err := do(i, d); err != nil {
				faults[i] = fmt.Errorf("%s: %w", d.Pairing().HostName, err)
			}
		})
	}
	calls.Wait()
	return errors.Join(faults...)
}

// FindRun returns the one run whose id is or starts with text. It stops waiting for other hosts as soon as one host has such a
// run.
func (p *Phone) FindRun(ctx context.Context, text string) (HostRun, error) {
	text, err := idPrefix(text)
	if err != nil {
		return HostRun{}, err
	}
	ctx, stop := context.WithTimeout(ctx, Patience)
	defer stop()
	found := make([][]HostRun, len(p.Devices))
	err = p.onEachHost(func(i int, d *Device) error {
		list, err := d.Runs(ctx)
		if err != nil {
			return err
		}
		for _, run := range list.Changed {
			if strings.HasPrefix(run.ID.String(), text) {
				found[i] = append(found[i], HostRun{run, d})
				stop()
			}
		}
		return nil
	})
	switch runs := slices.Concat(found...); {
	case len(runs) == 1:
		return runs[0], nil
	case len(runs) > 1:
		return HostRun{}, wire.Errorf(wire.CodeMalformed, "%d runs start with %q: give more of the id", len(runs), text)
	case err != nil:
		return HostRun{}, err
	}
	return HostRun{}, wire.Errorf(wire.CodeGone, "this device sees no run %q: `assent phone runs` lists those that it does", text)
}
