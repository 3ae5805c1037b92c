package host

import (
	"context"
	"os"
	"slices"
	"time"

	"assent/session"
	"assent/wire"
)

// inspectWithin is how long status waits for the relay's word on devices, and for Hermes's files.
const inspectWithin = 2 * time.Second

func (h *Host) status(ctx context.Context) *wire.Status {
	status := &wire.Status{Name: h.Name, ID: h.ID(), Devices: []wire.DeviceStatus{}, Sources: []wire.SourceHello{}}
	report, stuck := h.inspect(ctx), h.awaitClerk(ctx)
	h.do(func() {
		for _, device := range h.policy.Devices {
			listed := wire.DeviceStatus{Device: session.Public(device)}
			if at := slices.IndexFunc(report.Devices, func(d wire.DeviceState) bool { return d.ID == device.ID }); at >= 0 {
				listed.Connected, listed.Push = report.Devices[at].Connected, report.Devices[at].Push
			}
			status.Devices = append(status.Devices, listed)
		}
		if h.uplink == nil {
			return
		}
		status.Running, status.Version, status.PID = true, h.Version, os.Getpid()
		status.URL, status.Relay, status.Linked = h.routes.App, h.routes.public(), h.uplink.fault == nil
		status.Services, status.Waiting, status.Profiles = report.Services, len(h.desk.IDs()), h.hermes.profiles
		for s := range h.sources {
			status.Sources = append(status.Sources, *s.hello)
		}
		slices.SortFunc(status.Sources, func(a, b wire.SourceHello) int { return a.PID - b.PID })
		for _, fault := range []error{h.uplink.fault, h.desk.Fault(), h.hermes.fault, stuck} {
			if fault != nil {
				status.Faults = append(status.Faults, fault.Error())
			}
		}
	})
	return status
}

// awaitClerk waits until a running host has caught up with Hermes's files.
func (h *Host) awaitClerk(ctx context.Context) error {
	looked := make(chan error, 1)
	h.do(func() {
		if h.uplink == nil {
			looked <- nil
		} else {
			h.sendClerk(errand{done: func(err error) { looked <- err }})
		}
	})
	select {
	case err := <-looked:
		return err
	case <-time.After(inspectWithin):
		return errHermesStuck
	case <-ctx.Done():
		return nil
	}
}

// inspect asks the relay how devices can be reached. Without an answer the report is empty.
func (h *Host) inspect(ctx context.Context) *wire.Report {
	id, answer := wire.NewID(), make(chan *wire.Report, 1)
	var asked *uplink
	h.do(func() {
		if h.uplink != nil && h.uplink.fault == nil {
			asked, h.uplink.reports[id] = h.uplink, answer
			asked.control(&wire.Control{Inspect: &id})
		}
	})
	if asked != nil {
		defer h.do(func() { delete(asked.reports, id) })
		select {
		case report := <-answer:
			return report
		case <-time.After(inspectWithin):
		case <-ctx.Done():
		}
	}
	return &wire.Report{}
}
