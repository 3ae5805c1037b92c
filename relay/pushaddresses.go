package relay

import (
	"context"
	"errors"
	"slices"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

var errNoAddress = errors.New("the relay has no push address for this device: turn banners on first")

// pushAddresses handles a tenant's control messages about push addresses.
type pushAddresses struct {
	*scope
	conns  *connections
	held   *heldRequests
	record *hostRecord
}

// subscribe replaces a device's push address, and answers once the change would survive a crash. If the new address cannot be
// used, the old one stays. The answer then names no service, so that the device does not think that its new address was
// accepted.
func (p *pushAddresses) subscribe(ctx context.Context, c *conn, sub wire.Subscription) {
	fault := p.pushes.check(sub)
	var stored *relaydb.Address
	// The roster that makes this device a member may itself still wait to be saved.
	rosterErr := p.store.PutHost(ctx, p.id, p.record.get())
	addressErr := p.store.UpdateAddress(ctx, p.id, c.party, func(old *relaydb.Address) *relaydb.Address {
		stored = resubscribed(old, sub, fault)
		return stored
	})
	if addressErr == nil {
		p.share(c.party, stored.Subscription)
	}
	if err := errors.Join(rosterErr, addressErr, p.store.Sync(ctx)); err != nil {
		fault = p.store.failed(err)
	}
	if fault != nil {
		p.answer(c, wire.PushState{Fault: fault.Error()})
	} else {
		p.answer(c, stored.State)
	}
}

// resubscribed returns a device's address after a Subscribe. fault is why the new subscription cannot be used, or nil.
func resubscribed(old *relaydb.Address, sub wire.Subscription, fault error) *relaydb.Address {
	switch {
	case fault != nil && old != nil && !old.State.Dropped:
		old.State.Fault = fault.Error()
		return old
	case fault != nil:
		return &relaydb.Address{State: wire.PushState{Fault: fault.Error()}}
	case sub.Service == "":
		return &relaydb.Address{} // The record is emptied and not deleted, or the host's copy would be restored.
	case old != nil && sameAddress(old.Subscription, sub):
		// The app subscribes at every launch, so subscribing again to the same address does not clear a fault.
		return &relaydb.Address{Subscription: sub, State: old.State, Registered: time.Now()}
	default:
		return &relaydb.Address{Subscription: sub, State: wire.PushState{Service: sub.Service}, Registered: time.Now()}
	}
}

// restore stores the host's copy of a push address if the store has none. If the store has a different address, restore sends
// that to the host.
func (p *pushAddresses) restore(ctx context.Context, kept wire.PushAddress) error {
	if !slices.Contains(p.record.get().Roster, kept.Device) {
		return nil
	}
	var stored *relaydb.Address
	err := p.store.UpdateAddress(ctx, p.id, kept.Device, func(old *relaydb.Address) *relaydb.Address {
		stored = old
		if old == nil && kept.Subscription.Service != "" && p.pushes.check(kept.Subscription) == nil {
			return resubscribed(nil, kept.Subscription, nil)
		}
		return old
	})
	if err == nil && stored != nil && !slices.Equal(wire.Marshal(stored.Subscription), wire.Marshal(kept.Subscription)) {
		p.share(kept.Device, stored.Subscription)
	}
	return err
}

// share gives the host a copy of a push address. It takes the lock itself, and so does answer.
func (p *pushAddresses) share(device wire.Party, sub wire.Subscription) {
	p.locked(func() { p.conns.tellHost(&wire.Control{Address: &wire.PushAddress{Device: device, Subscription: sub}}) })
}

func (p *pushAddresses) answer(c *conn, state wire.PushState) {
	p.locked(func() { c.tell(&wire.Control{Push: &state}) })
}

// test pushes a test banner to the device that asked, and answers with the push service's first response.
func (p *pushAddresses) test(ctx context.Context, c *conn, test *wire.Test) {
	var attempt *pushAttempt
	address, err := p.store.Address(ctx, p.id, c.party)
	switch {
	case err != nil:
		err = p.store.failed(err)
	case !p.pushes.canSend(address):
		err = errNoAddress
	default:
		attempt, err = p.pushes.limiter.begin(p.pushes.newAttempt(p.key(c.party, test.ID), wire.PushTest, time.Now().Add(testLife), test.Banner, nil))
	}
	if err != nil {
		state := stateOf(address)
		state.Fault = err.Error()
		p.answer(c, state)
		return
	}
	attempt.Waiting = p.held.count(ctx, c.party)
	p.working.Go(func() {
		err := p.pushes.send(attempt, address)
		p.pushes.limiter.end(attempt)
		p.answer(c, stateAfter(address.Subscription, err))
	})
}

// report tells the host how each of its devices can be reached.
func (p *pushAddresses) report(ctx context.Context, c *conn, id wire.ID) {
	report := &wire.Report{ID: id, Devices: []wire.DeviceState{}, Services: []wire.Service{}}
	if pusher := p.options.Push; pusher != nil {
		report.Services = append(report.Services, pusher.Services()...)
	}
	for _, device := range p.record.get().Roster {
		address, err := p.store.Address(ctx, p.id, device)
		state := wire.DeviceState{ID: device, Push: stateOf(address)}
		if err != nil {
			state.Push.Fault = p.store.failed(err).Error()
		}
		p.locked(func() { state.Connected = p.conns.isConnected(device) })
		report.Devices = append(report.Devices, state)
	}
	p.locked(func() { c.tell(&wire.Control{Report: report}) })
}
