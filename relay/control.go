package relay

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

var (
	errNoPush    = errors.New("this relay sends no pushes")
	errNoAddress = errors.New("the relay has no push address for this device: turn banners on first")
)

// control acts on a control message. One that it does not know is from a later release, and is ignored.
func (t *tenant) control(c *conn, frame []byte) error {
	if len(frame) > maxControl {
		return tooLarge(maxControl)
	}
	control, err := wire.ParseControl(frame)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	hosts := control.Roster != nil || control.Open != nil || control.Leave || control.Inspect != nil || control.Address != nil
	devices := control.Subscribe != nil || control.Test != nil
	switch {
	case hosts && c.device != nil || devices && c.device == nil:
		return errDirection
	case hosts && c == t.host:
		return t.hostControl(c, control)
	case devices && c.isGuest():
		return errNotPaired
	case control.Subscribe != nil:
		return t.errand(&c.device.errands, func(ctx context.Context) { t.subscribe(ctx, c, *control.Subscribe) })
	case control.Test != nil && len(control.Test.Banner) > wire.MaxBanner:
		return wire.Errorf(wire.CodeTooLarge, "a banner is over the limit of %d bytes", wire.MaxBanner)
	case control.Test != nil:
		return t.errand(&c.device.errands, func(ctx context.Context) { t.test(ctx, c, control.Test) })
	}
	return nil
}

func (t *tenant) hostControl(c *conn, control *wire.Control) error {
	switch {
	case control.Roster != nil:
		return t.setRoster(control.Roster.Devices)
	case control.Open != nil:
		t.keepOnly(control.Open.IDs)
	case control.Leave:
		t.leave()
	case control.Address != nil && len(t.queue) >= maxChores:
		return errStore
	case control.Address != nil:
		t.later(func(ctx context.Context) error { return t.restoreAddress(ctx, *control.Address) })
	default:
		return t.errand(&t.errands, func(ctx context.Context) { t.report(ctx, c, *control.Inspect) })
	}
	return nil
}

// errand queues a job that answers a control from the store, so that the connection's envelopes do not wait for it.
func (t *tenant) errand(pending *int, job func(context.Context)) error {
	if *pending >= maxErrands {
		return wire.Errorf(wire.CodeTooMany, "%d controls already wait for an answer", maxErrands)
	}
	*pending++
	t.later(func(ctx context.Context) error {
		job(ctx)
		t.mu.Lock()
		defer t.mu.Unlock()
		*pending--
		return nil
	})
	return nil
}

// The methods below run as chores, without the tenant's lock.

// subscribe replaces a device's push address, and answers once that would outlive a crash.
// An address that cannot be used leaves the old one in place. The answer then names no service,
// so that the device does not take the old address for the one that it gave.
func (t *tenant) subscribe(ctx context.Context, c *conn, sub wire.Subscription) {
	r := t.relay
	var (
		fault error
		stored *relaydb.Address
	)
	if sub.Service != "" {
		fault = r.checkSubscription(sub)
	}
	// The roster that makes this device a member may itself still wait to be saved.
	rosterErr := r.store.PutHost(ctx, t.id, t.knownRecord())
	addressErr := r.store.UpdateAddress(ctx, t.id, c.party, func(old *relaydb.Address) *relaydb.Address {
		stored = resubscribed(old, sub, fault)
		return stored
	})
	state := stateOf(stored)
	if addressErr == nil {
		t.shareAddress(c.party, stored.Subscription)
	}
	if fault != nil {
		state = wire.PushState{Fault: fault.Error()}
	}
	if err := errors.Join(rosterErr, addressErr, r.store.Sync(ctx)); err != nil {
		state = r.unknownState(err)
	}
	t.tellPush(c, state)
}

// restoreAddress takes the host's copy of a push address if the store has none, and otherwise corrects that copy.
func (t *tenant) restoreAddress(ctx context.Context, kept wire.PushAddress) error {
	if !slices.Contains(t.knownRecord().Roster, kept.Device) {
		return nil
	}
	var stored *relaydb.Address
	err := t.relay.store.UpdateAddress(ctx, t.id, kept.Device, func(old *relaydb.Address) *relaydb.Address {
		stored = old
		if old == nil && kept.Subscription.Service != "" && t.relay.checkSubscription(kept.Subscription) == nil {
			return resubscribed(nil, kept.Subscription, nil)
		}
		return old
	})
	if err == nil && stored != nil && !bytes.Equal(wire.Marshal(stored.Subscription), wire.Marshal(kept.Subscription)) {
		t.shareAddress(kept.Device, stored.Subscription)
	}
	return err
}

// shareAddress gives the host a copy of a push address.
func (t *tenant) shareAddress(device wire.Party, sub wire.Subscription) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tellHost(&wire.Control{Address: &wire.PushAddress{Device: device, Subscription: sub}})
}

// unknownState is what a client is told of a push address when the store fails.
func (r *Relay) unknownState(err error) wire.PushState {
	r.storeFailed(err)
	return wire.PushState{Fault: errStore.Message}
}

// resubscribed returns a device's address after a Subscribe, which Check found this fault in.
func resubscribed(old *relaydb.Address, sub wire.Subscription, fault error) *relaydb.Address {
	switch {
	case fault != nil && old != nil && !old.State.Dropped:
		old.State.Fault = fault.Error()
		return old
	case fault != nil:
		return &relaydb.Address{State: wire.PushState{Fault: fault.Error()}}
	case sub.Service == "":
		return &relaydb.Address{} // With no record at all, the host's copy would be restored.
	case old != nil && sameAddress(old.Subscription, sub):
		// The app subscribes at every launch, which mends no fault.
		return &relaydb.Address{Subscription: sub, State: old.State, Registered: time.Now()}
	default:
		return &relaydb.Address{Subscription: sub, State: wire.PushState{Service: sub.Service}, Registered: time.Now()}
	}
}

func (r *Relay) checkSubscription(sub wire.Subscription) error {
	if r.options.Push == nil {
		return errNoPush
	}
	if len(wire.Marshal(sub)) > wire.MaxPushAddress {
		return tooLarge(wire.MaxPushAddress)
	}
	return r.options.Push.Check(sub)
}

// test pushes a device's own banner to it, and answers with the service's first word.
func (t *tenant) test(ctx context.Context, c *conn, test *wire.Test) {
	r := t.relay
	address, err := r.store.Address(ctx, t.id, c.party)
	if err != nil {
		t.tellPush(c, r.unknownState(err))
		return
	}
	var f *flight
	if err = errNoAddress; r.canPush(address) {
		f, err = r.takeOff(relaydb.Key{Host: t.id, Device: c.party, ID: test.ID}, wire.PushTest, time.Now().Add(testLife))
	}
	if err != nil {
		state := stateOf(address)
		state.Fault = err.Error()
		t.tellPush(c, state)
		return
	}
	f.banner, f.waiting = test.Banner, t.waiting(ctx, c.party)
	r.working.Go(func() {
		err := r.send(f, address)
		r.lanes.land(f)
		t.tellPush(c, stateAfter(address.Subscription, err))
	})
}

func (t *tenant) tellPush(c *conn, state wire.PushState) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c.tell(&wire.Control{Push: &state})
}

// report tells the host how each of its devices can be reached.
func (t *tenant) report(ctx context.Context, c *conn, id wire.ID) {
	report := &wire.Report{ID: id, Devices: []wire.DeviceState{}, Services: []wire.Service{}}
	if pusher := t.relay.options.Push; pusher != nil {
		report.Services = append(report.Services, pusher.Services()...)
	}
	roster := t.knownRecord().Roster
	for _, device := range roster {
		address, err := t.relay.store.Address(ctx, t.id, device)
		state := stateOf(address)
		if err != nil {
			state = t.relay.unknownState(err)
		}
		report.Devices = append(report.Devices, wire.DeviceState{ID: device, Push: state})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, device := range roster {
		report.Devices[i].Connected = t.isConnected(device)
	}
	c.tell(&wire.Control{Report: report})
}
