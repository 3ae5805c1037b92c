package relay

import (
	"slices"

	"assent/wire"
)

var (
	errNotYours  = wire.Errorf(wire.CodeForged, "the envelope names a sender other than this connection's")
	errDirection = wire.Errorf(wire.CodeNotAllowed, "only the other side sends this type of message")
	errOtherHost = wire.Errorf(wire.CodeNotAllowed, "a device's envelopes go only to the host that it connected for")
	errNotPaired = wire.Errorf(wire.CodeNotPaired, "the device is not paired with this host")
	errHostAway  = wire.Errorf(wire.CodeHostAway, "the host is not connected to the relay")
	errHostBusy  = wire.Errorf(wire.CodeTooMany, "the host is not keeping up with its messages: try again in a moment")
)

// seenSize is a TypeSeen message: its type and an id.
const seenSize = 1 + len(wire.ID{})

// route acts on any message but a control. It touches only memory.
// It reports whether the tenant is also on other nodes.
func (t *tenant) route(c *conn, frame []byte) (spread bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case len(frame) == 1 && wire.Type(frame[0]) == wire.TypePing:
		c.send(frame, c)
	case len(frame) == seenSize && wire.Type(frame[0]) == wire.TypeSeen:
		t.routeSeen(c.party, frame)
	default:
		e, err := wire.ParseEnvelope(frame)
		if err == nil {
			err = t.routeEnvelope(c, &e, frame)
		}
		c.refuse(err, e.ID)
	}
	return len(t.seats) > 0
}

// The methods below need the tenant's lock.

func (t *tenant) routeEnvelope(c *conn, e *wire.Envelope, frame []byte) error {
	t.relay.metrics.envelopes.Inc()
	switch {
	case e.From != c.party:
		return errNotYours
	case e.Type.FromHost() && c.device != nil || e.Type.FromDevice() && c.device == nil:
		return errDirection
	case c.device != nil:
		return t.fromDevice(c, e, frame)
	case c != t.host:
		return nil // A newer connection has taken this one's place, and sends everything again.
	default:
		return t.fromHost(c, e, frame)
	}
}

func (t *tenant) fromHost(c *conn, e *wire.Envelope, frame []byte) (err error) {
	d := t.devices[e.To]
	switch {
	case e.Type == wire.TypeReply:
	case d == nil || !d.member:
		return errNotPaired
	case e.Type == wire.TypeRequest:
		if err := t.hold(d, e); err != nil {
			return err
		}
	case e.Type == wire.TypeOutcome:
		t.letGo(d, e.ID, e)
	case e.Type == wire.TypeNotice:
		err = t.notify(d, e) // A notice that cannot be pushed is still delivered.
	}
	t.toDevice(e.To, frame, c)
	return err
}

func (t *tenant) fromDevice(c *conn, e *wire.Envelope, frame []byte) error {
	if e.To != t.id {
		return errOtherHost
	}
	if c.isGuest() && e.Type == wire.TypeJoin {
		if len(frame) > wire.MaxHello {
			return tooLarge(wire.MaxHello)
		}
		if err := t.relay.paceGuest(t, c); err != nil {
			return err
		}
	}
	if seat := t.hostSeat(); t.host == nil && seat.Host != 0 && t.maySend(e) {
		t.toPeer(seat.Node, peerToHost, c.party, frame)
		return nil
	}
	return t.toHost(e, frame, c)
}

// maySend reports whether a device's envelope is one that it may send, as a member or a guest.
func (t *tenant) maySend(e *wire.Envelope) bool { return e.Type == wire.TypeJoin || t.isMember(e.From) }

// toHost delivers to the host's connection on this node.
func (t *tenant) toHost(e *wire.Envelope, frame []byte, via *conn) error {
	switch {
	case !t.maySend(e):
		return errNotPaired
	case t.host == nil:
		return errHostAway
	case t.host.socket.Queued() > maxHostQueue:
		return errHostBusy
	}
	t.host.send(frame, via)
	return nil
}

// tellHost sends the host a control message, on whichever node it is.
func (t *tenant) tellHost(control *wire.Control) {
	if t.host != nil {
		t.host.tell(control)
	} else if seat := t.hostSeat(); seat.Host != 0 {
		t.toPeer(seat.Node, peerTellHost, wire.Party{}, control.Encode())
	}
}

// toDevice delivers to each of a device's connections, on every node.
func (t *tenant) toDevice(id wire.Party, frame []byte, via *conn) {
	t.toLocalDevice(id, frame, via)
	for i := range t.seats {
		if seat := &t.seats[i]; slices.Contains(seat.Devices, id) {
			t.toPeer(seat.Node, peerToDevice, id, frame)
		}
	}
}

func (t *tenant) toLocalDevice(id wire.Party, frame []byte, via *conn) {
	if d := t.devices[id]; d != nil {
		for _, c := range d.conns {
			c.send(frame, via)
		}
	}
}

// routeSeen takes a TypeSeen to the host's node, which holds the request.
func (t *tenant) routeSeen(device wire.Party, frame []byte) {
	if seat := t.hostSeat(); t.host == nil && seat.Host != 0 {
		t.toPeer(seat.Node, peerToHost, device, frame)
		return
	}
	t.seen(device, wire.ID(frame[1:]))
}
