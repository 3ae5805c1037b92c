package relay

import (
	"context"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// owed returns the alert that a held request is owed now, or "".
func owed(h *relaydb.Held, now time.Time) wire.PushEvent {
	switch {
	case h.Ended || len(h.Banner) == 0 || !now.Before(h.Deadline):
		return ""
	case reached(h.AlertAt, now):
		return wire.PushRequest
	case reached(h.RemindAt, now):
		return wire.PushReminder
	default:
		return ""
	}
}

func reached(moment, now time.Time) bool { return !moment.IsZero() && !now.Before(moment) }

// decide is the whole rule of when to push. It returns the record as it is to be stored, or nil
// once nothing more can be owed, and what this node must then do. A claim that is still in the
// record is one whose push is on its way.
func decide(h relaydb.Held, self wire.ID, hostOnline, room bool, now time.Time) (*relaydb.Held, wire.PushEvent) {
	event, lapse := owed(&h, now), h.Deadline.Add(lapseAfter)
	h.Due = now.Add(recheckAfter)
	switch {
	case h.Claim != wire.ID{}:
		return &h, ""
	case h.Ended:
		return nil, wire.PushSettled
	case event != "" && room:
		h.Claim = self
		return &h, event
	case event != "":
		return &h, ""
	case now.Before(lapse):
		h.Due = lapse
		for _, moment := range []time.Time{h.AlertAt, h.RemindAt} {
			if moment.After(now) && moment.Before(h.Due) {
				h.Due = moment
			}
		}
		return &h, ""
	case !hostOnline:
		return nil, wire.PushLapsed
	case now.Before(lapse.Add(wire.SilenceLimit + 2*tidyEvery)):
		return &h, "" // A host that fell asleep looks connected until its silence is noticed.
	default:
		return nil, ""
	}
}

// advance applies an edit to a held request, and does what it is then owed. Of several nodes
// that do so at once, the store lets one decide.
func (t *tenant) advance(ctx context.Context, key relaydb.Key, edit func(*relaydb.Held) *relaydb.Held) error {
	r := t.relay
	var (
		h     *relaydb.Held
		event wire.PushEvent
	)
	err := r.store.UpdateHeld(ctx, key, func(stored *relaydb.Held) (next *relaydb.Held) {
		if h, event = edit(stored), ""; h == nil {
			return nil
		}
		now := time.Now()
		if !r.claimStands(ctx, key, h, now) {
			h.Claim = wire.ID{}
		}
		next, event = decide(*h, r.node, t.hostOnline(), r.lanes.hasRoom(key) && !r.stopping(), now)
		return next
	})
	switch {
	case err != nil || h == nil:
	case event == wire.PushRequest || event == wire.PushReminder:
		t.alert(ctx, key, h, event)
	case event != "":
		t.conclude(ctx, key, h, event)
	case h.Claim != wire.ID{} && owed(h, time.Now()) == "":
		t.stopPush(h.Claim, key)
	}
	return err
}

func unchanged(h *relaydb.Held) *relaydb.Held { return h }

// claimStands reports whether the node that claimed a push is still at it.
func (r *Relay) claimStands(ctx context.Context, key relaydb.Key, h *relaydb.Held, now time.Time) bool {
	switch {
	case h.Claim == r.node:
		return now.Before(h.Due) || r.lanes.isFlying(key) // A fresh claim is not in its lane yet.
	case h.Claim == wire.ID{} || r.bus == nil:
		return false
	default:
		alive, err := r.bus.Alive(ctx, h.Claim)
		return alive || err != nil
	}
}

func (t *tenant) hostOnline() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.hostSince() != 0
}

// alert sends the push that this node has claimed. If it cannot begin, the claim runs out and is taken again.
func (t *tenant) alert(ctx context.Context, key relaydb.Key, h *relaydb.Held, event wire.PushEvent) {
	r := t.relay
	address, err := r.store.Address(ctx, t.id, key.Device)
	if err != nil {
		return
	}
	if !r.canPush(address) || event == wire.PushReminder && !address.Subscription.Remind {
		_ = t.advance(ctx, key, r.finished(event, true, false))
		return
	}
	f, err := r.takeOff(key, event, h.Deadline)
	if err != nil {
		return
	}
	f.banner, f.hint, f.waiting = h.Banner, h.Hint, t.waiting(ctx, key.Device)
	r.acquire(t.id)
	r.working.Go(func() {
		defer t.release()
		defer r.lanes.land(f)
		err := r.send(f, address)
		edit := r.finished(event, err == nil || f.ctx.Err() == nil, err == nil)
		r.insist(func(ctx context.Context) error { return t.advance(ctx, key, edit) })
	})
}

// finished returns the edit that gives up this node's claim. A push that is not over was cut short, and stays owed.
func (r *Relay) finished(event wire.PushEvent, over, pushed bool) func(*relaydb.Held) *relaydb.Held {
	return func(h *relaydb.Held) *relaydb.Held {
		if h == nil {
			return nil
		}
		if h.Pushed = h.Pushed || pushed; h.Claim == r.node {
			h.Claim = wire.ID{}
		}
		if over && event == wire.PushRequest {
			h.AlertAt = time.Time{}
		}
		if over && reached(h.RemindAt, time.Now()) {
			h.RemindAt = time.Time{}
		}
		return h
	}
}

// conclude tells a device of a request that has left the store. Only a banner that was pushed is replaced.
func (t *tenant) conclude(ctx context.Context, key relaydb.Key, h *relaydb.Held, event wire.PushEvent) {
	r := t.relay
	if event == wire.PushLapsed {
		t.mu.Lock()
		t.toDevice(key.Device, (&wire.Control{Lapsed: &key.ID}).Encode(), nil)
		t.mu.Unlock()
	}
	if !h.Pushed || len(h.Banner) == 0 {
		return
	}
	// The address is read now, since the host may be about to leave. A sweep does not wait for a second try.
	address, err := r.store.Address(ctx, t.id, key.Device)
	// It follows an alert, so the limits on alerts bound it too.
	f := r.newFlight(key, event, time.Now().Add(noticeLife))
	f.banner, f.hint, f.waiting = h.Banner, h.Hint, t.waiting(ctx, key.Device)
	f.late = time.Until(h.Deadline) < lapseAfter
	r.working.Go(func() {
		defer f.cancel()
		if err != nil {
			address = r.awaitAddress(key)
		}
		if r.canPush(address) {
			_ = r.send(f, address)
		}
	})
}

// notify pushes a notice that has a banner, unless the device sees it first. It needs the tenant's lock.
func (t *tenant) notify(d *device, e *wire.Envelope) error {
	r := t.relay
	if len(e.Extra) == 0 || d.ended.has(e.ID) {
		return nil
	}
	d.ended.add(e.ID)
	f, err := r.takeOff(relaydb.Key{Host: t.id, Device: e.To, ID: e.ID}, wire.PushNotice, time.Now().Add(noticeLife))
	if err != nil {
		return err
	}
	f.banner, f.hint = append(f.banner, e.Extra...), append(f.hint, e.Hint...)
	due := time.Now().Add(t.patience(e.To))
	// The address is read now: the notice may be of this device's removal, which forgets it.
	t.later(func(ctx context.Context) error {
		address := r.awaitAddress(f.key)
		f.waiting = t.waiting(ctx, f.key.Device)
		r.working.Go(func() {
			defer r.lanes.land(f)
			if r.canPush(address) && sleep(f.ctx, time.Until(due)) {
				_ = r.send(f, address)
			}
		})
		return nil
	})
	return nil
}

// awaitAddress outlasts a store that fails, for a push that no record would bring up again.
func (r *Relay) awaitAddress(key relaydb.Key) (address *relaydb.Address) {
	r.insist(func(ctx context.Context) (err error) {
		address, err = r.store.Address(ctx, key.Host, key.Device)
		return err
	})
	return address
}

// sleep reports whether ctx outlasted the wait.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	return ctx.Err() == nil
}
