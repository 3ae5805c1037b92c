package relay

import (
	"cmp"
	"slices"

	"assent/wire"
)

var errReplaced = wire.Errorf(wire.CodeReplaced, "another computer with this host's keys is connected to the relay")

// connections holds a tenant's connections to this node. It delivers messages to them, and to the tenant's connections on
// other nodes.
type connections struct {
	*scope
	nodes *otherNodes

	host *conn
	// connectedAt is when host connected, and 0 if host is nil.
	connectedAt int64
	// announcedAt is the value of hostConnectedAt that devices were last told about.
	announcedAt int64
	devices     map[wire.Party]*device
	guests      []*conn // oldest first
	// early has the connections that have not said hello yet, and wait for the reply to an early call.
	early map[earlyCall]*conn
}

// device is a member, which is on the host's roster, or a guest that is connected to this node.
type device struct {
	member bool
	conns  []*conn // oldest first
}

// setHost replaces the host's connection with the newer connection c. c is nil if the newer connection is to another node.
func (cs *connections) setHost(c *conn) {
	if cs.host != nil {
		cs.host.dismiss(errReplaced)
	}
	cs.host, cs.connectedAt = c, nowAfter(cs.hostConnectedAt())
	if c == nil {
		cs.connectedAt = 0
	}
}

func (cs *connections) addDevice(c *conn) {
	c.device = cs.device(c.party)
	c.device.conns = append(c.device.conns, c)
	if c.isGuest() {
		cs.guests = append(cs.guests, c)
	}
	dismissOldest(c.device.conns, maxTabs, "connections of one device")
	dismissOldest(cs.guests, maxGuests, "unpaired devices of one host")
}

// dismissOldest dismisses the oldest of conns until only limit remain.
func dismissOldest(conns []*conn, limit int, what string) {
	for _, c := range conns[:max(len(conns)-limit, 0)] {
		c.dismiss(wire.Errorf(wire.CodeTooMany, "a relay keeps %d %s, and this was the oldest", limit, what))
	}
}

func (cs *connections) remove(c *conn) {
	if cs.host == c {
		cs.host, cs.connectedAt = nil, 0
	} else if c.device != nil {
		same := func(other *conn) bool { return other == c }
		c.device.conns, cs.guests = slices.DeleteFunc(c.device.conns, same), slices.DeleteFunc(cs.guests, same)
		cs.forgetIfStranger(c.party)
	}
}

func (cs *connections) device(id wire.Party) *device {
	cs.devices[id] = cmp.Or(cs.devices[id], &device{})
	return cs.devices[id]
}

func (cs *connections) forgetIfStranger(id wire.Party) {
	if d := cs.devices[id]; !d.member && len(d.conns) == 0 {
		delete(cs.devices, id)
	}
}

// setMember turns a guest into a member, or a member into a guest.
func (cs *connections) setMember(id wire.Party, member bool) {
	d := cs.device(id)
	d.member = member
	if member {
		cs.guests = slices.DeleteFunc(cs.guests, func(c *conn) bool { return c.device == d })
	} else {
		cs.guests = append(cs.guests, d.conns...)
	}
	cs.tellPresence(d)
	cs.forgetIfStranger(id)
}

func (cs *connections) each(visit func(*conn)) {
	if cs.host != nil {
		visit(cs.host)
	}
	for _, d := range cs.devices {
		for _, c := range d.conns {
			visit(c)
		}
	}
}

func (cs *connections) dismiss(reason error) { cs.each(func(c *conn) { c.dismiss(reason) }) }

func (cs *connections) dropSilent() {
	cs.each(func(c *conn) {
		c.silent += tidyEvery
		if c.socket.Heard() {
			c.silent = 0
		} else if c.silent >= wire.SilenceLimit {
			c.drop("silent")
		}
	})
}

func (cs *connections) isMember(id wire.Party) bool {
	d := cs.devices[id]
	return d != nil && d.member
}

// isConnected reports whether a device is connected to any node.
func (cs *connections) isConnected(id wire.Party) bool {
	d := cs.devices[id]
	return d != nil && len(d.conns) > 0 || cs.nodes.haveDevice(id)
}

// hostConnectedAt returns when the host's newest connection to any node was made, or 0 if it has none.
func (cs *connections) hostConnectedAt() int64 { return max(cs.connectedAt, cs.nodes.withHost().Host) }

func (cs *connections) hostOnline() bool { return cs.hostConnectedAt() != 0 }

func (cs *connections) presence(c *conn) wire.Presence {
	return wire.Presence{Online: cs.hostOnline(), Member: !c.isGuest()}
}

// announceHost tells devices if the host has connected, disconnected or reconnected, since envelopes may have been lost.
func (cs *connections) announceHost() {
	if at := cs.hostConnectedAt(); at != cs.announcedAt {
		cs.announcedAt = at
		cs.tellAll()
	}
}

func (cs *connections) tellAll() {
	for _, d := range cs.devices {
		cs.tellPresence(d)
	}
}

func (cs *connections) tellPresence(d *device) {
	for _, c := range d.conns {
		c.tell(&wire.Control{Presence: new(cs.presence(c))})
	}
}

// tellHost sends the host a control message, on whichever node it is.
func (cs *connections) tellHost(control *wire.Control) {
	if cs.host != nil {
		cs.host.tell(control)
	} else {
		cs.nodes.toHost(nodeTellHost, wire.Party{}, control.Encode())
	}
}

// toDevice delivers to each of a device's connections, on every node.
func (cs *connections) toDevice(id wire.Party, frame []byte, via *conn) {
	cs.toLocalDevice(id, frame, via)
	cs.nodes.toDevice(id, frame)
}

func (cs *connections) toLocalDevice(id wire.Party, frame []byte, via *conn) {
	if d := cs.devices[id]; d != nil {
		for _, c := range d.conns {
			c.send(frame, via)
		}
	}
}
