package relay

import (
	"iter"
	"slices"
	"sync"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// tenant is one host and its devices, as far as this node knows them. Everything is routed within
// a tenant, so nothing can reach another's. It lasts while it has connections or chores.
type tenant struct {
	relay *Relay
	id    wire.Party
	users int // guarded by the relay's lock

	mu     sync.Mutex
	record relaydb.Host
	host   *conn
	// since is when host connected, and announced when the host that devices were last told of did.
	since, announced int64
	errands          int // the host's
	devices          map[wire.Party]*device
	guests           []*conn // oldest first
	// seats are the tenant's connections on other nodes.
	seats []relaydb.Seat
	// timer runs while a held request waits to be seen.
	timer *time.Timer
	chores
}

// device is one on the roster, or a guest that is connected here.
type device struct {
	member  bool
	conns   []*conn // oldest first
	held    map[wire.ID]*held
	ended   recent
	errands int
}

// acquire returns a host's tenant, which the caller must release.
func (r *Relay) acquire(host wire.Party) *tenant {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.tenants[host]
	if t == nil {
		t = &tenant{relay: r, id: host, devices: map[wire.Party]*device{}}
		r.tenants[host] = t
	}
	t.users++
	return t
}

func (t *tenant) release() {
	t.relay.mu.Lock()
	defer t.relay.mu.Unlock()
	if t.users--; t.users == 0 {
		delete(t.relay.tenants, t.id)
	}
}

// attachHost welcomes the host's connection, in place of any older one. One on standby replaces none.
func (t *tenant) attachHost(c *conn, standby bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.relay.stopping() {
		return errStopping
	}
	if standby && t.hostSince() != 0 {
		t.tellHost(&wire.Control{Duplicate: true})
		return errReplaced
	}
	if t.host != nil {
		t.host.dismiss(errReplaced)
	}
	t.host, t.since = c, after(t.hostSince())
	t.welcome(c, wire.PushState{})
	t.relay.log.Debug("a host connected", "host", t.id.Code())
	return nil
}

// attachDevice welcomes a device's connection, as a member or a guest.
func (t *tenant) attachDevice(c *conn, state wire.PushState) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.checkDevice(c); err != nil {
		return err
	}
	c.device = t.device(c.party)
	c.device.conns = append(c.device.conns, c)
	if c.isGuest() {
		t.guests = append(t.guests, c)
	}
	t.welcome(c, state)
	makeRoom(c.device.conns, maxTabs, "connections of one device")
	makeRoom(t.guests, maxGuests, "unpaired devices of one host")
	return nil
}

func (t *tenant) checkDevice(c *conn) error {
	switch r := t.relay; {
	case r.stopping():
		return errStopping
	case t.record.Keys == nil:
		return errNoHost // It has left this moment.
	case t.isMember(c.party):
		return r.paceParty(t, c)
	default:
		return r.paceGuest(t, c)
	}
}

// makeRoom dismisses all but the newest of conns.
func makeRoom(conns []*conn, limit int, what string) {
	for _, c := range conns[:max(len(conns)-limit, 0)] {
		c.dismiss(wire.Errorf(wire.CodeTooMany, "a relay keeps %d %s, and this was the oldest", limit, what))
	}
}

func (t *tenant) welcome(c *conn, state wire.PushState) {
	c.tenant = t.relay.acquire(t.id)
	c.tell(&wire.Control{Welcome: &wire.Welcome{HostKeys: t.record.Keys, Presence: t.presence(c), Push: state}})
	t.relay.metrics.connections(c).Inc()
	c.proved = !c.isGuest()
	t.seatChanged()
	t.announceHost()
}

func (t *tenant) detach(c *conn) {
	defer t.release()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.relay.metrics.connections(c).Dec()
	if c.device != nil {
		c.device.conns, t.guests = without(c.device.conns, c), without(t.guests, c)
		t.forgetIfStranger(c.party)
	} else if t.host == c {
		t.host = nil
		t.handOver()
		t.relay.log.Debug("a host went away", "host", t.id.Code())
	}
	t.seatChanged()
	t.announceHost()
}

func without(conns []*conn, c *conn) []*conn {
	return slices.DeleteFunc(conns, func(other *conn) bool { return other == c })
}

// dismiss ends every connection on this node.
func (t *tenant) dismiss(reason error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for c := range t.conns() {
		c.dismiss(reason)
	}
}

func (t *tenant) dropSilent() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for c := range t.conns() {
		if c.silent += tidyEvery; c.socket.Heard() {
			c.silent = 0
		} else if c.silent >= wire.SilenceLimit {
			c.drop("silent")
		}
	}
}

// The methods below need the tenant's lock.

func (t *tenant) conns() iter.Seq[*conn] {
	return func(yield func(*conn) bool) {
		if t.host != nil && !yield(t.host) {
			return
		}
		for _, d := range t.devices {
			for _, c := range d.conns {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func (t *tenant) device(id wire.Party) *device {
	if t.devices[id] == nil {
		t.devices[id] = &device{}
	}
	return t.devices[id]
}

func (t *tenant) forgetIfStranger(id wire.Party) {
	if d := t.devices[id]; !d.member && len(d.conns) == 0 {
		delete(t.devices, id)
	}
}

func (t *tenant) isMember(id wire.Party) bool {
	d := t.devices[id]
	return d != nil && d.member
}

// isConnected reports whether a device is connected to any node.
func (t *tenant) isConnected(id wire.Party) bool {
	if d := t.devices[id]; d != nil && len(d.conns) > 0 {
		return true
	}
	return slices.ContainsFunc(t.seats, func(seat relaydb.Seat) bool { return slices.Contains(seat.Devices, id) })
}

// hostSince returns when the host's newest connection to any node was made, or 0 if it has none.
func (t *tenant) hostSince() int64 {
	since := t.hostSeat().Host
	if t.host != nil {
		since = max(since, t.since)
	}
	return since
}

func (t *tenant) presence(c *conn) wire.Presence {
	return wire.Presence{Online: t.hostSince() != 0, Member: !c.isGuest()}
}

// announceHost tells devices if the host came, went or connected anew, which may have lost envelopes.
func (t *tenant) announceHost() {
	if since := t.hostSince(); since != t.announced {
		t.announced = since
		t.tellAll()
	}
}

func (t *tenant) tellAll() {
	for _, d := range t.devices {
		t.tellPresence(d)
	}
}

func (t *tenant) tellPresence(d *device) {
	for _, c := range d.conns {
		c.tell(&wire.Control{Presence: new(t.presence(c))})
	}
}

// after returns the time in Unix nanoseconds, but later than last even if a clock is behind.
func after(last int64) int64 { return max(time.Now().UnixNano(), last+1) }
