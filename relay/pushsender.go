package relay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"assent/push"
	"assent/store/relaydb"
	"assent/wire"
)

var errNoPush = errors.New("this relay sends no pushes")

// pushAttempt is one push on its way. Each has a goroutine, so a slow service delays only its own devices.
type pushAttempt struct {
	push.Message
	key relaydb.Key
	// ctx ends the retries.
	ctx    context.Context
	cancel context.CancelFunc
}

// pushSender sends pushes to their services, and stores the result with each device's address.
type pushSender struct {
	*shared
	limiter pushLimiter
}

func (s *pushSender) newAttempt(key relaydb.Key, event wire.PushEvent, until time.Time, banner, hint []byte) *pushAttempt {
	a := &pushAttempt{key: key}
	a.Push, a.Hint = wire.Push{Event: event, Host: key.Host, ID: key.ID, Banner: slices.Clone(banner)}, string(hint)
	a.ctx, a.cancel = context.WithDeadline(s.ctx, until)
	return a
}

// check returns why a subscription cannot be used, or nil. The zero subscription, which turns push off, is always accepted.
func (s *pushSender) check(sub wire.Subscription) error {
	switch {
	case sub.Service == "":
		return nil
	case s.options.Push == nil:
		return errNoPush
	case len(wire.Marshal(sub)) > wire.MaxPushAddress:
		return tooLarge(wire.MaxPushAddress)
	default:
		return s.options.Push.Check(sub)
	}
}

func (s *pushSender) canSend(address *relaydb.Address) bool {
	return s.options.Push != nil && address != nil && address.Subscription.Service != ""
}

// sendAt sends a push at the time due, unless it is cancelled before then. It does not report the result to its caller.
func (s *pushSender) sendAt(due time.Time, a *pushAttempt, to *relaydb.Address) {
	defer s.limiter.end(a)
	if s.canSend(to) && sleep(a.ctx, time.Until(due)) {
		_ = s.send(a, to)
	}
}

func (s *pushSender) send(a *pushAttempt, to *relaydb.Address) error {
	sub, message := to.Subscription, a.Message
	message.Registered = to.Registered
	if deadline, _ := a.ctx.Deadline(); a.Event == wire.PushRequest || a.Event == wire.PushReminder {
		message.Left = wire.ToMillis(time.Until(deadline))
	}
	var lastFault error
	message.Retrying = func(fault error) {
		lastFault = fault
		s.note(a, sub, fault)
		if a.Event == wire.PushTest {
			a.cancel() // A person is waiting for the result of a test, so it is not retried.
		}
	}
	err := s.options.Push.Send(a.ctx, sub, message)
	result := "sent"
	defer func() { s.metrics.pushes.WithLabelValues(string(a.Event), result).Inc() }()
	switch {
	case errors.Is(err, context.Canceled):
		result = "stopped"
		return cmp.Or(lastFault, err)
	case errors.Is(err, push.ErrDropped):
		result = "dropped"
	case err != nil:
		result = "failed"
	}
	s.note(a, sub, err)
	return err
}

// note stores the result of a push, unless the device has a new address by now. It tells the device if the state has changed.
func (s *pushSender) note(a *pushAttempt, sub wire.Subscription, fault error) {
	if fault == nil && a.Event == wire.PushSettled {
		return // For some services this push is skipped, so its success does not show that pushes work.
	}
	state, changed := stateAfter(sub, fault), false
	err := s.store.try(func(ctx context.Context) error {
		return s.store.UpdateAddress(ctx, a.key.Host, a.key.Device, func(address *relaydb.Address) *relaydb.Address {
			changed = address != nil && sameAddress(address.Subscription, sub) && address.State != state
			if !changed {
				return address
			}
			address.State = state
			if state.Dropped {
				address.Subscription = wire.Subscription{}
			}
			return address
		})
	})
	if err != nil || !changed {
		return
	}
	if fault != nil {
		s.log.Warn("a push failed", "service", sub.Service, "host", a.key.Host.Code(), "device", a.key.Device.Code(), "fault", fault)
	}
	if a.Event != wire.PushTest { // A test gets an answer of its own.
		s.tenants.with(a.key.Host, func(t *tenant) { t.conns.toDevice(a.key.Device, (&wire.Control{Push: &state}).Encode(), nil) })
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
