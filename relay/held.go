package relay

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// timerSlack lets requests that came close together share one run of the timer.
const timerSlack = 20 * time.Millisecond

// held is an open request for one device, on the node that its host is connected to. A request is written to the store only if
// it has a banner and is still open when its push is due, or if its host disconnects.
type held struct {
	key          relaydb.Key
	deadline     time.Time
	alertAt      time.Time
	banner, hint []byte
	seen, ended  bool
	// stored says that the request is in the store or is queued for it. written says that a write has succeeded at least once.
	// queued says that a job to write it is waiting.
	stored, written, queued bool
}

// staysInMemory reports whether the request needs no store while its host is connected. That is so if it has no banner to
// push.
func (h *held) staysInMemory() bool { return !h.stored && len(h.banner) == 0 }

// heldPool reuses the values of requests that never reached the store. That makes garbage collections rare, which matters
// because each one scans the stack of every idle connection.
var heldPool = sync.Pool{New: func() any { return &held{} }}

// heldRequests is the open requests of a host that is connected to this node.
type heldRequests struct {
	*scope
	conns  *connections
	queue  *storeQueue
	alerts *alerts

	byDevice map[wire.Party]*deviceRequests
	// timer runs while a held request waits to be seen.
	timer *time.Timer
}

type deviceRequests struct {
	open  map[wire.ID]*held
	ended recent
}

func (r *heldRequests) of(device wire.Party) *deviceRequests {
	d := r.byDevice[device]
	if d == nil {
		if r.byDevice == nil {
			r.byDevice = map[wire.Party]*deviceRequests{}
		}
		d = &deviceRequests{open: map[wire.ID]*held{}}
		r.byDevice[device] = d
	}
	return d
}

// all iterates over every held request. The loop may release requests.
func (r *heldRequests) all(yield func(*held) bool) {
	for _, d := range r.byDevice {
		for _, h := range d.open {
			if !yield(h) {
				return
			}
		}
	}
}

// tidy forgets requests that ended a while ago, so that an idle tenant keeps no map.
func (r *heldRequests) tidy() {
	maps.DeleteFunc(r.byDevice, func(_ wire.Party, d *deviceRequests) bool { return d.ended.age() && len(d.open) == 0 })
	if len(r.byDevice) == 0 {
		r.byDevice = nil
	}
}

// adopt loads the requests that the store holds from the host's earlier connections, so that their outcomes update the store.
func (r *heldRequests) adopt(ctx context.Context) error {
	keys, err := r.store.HeldKeys(ctx, r.id)
	r.locked(func() {
		for _, key := range keys {
			if r.conns.isMember(key.Device) && r.of(key.Device).open[key.ID] == nil {
				r.of(key.Device).open[key.ID] = &held{key: key, stored: true}
			}
		}
	})
	return err
}

// count returns how many of the host's requests wait for a device.
func (r *heldRequests) count(ctx context.Context, device wire.Party) int {
	r.mu.Lock()
	open, here := len(r.of(device).open), r.conns.host != nil
	r.mu.Unlock()
	if here {
		return open
	}
	keys, _ := r.store.HeldKeys(ctx, r.id) // The count is only for the app's badge, so an error must not delay the push.
	return len(slices.DeleteFunc(keys, func(key relaydb.Key) bool { return key.Device != device }))
}

// follow notes the request that a host's envelope opens, updates or ends.
func (r *heldRequests) follow(e *wire.Envelope) error {
	switch e.Type {
	case wire.TypeRequest:
		return r.hold(e)
	case wire.TypeOutcome:
		r.release(e.To, e.ID, e)
	}
	return nil
}

// followBatch follows every part of a batch, and returns the first error.
func (r *heldRequests) followBatch(batch wire.Envelope) (err error) {
	for part := range batch.Parts {
		err = cmp.Or(err, r.follow(&part))
	}
	return err
}

// hold notes a new request, or an update to a request.
func (r *heldRequests) hold(e *wire.Envelope) error {
	now, d := time.Now(), r.of(e.To)
	h := d.open[e.ID]
	if h == nil {
		if d.ended.has(e.ID) {
			return nil
		}
		if err := r.checkRoom(d, now); err != nil {
			return err
		}
		h = heldPool.Get().(*held)
		*h = held{key: r.key(e.To, e.ID), banner: h.banner[:0]}
		d.open[e.ID] = h
	}
	if h.alertAt.IsZero() {
		h.alertAt = r.alerts.dueAt(e.To, now)
	}
	h.deadline = now.Add(e.Left.Duration())
	if len(e.Extra) > 0 {
		if h.stored {
			h.banner = nil // A job on the store may be reading it.
		}
		h.banner, h.hint = append(h.banner[:0], e.Extra...), bytes.Clone(e.Hint)
	}
	switch {
	case h.staysInMemory():
	case h.stored || !h.alertAt.After(now):
		r.save(h)
	default:
		r.saveUnseenIn(wire.SeenWithin)
	}
	return nil
}

func (r *heldRequests) checkRoom(d *deviceRequests, now time.Time) error {
	if r.queue.full() {
		return errStore
	}
	if len(d.open) >= wire.MaxOpen {
		// Expired requests can be forgotten here. Those that are in the store are ended by a sweep.
		maps.DeleteFunc(d.open, func(_ wire.ID, h *held) bool {
			return (h.written || h.staysInMemory()) && now.After(h.deadline.Add(lapseAfter))
		})
	}
	if len(d.open) >= wire.MaxOpen {
		return wire.Errorf(wire.CodeTooMany, "a relay holds at most %d open requests of one host", wire.MaxOpen)
	}
	return nil
}

// saveUnseenIn schedules saveUnseen, unless it is already scheduled.
func (r *heldRequests) saveUnseenIn(wait time.Duration) {
	if r.timer == nil {
		r.timer = time.AfterFunc(max(wait, timerSlack), func() { r.run(func() { r.locked(r.saveUnseen) }) })
	}
}

// saveUnseen stores each request whose wire.SeenWithin is over.
func (r *heldRequests) saveUnseen() {
	r.timer = nil
	next := wire.SeenWithin + 1
	for h := range r.all {
		switch wait := time.Until(h.alertAt); {
		case h.stored, h.staysInMemory():
		case wait <= 0:
			r.save(h)
		default:
			next = min(next, wait)
		}
	}
	if next <= wire.SeenWithin {
		r.saveUnseenIn(next)
	}
}

// seen handles a device's report that a request or a notice is on its screen.
func (r *heldRequests) seen(device wire.Party, id wire.ID) {
	switch h, key := r.of(device).open[id], r.key(device, id); {
	case h != nil && h.seen:
	case h != nil:
		h.seen = true
		if h.stored {
			r.save(h)
		}
	case r.conns.host == nil && r.conns.isMember(device) && len(r.queue.jobs) < wire.MaxOpen:
		// While the host is disconnected, its requests are only in the store.
		r.queue.add(func(ctx context.Context) error {
			defer r.pushes.limiter.stop(key)
			return r.alerts.advance(ctx, key, (&held{seen: true}).mergeInto)
		})
	default:
		r.pushes.limiter.stop(key)
	}
}

// release ends a request. If outcome is not nil, its banner replaces any banner that was pushed for the request.
func (r *heldRequests) release(device wire.Party, id wire.ID, outcome *wire.Envelope) {
	d := r.of(device)
	h := d.open[id]
	delete(d.open, id)
	d.ended.add(id)
	if h == nil {
		return
	}
	if !h.stored {
		heldPool.Put(h)
		return
	}
	h.ended, h.banner, h.hint = true, nil, nil
	if outcome != nil {
		h.banner, h.hint = bytes.Clone(outcome.Extra), bytes.Clone(outcome.Hint)
	}
	r.save(h)
}

// isNewNotice reports whether this is the first recent copy of a notice, and remembers its id.
func (r *heldRequests) isNewNotice(e *wire.Envelope) bool {
	ended := &r.of(e.To).ended
	defer ended.add(e.ID)
	return !ended.has(e.ID)
}

// keepOnly releases every request that is not in ids.
func (r *heldRequests) keepOnly(ids []wire.ID) {
	open := make(map[wire.ID]bool, len(ids))
	for _, id := range ids {
		open[id] = true
	}
	for h := range r.all {
		if !open[h.key.ID] {
			r.release(h.key.Device, h.key.ID, nil)
		}
	}
}

func (r *heldRequests) dropDevice(device wire.Party) {
	for id := range r.of(device).open {
		r.release(device, id, nil)
	}
	delete(r.byDevice, device)
}

// moveToStore writes every held request to the store, because the host has disconnected from this node.
func (r *heldRequests) moveToStore() {
	for h := range r.all {
		if !h.stored {
			r.save(h)
		}
	}
	// The requests stay in memory until those writes are done, because a host that reconnects before then would not find them
	// in the store.
	r.queue.add(func(context.Context) error {
		r.locked(func() {
			if r.conns.host == nil {
				r.forget()
			}
		})
		return nil
	})
}

func (r *heldRequests) forget() {
	for _, d := range r.byDevice {
		clear(d.open)
	}
	if r.timer != nil {
		r.timer.Stop()
		r.timer = nil
	}
}

// save queues a job that writes h to the store, in the state that h has when the job runs.
func (r *heldRequests) save(h *held) {
	if h.queued {
		return
	}
	h.stored, h.queued = true, true
	r.queue.add(func(ctx context.Context) error {
		var latest held
		r.locked(func() { h.queued, latest = false, *h })
		err := r.alerts.advance(ctx, h.key, latest.mergeInto)
		r.locked(func() { h.written = h.written || err == nil && !latest.deadline.IsZero() })
		return err
	})
}

// mergeInto returns the store's record, updated with what this node has learnt from the host and the device.
func (h *held) mergeInto(record *relaydb.Held) *relaydb.Held {
	switch {
	case record != nil && record.Ended:
		return record // An ended record stays only until a push finishes, and then its outcome's banner is sent.
	case record == nil && (h.ended || h.deadline.IsZero()):
		return nil
	case record == nil:
		record = &relaydb.Held{Deadline: h.deadline}
		if wait := time.Until(h.deadline); wait >= remindFrom {
			record.RemindAt = h.deadline.Add(-min(wait/3, remindBefore))
		}
		if !h.written { // If it was written before, the store has lost it, and its push may already have been sent.
			record.AlertAt = h.alertAt
		}
	case !h.deadline.IsZero():
		if !record.RemindAt.IsZero() {
			record.RemindAt = record.RemindAt.Add(h.deadline.Sub(record.Deadline))
		}
		record.Deadline = h.deadline
	}
	if h.ended || len(h.banner) > 0 {
		record.Banner, record.Hint, record.Ended = h.banner, h.hint, h.ended
	}
	if h.seen {
		record.AlertAt = time.Time{}
	}
	return record
}
