package relay

import "assent/wire"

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

// route acts on any message but a control. It touches only memory, and takes the lock itself.
// It reports whether the tenant is also on other nodes.
func (t *tenant) route(c *conn, frame []byte) (onOtherNodes bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case len(frame) == 1 && wire.Type(frame[0]) == wire.TypePing:
		c.send(frame, c)
	case len(frame) == seenSize && wire.Type(frame[0]) == wire.TypeSeen:
		// The host's node holds the request.
		if t.conns.host != nil || !t.nodes.toHost(nodeToHost, c.party, frame) {
			t.held.seen(c.party, wire.ID(frame[1:]))
		}
	default:
		e, err := wire.ParseEnvelope(frame)
		if err == nil {
			err = t.routeEnvelope(c, &e, frame)
		}
		c.refuse(err, e.ID)
	}
	return len(t.nodes.all) > 0
}

func (t *tenant) routeEnvelope(c *conn, e *wire.Envelope, frame []byte) error {
	t.metrics.envelopes.Inc()
	switch {
	case e.From != c.party:
		return errNotYours
	case e.Type.FromHost() && c.device != nil || e.Type.FromDevice() && c.device == nil:
		return errDirection
	case c.device != nil:
		return t.fromDevice(c, e, frame)
	case c != t.conns.host:
		return nil // A newer connection has taken this one's place, and sends everything again.
	default:
		return t.fromHost(c, e, frame)
	}
}

func (t *tenant) fromHost(c *conn, e *wire.Envelope, frame []byte) (err error) {
	switch {
	case e.Type == wire.TypeReply:
		t.conns.copyEarlyReply(e, frame)
	case !t.conns.isMember(e.To):
		return errNotPaired
	case e.Type == wire.TypeNotice && len(e.Extra) > 0 && t.held.isNewNotice(e):
		err = t.alerts.notify(e) // A notice that cannot be pushed is still delivered.
	case e.Type.IsBatch():
		err = t.held.followBatch(*e) // The relay cannot split a batch, so it delivers all of it even if it cannot hold all of it.
	default:
		if err := t.held.follow(e); err != nil {
			return err
		}
	}
	t.conns.toDevice(e.To, frame, c)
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
		if err := t.attempts.allowGuest(t.id, c); err != nil {
			return err
		}
	}
	return t.toHost(e, frame, c)
}

// toHost delivers a device's envelope to its host. via is nil for an envelope from another node or for an early call, and
// neither of those is passed to another node.
func (t *tenant) toHost(e *wire.Envelope, frame []byte, via *conn) error {
	switch host := t.conns.host; {
	case e.Type != wire.TypeJoin && !t.conns.isMember(e.From):
		return errNotPaired
	case host == nil && via != nil && t.nodes.toHost(nodeToHost, e.From, frame):
	case host == nil:
		return errHostAway
	case host.socket.Queued() > maxHostQueue:
		return errHostBusy
	default:
		host.send(frame, via)
	}
	return nil
}

// fromNode acts on a message from another node. It touches only memory.
func (t *tenant) fromNode(node wire.ID, kind byte, device wire.Party, body []byte) {
	switch {
	case kind == nodeUpdate:
		t.sync.takeUpdate(node, body)
	case kind == nodeToDevice:
		t.conns.toLocalDevice(device, body, nil)
	case kind == nodeTellHost && t.conns.host != nil:
		t.conns.host.send(body, nil)
	case kind == nodeStopPush && len(body) == len(wire.ID{}):
		t.pushes.limiter.stop(t.key(device, wire.ID(body)))
	case kind == nodeToHost && len(body) == seenSize:
		t.held.seen(device, wire.ID(body[1:]))
	case kind == nodeToHost:
		e, err := wire.ParseEnvelope(body)
		if err == nil {
			err = t.toHost(&e, body, nil)
		}
		if err != nil {
			t.nodes.send(node, nodeToDevice, device, t.metrics.refusal(err, e.ID))
		}
	}
}
