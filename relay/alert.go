package relay

import (
	"context"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// duePush returns the push that is due now for a held request, or "" if none is.
func duePush(h *relaydb.Held, now time.Time) wire.PushEvent {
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

// decide is the whole rule of when to push. It returns the record to store, or nil once no more pushes can become due, and the
// push that this node must now send. A record that still has a claim is one whose push is under way.
func decide(h relaydb.Held, self wire.ID, hostOnline, room bool, now time.Time) (*relaydb.Held, wire.PushEvent) {
	event, lapse := duePush(&h, now), h.Deadline.Add(lapseAfter)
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

// alerts sends a tenant's pushes, both for the requests in the store and for notices.
type alerts struct {
	*scope
	conns *connections
	queue *storeQueue
	held  *heldRequests
}

// advance applies an edit to a held request, and sends any push that is then due. If several nodes do this at once, the store
// lets only one of them decide.
func (a *alerts) advance(ctx context.Context, key relaydb.Key, edit func(*relaydb.Held) *relaydb.Held) error {
	var (
		h     *relaydb.Held
		event wire.PushEvent
	)
	err := a.store.UpdateHeld(ctx, key, func(stored *relaydb.Held) (next *relaydb.Held) {
		h, event = edit(stored), ""
		if h == nil {
			return nil
		}
		now, hostOnline := time.Now(), false
		if !a.claimStands(ctx, key, h, now) {
			h.Claim = wire.ID{}
		}
		a.locked(func() { hostOnline = a.conns.hostOnline() })
		next, event = decide(*h, a.node, hostOnline, a.pushes.limiter.hasRoom(key) && !a.stopping(), now)
		return next
	})
	switch {
	case err != nil || h == nil:
	case event == wire.PushRequest || event == wire.PushReminder:
		a.alert(ctx, key, h, event)
	case event != "":
		a.conclude(ctx, key, h, event)
	case h.Claim == wire.ID{} || duePush(h, time.Now()) != "":
	case h.Claim == a.node:
		a.pushes.limiter.stop(key)
	default:
		a.conns.nodes.send(h.Claim, nodeStopPush, key.Device, key.ID[:])
	}
	return err
}

// claimStands reports whether the node that claimed a push is still working on it.
func (a *alerts) claimStands(ctx context.Context, key relaydb.Key, h *relaydb.Held, now time.Time) bool {
	switch {
	case h.Claim == a.node:
		return now.Before(h.Due) || a.pushes.limiter.find(key) != nil // The push of a fresh claim has not begun yet.
	case h.Claim == wire.ID{} || a.bus == nil:
		return false
	default:
		alive, err := a.bus.Alive(ctx, h.Claim)
		return alive || err != nil
	}
}

// alert sends the push that this node has claimed. If the push cannot start, the claim expires and a node claims it again
// later.
func (a *alerts) alert(ctx context.Context, key relaydb.Key, h *relaydb.Held, event wire.PushEvent) {
	address, err := a.store.Address(ctx, a.id, key.Device)
	if err != nil {
		return
	}
	if !a.pushes.canSend(address) || event == wire.PushReminder && !address.Subscription.Remind {
		_ = a.advance(ctx, key, releaseClaim(a.node, event, true, false))
		return
	}
	attempt, err := a.pushes.limiter.begin(a.pushes.newAttempt(key, event, h.Deadline, h.Banner, h.Hint))
	if err != nil {
		return
	}
	attempt.Waiting = a.held.count(ctx, key.Device)
	a.inBackground(func() {
		defer a.pushes.limiter.end(attempt)
		err := a.pushes.send(attempt, address)
		edit := releaseClaim(a.node, event, err == nil || attempt.ctx.Err() == nil, err == nil)
		a.store.retry(func(ctx context.Context) error { return a.advance(ctx, key, edit) })
	})
}

// releaseClaim returns the edit that gives up a node's claim. If over is false, the push was interrupted and remains due.
func releaseClaim(node wire.ID, event wire.PushEvent, over, pushed bool) func(*relaydb.Held) *relaydb.Held {
	return func(h *relaydb.Held) *relaydb.Held {
		if h == nil {
			return nil
		}
		h.Pushed = h.Pushed || pushed
		if h.Claim == node {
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

// conclude tells a device about a request that has left the store. It pushes only if there is an earlier banner to replace.
func (a *alerts) conclude(ctx context.Context, key relaydb.Key, h *relaydb.Held, event wire.PushEvent) {
	if event == wire.PushLapsed {
		a.locked(func() { a.conns.toDevice(key.Device, (&wire.Control{Lapsed: &key.ID}).Encode(), nil) })
	}
	if !h.Pushed || len(h.Banner) == 0 {
		return
	}
	// The address is read now, because the host may be about to leave. If that fails, it is retried in the background, so that
	// a sweep does not wait.
	address, err := a.store.Address(ctx, a.id, key.Device)
	// This push needs no rate limit of its own, because it always follows an alert that had one.
	attempt := a.pushes.newAttempt(key, event, time.Now().Add(noticeLife), h.Banner, h.Hint)
	attempt.Waiting, attempt.Late = a.held.count(ctx, key.Device), time.Until(h.Deadline) < lapseAfter
	a.working.Go(func() {
		if err != nil {
			address = a.store.awaitAddress(key)
		}
		a.pushes.sendAt(time.Now(), attempt, address)
	})
}

// notify pushes a notice's banner, unless the device sees the notice first.
func (a *alerts) notify(e *wire.Envelope) error {
	attempt, err := a.pushes.limiter.begin(a.pushes.newAttempt(a.key(e.To, e.ID), wire.PushNotice, time.Now().Add(noticeLife), e.Extra, e.Hint))
	if err != nil {
		return err
	}
	due := a.dueAt(e.To, time.Now())
	// The address is read before any later job on the store, because this notice may announce the device's removal, which
	// deletes the address.
	a.queue.add(func(ctx context.Context) error {
		address := a.store.awaitAddress(attempt.key)
		attempt.Waiting = a.held.count(ctx, attempt.key.Device)
		a.working.Go(func() { a.pushes.sendAt(due, attempt, address) })
		return nil
	})
	return nil
}

// dueAt returns when to push a message that is sent now, unless the device reports that it is showing the message.
func (a *alerts) dueAt(device wire.Party, now time.Time) time.Time {
	if a.conns.isConnected(device) {
		return now.Add(wire.SeenWithin)
	}
	return now
}
