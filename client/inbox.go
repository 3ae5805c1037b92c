package client

import (
	"assent/wire"
)

func (d *Device) takeControl(c *wire.Control) {
	switch {
	case c.Presence != nil:
		d.setPresence(*c.Presence)
	case c.Push != nil:
		d.push = *c.Push
		d.deliver(wire.ID{}, func(w *waiter) { w.push = c.Push })
	case c.Refusal != nil && c.Refusal.Code != wire.CodeHostAway && c.Refusal.Code != wire.CodeTooMany:
		// The two excluded refusals are temporary, so exchange keeps sending the message.
		d.deliver(c.Refusal.ID, func(w *waiter) { w.refusal = &c.Refusal.Error })
	}
}

func (d *Device) setPresence(presence wire.Presence) {
	if presence.Online != d.presence.Online {
		d.emit(Event{Online: &presence.Online})
	}
	d.presence, d.listed = presence, false
	d.epoch++
	d.relist()
}

// takeEnvelope ignores whatever the host did not seal for this device.
func (d *Device) takeEnvelope(e *wire.Envelope) {
	switch e.Type {
	case wire.TypeRequest, wire.TypeRequests:
		for _, card := range bodiesOf[wire.Card](d, e) {
			d.takeCard(card)
		}
	case wire.TypeOutcome, wire.TypeOutcomes:
		for _, result := range bodiesOf[wire.Result](d, e) {
			d.takeResult(result)
		}
	case wire.TypeNotice:
		for _, notice := range bodiesOf[wire.Notice](d, e) {
			d.seen(e.ID)
			d.takeNotice(notice)
		}
	case wire.TypeReply:
		for _, reply := range bodiesOf[wire.Reply](d, e) {
			d.takeReply(e.ID, &reply)
		}
	default:
	}
}

// bodiesOf returns the one body of an envelope, or the several of a batch. It returns none if the envelope cannot be opened.
func bodiesOf[Body any](d *Device, e *wire.Envelope) []Body {
	bodies := make([]Body, 1)
	var into any = &bodies[0]
	if e.Type.IsBatch() {
		into = &bodies
	}
	if d.identity.Open(e, d.host, into) != nil {
		return nil
	}
	return bodies
}

var errRemoved = wire.Errorf(wire.CodeNotPaired, "this device is no longer paired with the host")

// takeNotice ignores a notice from before the last list or before this pairing, because a relay may have held it back.
func (d *Device) takeNotice(notice wire.Notice) {
	if !d.pairing.Paired || notice.Rev <= max(d.pairing.NoticeRev, d.listRev) {
		return
	}
	d.pairing.NoticeRev = notice.Rev
	d.emit(Event{Notice: &notice})
	if address, err := wire.ParseAddress(notice.Moved); err == nil && address != d.pairing.Relay {
		d.pairing.Relay = address
		d.conn.Close()
	} else if notice.Removed {
		d.fatal = errRemoved
	} else {
		d.relist()
	}
}

func (d *Device) takeReply(id wire.ID, reply *wire.Reply) {
	if d.listing != nil && id == d.listing.id {
		d.takeList(reply)
	}
	d.deliver(id, func(w *waiter) { w.reply = reply })
}

func (d *Device) seen(id wire.ID) {
	if d.options.Watching {
		_ = d.conn.Send(append([]byte{byte(wire.TypeSeen)}, id[:]...))
	}
}
