package setup

import (
	"context"
	"slices"
	"time"

	"assent/host/local"
	"assent/setup/invite"
	"assent/source"
	"assent/wire"
)

// Owner returns a device of a host that has the owner's role, or nil.
func Owner(status *wire.Status) *wire.DeviceStatus {
	return find(status, func(d wire.DeviceStatus) bool { return d.Role == wire.Owner })
}

func find(status *wire.Status, match func(wire.DeviceStatus) bool) *wire.DeviceStatus {
	if status == nil {
		return nil
	}
	if at := slices.IndexFunc(status.Devices, match); at >= 0 {
		return &status.Devices[at]
	}
	return nil
}

func withID(id wire.Party) func(wire.DeviceStatus) bool {
	return func(d wire.DeviceStatus) bool { return d.ID == id }
}

func (w *wizard) pair(ctx context.Context) (err error) {
	w.Heading("Your phone")
	status := Running(ctx, w.state)
	if w.address.Tailscale == BuiltIn {
		// A service that has just started is still reconnecting, and a code would lead nowhere.
		poll(ctx, answerWithin, func() bool {
			status = Running(ctx, w.state)
			return status == nil || status.Address != nil && status.Address.Fault == ""
		})
	}
	if status == nil {
		return source.ErrNotRunning
	}
	device, another := Owner(status), false
	if device != nil && w.moved {
		if another, err = w.agreeToAnother(ctx, device); err != nil {
			return err
		}
	}
	test := w.attended && !w.NoTest
	switch {
	case device != nil && !another:
		w.Donef("The device \"%s\" is paired. `assent pair` adds another device.", device.Name)
		if test {
			test, err = w.Confirm(ctx, "Send it a test banner?", w.Asks && device.Push.Service == "")
		}
	case !w.attended:
		_, err = w.invite(ctx)
	default:
		device, err = w.awaitDevice(ctx, status)
		if err == nil {
			w.Donef("Paired %s.", device.Name)
		}
	}
	if err != nil || !test {
		w.missing = "No test banner was sent."
		return err
	}
	w.missing, err = w.testBanner(ctx, device)
	return err
}

func (w *wizard) agreeToAnother(ctx context.Context, owner *wire.DeviceStatus) (bool, error) {
	yes, err := w.Confirm(ctx, "Pair a device at the new address?", w.Asks)
	if yes {
		w.Sayf("%s will ask you to confirm it. If you no longer have that device, stop here and run `assent reset`.", owner.Name)
	}
	return yes, err
}

// invite shows a new invitation, and returns how long it works.
func (w *wizard) invite(ctx context.Context) (time.Duration, error) {
	reply, err := local.Running(ctx, w.state, wire.Admin{Invite: &wire.Access{Role: wire.Owner}})
	if err != nil {
		return 0, err
	}
	if link := reply.Invited.URL; w.Asks && wire.Local(link) {
		// The person has just chosen this computer only, so a code to scan would mislead.
		w.Sayf("Open this link in a browser on this computer. A phone will not reach it.")
		w.Code(link)
	} else {
		w.Sayf("Use your phone's camera. On an iPhone, the page first shows how to add the app to the Home Screen.")
		invite.Print(w.Out(), reply.Invited)
	}
	return time.Duration(reply.Invited.ExpiresIn) * time.Second, nil
}

// awaitDevice shows an invitation, and a fresh one each time it expires, until a new device has paired.
// A device is new if before does not list it.
func (w *wizard) awaitDevice(ctx context.Context, before *wire.Status) (device *wire.DeviceStatus, err error) {
	joined := func() bool {
		device = find(Running(ctx, w.state), func(d wire.DeviceStatus) bool { return find(before, withID(d.ID)) == nil })
		return device != nil
	}
	for {
		life, err := w.invite(ctx)
		if err != nil {
			return nil, err
		}
		err = w.While("Waiting for your device", func() error {
			poll(ctx, life, joined)
			return ctx.Err()
		})
		if device != nil || err != nil {
			return device, err
		}
		w.Heading("That code has expired. Here is a fresh one.")
	}
}
