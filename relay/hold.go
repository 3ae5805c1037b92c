package relay

import (
	"bytes"
	"context"
	"maps"
	"sync"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// timerSlack lets requests that came close together share one run of the timer.
const timerSlack = 20 * time.Millisecond

// held is an open request for one device, on the node that its host is connected to. One that is
// seen and answered within wire.SeenWithin costs no more than this. Any other goes to the store.
type held struct {
	key          relaydb.Key
	deadline     time.Time
	alertAt      time.Time
	banner, hint []byte
	seen, ended  bool
	// stored says that the store has it or soon will, and written that it once had. queued says that a chore waits.
	stored, written, queued bool
}

// spareHelds are those that never reached the store. Using them again keeps the collector, which
// must walk the stack of every idle connection, away from a busy relay.
var spareHelds = sync.Pool{New: func() any { return &held{} }}

// adopt notes what the store holds from the host's earlier connections, so that their outcomes reach it.
func (t *tenant) adopt(ctx context.Context) error {
	keys, err := t.relay.store.HeldKeys(ctx, t.id)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, key := range keys {
		if d := t.devices[key.Device]; d != nil && d.member && d.held[key.ID] == nil {
			d.put(&held{key: key, stored: true})
		}
	}
	return err
}

func (d *device) put(h *held) {
	if d.held == nil {
		d.held = map[wire.ID]*held{}
	}
	d.held[h.key.ID] = h
}

// storeUnanswered runs on the timer. It stores each request whose wire.SeenWithin is over.
func (t *tenant) storeUnanswered() {
	if !t.relay.begin() {
		return
	}
	defer t.relay.working.Done()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.timer = nil
	next := wire.SeenWithin + 1
	for _, d := range t.devices {
		for _, h := range d.held {
			switch wait := time.Until(h.alertAt); {
			case h.stored:
			case wait <= 0:
				t.store(h)
			default:
				next = min(next, wait)
			}
		}
		if len(d.held) == 0 {
			d.held = nil
		}
	}
	if next <= wire.SeenWithin {
		t.timer = time.AfterFunc(max(next, timerSlack), t.storeUnanswered)
	}
}

// waiting returns how many of the host's requests wait for a device.
func (t *tenant) waiting(ctx context.Context, device wire.Party) (n int) {
	t.mu.Lock()
	d, here := t.devices[device], t.host != nil
	if d != nil {
		n = len(d.held)
	}
	t.mu.Unlock()
	if here {
		return n
	}
	keys, _ := t.relay.store.HeldKeys(ctx, t.id) // A badge is no reason to hold a push back.
	for _, key := range keys {
		if key.Device == device {
			n++
		}
	}
	return n
}

// The methods below need the tenant's lock.

// hold takes a request, or an update of one.
func (t *tenant) hold(d *device, e *wire.Envelope) error {
	now, h := time.Now(), d.held[e.ID]
	if h == nil {
		if d.ended.has(e.ID) {
			return nil
		}
		if err := t.checkRoom(d, now); err != nil {
			return err
		}
		h = spareHelds.Get().(*held)
		*h = held{key: relaydb.Key{Host: t.id, Device: e.To, ID: e.ID}, banner: h.banner[:0]}
		d.put(h)
	}
	if h.alertAt.IsZero() {
		h.alertAt = now.Add(t.patience(e.To))
	}
	if h.deadline = now.Add(e.Left.Duration()); len(e.Extra) > 0 {
		if h.stored {
			h.banner = nil // A chore may be reading it.
		}
		h.banner, h.hint = append(h.banner[:0], e.Extra...), bytes.Clone(e.Hint)
	}
	if h.stored || !h.alertAt.After(now) {
		t.store(h)
	} else if t.timer == nil {
		t.timer = time.AfterFunc(wire.SeenWithin, t.storeUnanswered)
	}
	return nil
}

// patience is how long a device has to say that it sees something before it is pushed.
func (t *tenant) patience(device wire.Party) time.Duration {
	if t.isConnected(device) {
		return wire.SeenWithin
	}
	return 0
}

func (t *tenant) checkRoom(d *device, now time.Time) error {
	if len(t.queue) >= maxChores {
		return errStore
	}
	if len(d.held) >= wire.MaxOpen {
		// The store ends these by itself.
		maps.DeleteFunc(d.held, func(_ wire.ID, h *held) bool { return h.written && now.After(h.deadline.Add(lapseAfter)) })
	}
	if len(d.held) >= wire.MaxOpen {
		return wire.Errorf(wire.CodeTooMany, "a relay holds at most %d open requests of one host", wire.MaxOpen)
	}
	return nil
}

// seen takes a device's word that a request or a notice is on its screen.
func (t *tenant) seen(device wire.Party, id wire.ID) {
	var h *held
	if d := t.devices[device]; d != nil {
		h = d.held[id]
	}
	switch key := (relaydb.Key{Host: t.id, Device: device, ID: id}); {
	case h != nil && h.seen:
	case h != nil:
		if h.seen = true; h.stored {
			t.store(h)
		}
	case t.host == nil && t.isMember(device) && len(t.queue) < wire.MaxOpen:
		// With the host away only the store has its requests.
		t.later(func(ctx context.Context) error {
			defer t.relay.lanes.stop(key)
			return t.advance(ctx, key, (&held{seen: true}).mergeInto)
		})
	default:
		t.relay.lanes.stop(key)
	}
}

// letGo ends a request. With the outcome's envelope, a banner that was pushed is replaced.
func (t *tenant) letGo(d *device, id wire.ID, outcome *wire.Envelope) {
	h := d.held[id]
	delete(d.held, id)
	d.ended.add(id)
	if h == nil {
		return
	}
	if !h.stored {
		spareHelds.Put(h)
		return
	}
	h.ended, h.banner, h.hint = true, nil, nil
	if outcome != nil {
		h.banner, h.hint = bytes.Clone(outcome.Extra), bytes.Clone(outcome.Hint)
	}
	t.store(h)
}

// keepOnly lets go of every request but these.
func (t *tenant) keepOnly(ids []wire.ID) {
	open := make(map[wire.ID]bool, len(ids))
	for _, id := range ids {
		open[id] = true
	}
	for _, d := range t.devices {
		for id := range d.held {
			if !open[id] {
				t.letGo(d, id, nil)
			}
		}
	}
}

// handOver leaves all that is held to the store, since the host has gone from this node.
func (t *tenant) handOver() {
	for _, d := range t.devices {
		for _, h := range d.held {
			if !h.stored {
				t.store(h)
			}
		}
	}
	// Until those writes are done, a host that comes back could not adopt them.
	t.later(func(context.Context) error {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.host == nil {
			t.forgetHeld()
		}
		return nil
	})
}

func (t *tenant) forgetHeld() {
	for _, d := range t.devices {
		d.held = nil
	}
	if t.timer != nil {
		t.timer.Stop()
		t.timer = nil
	}
}

// store queues a chore that takes h to the store as it then is.
func (t *tenant) store(h *held) {
	if h.stored = true; h.queued {
		return
	}
	h.queued = true
	t.later(func(ctx context.Context) error {
		t.mu.Lock()
		h.queued = false
		latest := *h
		t.mu.Unlock()
		err := t.advance(ctx, h.key, latest.mergeInto)
		t.mu.Lock()
		defer t.mu.Unlock()
		h.written = h.written || err == nil && !latest.deadline.IsZero()
		return err
	})
}

// mergeInto returns the store's record with what this node has learnt from the host and the device.
func (h *held) mergeInto(record *relaydb.Held) *relaydb.Held {
	switch {
	case record != nil && record.Ended:
		return record // It only waits for a push to land, and then its outcome's banner follows.
	case record == nil && (h.ended || h.deadline.IsZero()):
		return nil
	case record == nil:
		record = &relaydb.Held{Deadline: h.deadline}
		if wait := time.Until(h.deadline); wait >= remindFrom {
			record.RemindAt = h.deadline.Add(-min(wait/3, remindBefore))
		}
		if !h.written { // Otherwise the store has lost it, and its alert may have gone out.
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
