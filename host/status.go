package host

import (
	"context"
	"os"
	"slices"
	"time"

	"assent/session"
	"assent/wire"
)

// inspectWithin is how long status waits for the relay's report on devices, and for the agents' files.
const inspectWithin = 2 * time.Second

func (h *Host) status(ctx context.Context) *wire.Status {
	status := &wire.Status{Name: h.Name, ID: h.ID(), Devices: []wire.DeviceStatus{}, Sources: []wire.SourceHello{}}
	status.Address = h.address.Load()
	report, stuck := h.link.inspect(ctx), h.awaitWatcher(ctx)
	h.do(func() {
		for _, device := range h.policy.Devices {
			listed := wire.DeviceStatus{Device: session.Public(device)}
			if at := slices.IndexFunc(report.Devices, func(d wire.DeviceState) bool { return d.ID == device.ID }); at >= 0 {
				listed.Connected, listed.Push = report.Devices[at].Connected, report.Devices[at].Push
			}
			status.Devices = append(status.Devices, listed)
		}
		status.Faults = append(status.Faults, h.policy.Warnings(h.watcher.bots())...)
		if h.link.uplink == nil {
			return
		}
		status.Running, status.Version, status.PID = true, h.Version, os.Getpid()
		status.URL, status.Relay, status.Linked = h.link.routes.App, h.link.routes.public(), h.link.uplink.fault == nil
		status.Services, status.Waiting, status.Profiles = report.Services, len(h.desk.IDs()), h.watcher.profiles()
		status.Sources = append(status.Sources, h.socket.hellos()...)
		slices.SortFunc(status.Sources, func(a, b wire.SourceHello) int { return a.PID - b.PID })
		for _, fault := range []error{h.link.uplink.fault, h.link.duplicateFault(), h.link.uplink.queue.delay(), h.desk.Crowding(), h.desk.Fault(), h.fallback.fault, h.watcher.fault(), stuck} {
			if fault != nil {
				status.Faults = append(status.Faults, fault.Error())
			}
		}
	})
	if report := h.db.Repaired(); report != "" {
		status.Faults = append(status.Faults, report)
	}
	return status
}

// awaitWatcher waits until a running host has caught up with the agents' files.
func (h *Host) awaitWatcher(ctx context.Context) error {
	looked := make(chan error, 1)
	h.do(func() {
		if h.link.uplink == nil {
			looked <- nil
		} else {
			h.watcher.enqueue(watcherTask{done: func(err error) { looked <- err }})
		}
	})
	select {
	case err := <-looked:
		return err
	case <-time.After(inspectWithin):
		return errWatcherStuck
	case <-ctx.Done():
		return nil
	}
}

// SetAddressState stores the state of the host's public address for `assent status`, and sends any warning to the devices.
func (h *Host) SetAddressState(state wire.AddressState) {
	h.address.Store(&state)
	if state.Warning != "" {
		h.do(func() { h.link.announce(announcement{title: "Renew the address", text: state.Warning}) })
	}
}
