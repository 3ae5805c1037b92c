package setup

import (
	"context"
	"errors"
	"slices"
	"time"

	"assent/host/local"
	"assent/setup/invite"
	"assent/source"
	"assent/wire"
)

// testWithin is how long the test request waits.
const testWithin = 5 * time.Minute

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
		w.Donef("%s is paired. `assent pair` adds another device.", device.Name)
		if test {
			test, err = w.Confirm(ctx, "Send it a test request?", false)
		}
	case !w.attended:
		// The invitation ends with its host, so the service comes first.
		if err = w.offerService(ctx); err == nil {
			_, err = w.invite(ctx)
		}
	default:
		if device, err = w.awaitDevice(ctx, status); err == nil {
			w.Donef("Paired %s.", device.Name)
		}
	}
	if err != nil || !test {
		return err
	}
	return w.test(ctx, device.ID)
}

func (w *wizard) agreeToAnother(ctx context.Context, owner *wire.DeviceStatus) (bool, error) {
	yes, err := w.Confirm(ctx, "Pair a device at the new address?", w.Asks)
	if yes {
		w.Sayf("%s will ask you to confirm it. If that one is gone, stop here and run `assent reset`.", owner.Name)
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
		invite.Print(w.Out(), reply.Invited)
	}
	return time.Duration(reply.Invited.ExpiresIn) * time.Second, nil
}

// awaitDevice shows an invitation, and a fresh one each time it expires, until a device has paired that is not in before.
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

func (w *wizard) test(ctx context.Context, id wire.Party) error {
	const text = "This is a test from assent setup. Did it arrive?"
	ask := wire.Ask{
		Kind: wire.KindQuestion, Asker: wire.Asker{Source: wire.SourceScript, Program: "assent setup"},
		Text: text, Questions: []wire.Question{{Text: text, Choices: []string{"It works"}}},
	}
	w.Sayf("Turn on banners in the app, and answer the test request there.")
	var response source.Response
	err := w.While("Waiting for your answer", func() (err error) {
		response, err = source.Ask(ctx, w.state, source.Question{Ask: ask, Timeout: testWithin})
		return err
	})
	if err != nil || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	if response.Answer == nil {
		w.Warnf("The test request was not answered. `assent doctor` looks for the cause.")
		return nil
	}
	w.Donef("Your answer arrived.")
	if device := find(Running(ctx, w.state), withID(id)); device != nil && device.Push.Fault != "" {
		w.Warnf("Banners do not reach %s: %s", device.Name, device.Push.Fault)
	} else if device != nil && device.Push.Service == "" {
		w.Warnf("%s has no banners yet, so it sees requests only while the app is open. Turn on banners there.", device.Name)
	}
	return nil
}
