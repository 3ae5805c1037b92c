package client

import (
	"context"
	"errors"
	"time"

	"assent/link"
	"assent/wire"
)

// waiter collects what comes back for one id. The zero id gets the relay's word on push.
type waiter struct {
	id      wire.ID
	reply   *wire.Reply
	refusal *wire.Error
	push    *wire.PushState
}

func (d *Device) deliver(id wire.ID, give func(*waiter)) {
	for w := range d.waiters {
		if w.id == id {
			give(w)
		}
	}
}

// exchange calls send until done holds or the relay refuses: again after each possible loss, and every repeatEvery.
func (d *Device) exchange(ctx context.Context, id wire.ID, send func(), done func(*waiter) bool) (*waiter, error) {
	w := &waiter{id: id}
	d.update(func() { d.waiters[w] = struct{}{} })
	var sent time.Time
	var epoch int
	var finished bool
	err := d.until(ctx, func() bool {
		if finished = done(w); finished || w.refusal != nil {
			delete(d.waiters, w) // A late repeat must not change what done has judged.
			return true
		}
		if d.presence.Online && (epoch != d.epoch || time.Since(sent) > repeatEvery/2) {
			sent, epoch = time.Now(), d.epoch
			send()
		}
		return false
	})
	switch {
	case err != nil:
		d.update(func() { delete(d.waiters, w) })
		return w, err
	case !finished:
		return w, w.refusal
	case w.reply != nil && w.reply.Error != nil:
		return w, w.reply.Error
	}
	return w, nil
}

func replied(w *waiter) bool { return w.reply != nil }

// Join spends an invitation's secret, and returns once the device is admitted. While an owner
// is being asked, pending is called once, if it is not nil.
func (d *Device) Join(ctx context.Context, secret wire.ID, name string, pending func()) error {
	id := wire.NewID()
	var asked time.Time // when the host last said pending
	send := func() {
		// A relay lets a guest say little, so one that is known to wait asks less often.
		if time.Since(asked) > 3*repeatEvery {
			d.send(wire.TypeJoin, id, wire.Join{Secret: secret, Name: name})
		}
	}
	w, err := d.exchange(ctx, id, send, func(w *waiter) bool {
		if w.reply != nil && w.reply.Pending {
			if asked.IsZero() && pending != nil {
				pending()
			}
			asked, w.reply = time.Now(), nil
		}
		return replied(w)
	})
	if err != nil {
		return err
	}
	d.update(func() {
		if list := w.reply.List; list != nil {
			// These keys may have been paired before, and a relay may have kept the notice of their removal.
			d.pairing.NoticeRev = max(d.pairing.NoticeRev, list.Rev)
		}
		d.pairing.Paired = true
		d.relist()
	})
	_, err = d.Cards(ctx)
	return err
}

// Call makes one call. A refusal by the host comes with its reply.
func (d *Device) Call(ctx context.Context, call wire.Call) (*wire.Reply, error) {
	id := wire.NewID()
	w, err := d.exchange(ctx, id, func() { d.send(wire.TypeCall, id, call) }, replied)
	return w.reply, err
}

// Settings returns what this device is shown of its host.
func (d *Device) Settings(ctx context.Context) (*wire.Settings, error) {
	reply, err := d.Call(ctx, wire.Call{Settings: true})
	if err != nil {
		return nil, err
	}
	return reply.Settings, nil
}

// Change makes an edit that needs no passkey.
func (d *Device) Change(ctx context.Context, edit wire.Edit) (*wire.Reply, error) {
	settings, err := d.Settings(ctx)
	if err != nil {
		return nil, err
	}
	return d.Call(ctx, wire.Call{Change: &wire.Change{Token: settings.Token, Edit: string(wire.Marshal(edit))}})
}

// Subscribe gives the relay a push address.
func (d *Device) Subscribe(ctx context.Context, subscription wire.Subscription) error {
	return d.pushControl(ctx, &wire.Control{Subscribe: &subscription})
}

// TestPush has a test banner pushed to this device, and returns why that failed.
func (d *Device) TestPush(ctx context.Context) error {
	id := wire.NewID()
	w, err := d.exchange(ctx, id, func() { d.send(wire.TypeCall, id, wire.Call{Test: true}) }, replied)
	if err != nil {
		return err
	}
	return d.pushControl(ctx, &wire.Control{Test: &wire.Test{ID: id, Banner: w.reply.Banner}})
}

func (d *Device) pushControl(ctx context.Context, control *wire.Control) error {
	var on *link.Conn
	w, err := d.exchange(ctx, wire.ID{}, func() {
		// Only a lost connection loses a control message.
		if on != d.conn {
			on = d.conn
			_ = on.Control(control)
		}
	}, func(w *waiter) bool { return w.push != nil })
	switch {
	case err != nil:
		return err
	case w.push.Fault != "":
		return errors.New(w.push.Fault)
	case w.push.Dropped:
		return errors.New("the push service no longer knows this address")
	}
	return nil
}

// Push returns how pushing to this device went, as the relay last said.
func (d *Device) Push() wire.PushState {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.push
}

// OpenBanner opens the banner of a push to this device, which must have connected once.
func (d *Device) OpenBanner(push wire.Push) (wire.Banner, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.identity.OpenBanner(push.Banner, d.host, push.ID)
}
