package client

import (
	"context"
	"errors"
	"time"

	"assent/link"
	"assent/wire"
)

// waiter collects the responses for one id. A waiter with the zero id gets the relay's PushState.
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

// exchange calls send until done returns true or the relay refuses the message. It sends again whenever messages may have been
// lost, and at least every repeatEvery.
func (d *Device) exchange(ctx context.Context, id wire.ID, send func(), done func(*waiter) bool) (*waiter, error) {
	w := &waiter{id: id}
	d.update(func() { d.waiters[w] = struct{}{} })
	var sent time.Time
	var epoch int
	var finished bool
	err := d.waitUntil(ctx, func() bool {
		finished = done(w)
		if finished || w.refusal != nil {
			delete(d.waiters, w) // A late copy of the reply must not replace the one that done accepted.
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

// Join presents an invitation's secret, and returns once the device is admitted. If an owner has to be asked, Join calls
// pending once, unless it is nil.
func (d *Device) Join(ctx context.Context, secret wire.ID, name string, pending func()) error {
	id := wire.NewID()
	var asked time.Time // when the host last said pending
	send := func() {
		// A relay rate-limits guests, so a device that knows that it must wait repeats its join less often.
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

// Call makes one call. If the host refuses it, Call returns both the reply and the error.
func (d *Device) Call(ctx context.Context, call wire.Call) (*wire.Reply, error) {
	id := wire.NewID()
	w, err := d.exchange(ctx, id, func() { d.send(wire.TypeCall, id, call) }, replied)
	return w.reply, err
}

// Settings returns the host's settings, as far as this device may see them.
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

// TestPush asks the relay to push a test banner to this device, and returns any error from the push service.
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
		// A control message is lost only with its connection, so it is sent once on each connection.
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

// Push returns the state of pushes to this device, as the relay last reported it.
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
