package relay

import (
	"context"
	"errors"
	"slices"
	"time"

	"assent/push"
	"assent/store/relaydb"
	"assent/wire"
)

// flight is one push on its way. Each has a goroutine, so a slow service delays only its own devices.
type flight struct {
	key          relaydb.Key
	event        wire.PushEvent
	banner, hint []byte
	waiting      int
	// late says that the request ended at its deadline, and so probably expired.
	late bool
	// ctx ends the retries.
	ctx    context.Context
	cancel context.CancelFunc
}

func (r *Relay) newFlight(key relaydb.Key, event wire.PushEvent, until time.Time) *flight {
	f := &flight{key: key, event: event}
	f.ctx, f.cancel = context.WithDeadline(r.ctx, until)
	return f
}

func (r *Relay) canPush(address *relaydb.Address) bool {
	return r.options.Push != nil && address != nil && address.Subscription.Service != ""
}

// send hands a push to its service, and keeps how that went with the device's address.
func (r *Relay) send(f *flight, to *relaydb.Address) error {
	sub := to.Subscription
	message := push.Message{
		Push: wire.Push{Event: f.event, Host: f.key.Host, ID: f.key.ID, Banner: f.banner, Waiting: f.waiting},
		Hint: string(f.hint), Late: f.late, Registered: to.Registered,
	}
	if deadline, _ := f.ctx.Deadline(); f.event == wire.PushRequest || f.event == wire.PushReminder {
		message.Left = wire.ToMillis(time.Until(deadline))
	}
	var lastFault error
	message.Retrying = func(fault error) {
		lastFault = fault
		r.notePush(f, sub, fault)
		if f.event == wire.PushTest {
			f.cancel() // Someone waits to hear where the fault lies.
		}
	}
	err := r.options.Push.Send(f.ctx, sub, message)
	if errors.Is(err, context.Canceled) {
		r.metrics.pushes.WithLabelValues(string(f.event), "stopped").Inc()
		if lastFault != nil {
			return lastFault
		}
		return err
	}
	r.metrics.pushes.WithLabelValues(string(f.event), pushResult(err)).Inc()
	r.notePush(f, sub, err)
	return err
}

// notePush keeps how a push went, unless the device has a new address by now, and tells it of a change.
func (r *Relay) notePush(f *flight, sub wire.Subscription, fault error) {
	if fault == nil && f.event == wire.PushSettled {
		return // Some services are sent none, so it proves nothing.
	}
	state, changed := stateAfter(sub, fault), false
	err := r.withStore(func(ctx context.Context) error {
		return r.store.UpdateAddress(ctx, f.key.Host, f.key.Device, func(address *relaydb.Address) *relaydb.Address {
			if changed = address != nil && sameAddress(address.Subscription, sub) && address.State != state; !changed {
				return address
			}
			if address.State = state; state.Dropped {
				address.Subscription = wire.Subscription{}
			}
			return address
		})
	})
	if err != nil || !changed {
		return
	}
	if fault != nil {
		r.log.Warn("a push failed", "service", sub.Service, "host", f.key.Host.Code(), "device", f.key.Device.Code(), "fault", fault)
	}
	if f.event != wire.PushTest { // A test gets an answer of its own.
		t := r.acquire(f.key.Host)
		defer t.release()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.toDevice(f.key.Device, (&wire.Control{Push: &state}).Encode(), nil)
	}
}

func stateAfter(sub wire.Subscription, fault error) wire.PushState {
	if fault == nil {
		return wire.PushState{Service: sub.Service}
	}
	return wire.PushState{Service: sub.Service, Dropped: errors.Is(fault, push.ErrDropped), Fault: fault.Error()}
}

func stateOf(address *relaydb.Address) wire.PushState {
	if address == nil {
		return wire.PushState{}
	}
	return address.State
}

func sameAddress(a, b wire.Subscription) bool {
	a.Remind = b.Remind
	return slices.Equal(wire.Marshal(a), wire.Marshal(b))
}

func pushResult(err error) string {
	switch {
	case err == nil:
		return "sent"
	case errors.Is(err, push.ErrDropped):
		return "dropped"
	default:
		return "failed"
	}
}
