package relay

import (
	"sync"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// scope is what the parts of one tenant share. They use one lock, so that routing a message locks only once. A method that
// takes a context may wait for the store, and takes the lock itself. Every other method needs the caller to hold the lock,
// unless its comment says otherwise.
type scope struct {
	*shared
	id wire.Party
	mu sync.Mutex
}

func (s *scope) locked(step func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	step()
}

// inBackground runs work on a new goroutine, and keeps the tenant alive until work returns.
func (s *scope) inBackground(work func()) {
	s.tenants.acquire(s.id)
	s.working.Go(func() {
		defer s.tenants.release(s.id)
		work()
	})
}

func (s *scope) key(device wire.Party, id wire.ID) relaydb.Key {
	return relaydb.Key{Host: s.id, Device: device, ID: id}
}

// tenant is one host and its devices, as far as this node knows them. Everything is routed within
// a tenant, so nothing can reach another's. It lasts while it has connections or work on the store.
type tenant struct {
	scope
	users int // guarded by the lock of tenants

	queue     storeQueue
	nodes     otherNodes
	conns     connections
	alerts    alerts
	held      heldRequests
	record    hostRecord
	sync      nodeSync
	addresses pushAddresses
}

func newTenant(node *shared, host wire.Party) *tenant {
	t := &tenant{scope: scope{shared: node, id: host}}
	s := &t.scope
	t.queue = storeQueue{scope: s}
	t.nodes = otherNodes{scope: s}
	t.conns = connections{scope: s, nodes: &t.nodes, devices: map[wire.Party]*device{}}
	t.alerts = alerts{scope: s, conns: &t.conns, queue: &t.queue, held: &t.held}
	t.held = heldRequests{scope: s, conns: &t.conns, queue: &t.queue, alerts: &t.alerts}
	t.record = hostRecord{scope: s, conns: &t.conns, queue: &t.queue, held: &t.held}
	t.sync = nodeSync{scope: s, nodes: &t.nodes, conns: &t.conns, queue: &t.queue, held: &t.held, record: &t.record}
	t.addresses = pushAddresses{scope: s, conns: &t.conns, held: &t.held, record: &t.record}
	return t
}

// attachHost welcomes the host's connection, which replaces any older connection. A host on standby is refused if another is
// connected.
func (t *tenant) attachHost(c *conn, standby bool) error {
	switch {
	case t.stopping():
		return errStopping
	case standby && t.conns.hostOnline():
		t.conns.tellHost(&wire.Control{Duplicate: true})
		return errReplaced
	}
	t.conns.setHost(c)
	t.welcome(c, wire.PushState{})
	t.log.Debug("a host connected", "host", t.id.Code())
	return nil
}

// attachDevice welcomes a device's connection, as a member or a guest.
func (t *tenant) attachDevice(c *conn, state wire.PushState) error {
	allow := t.attempts.allowGuest
	switch {
	case t.stopping():
		return errStopping
	case t.record.Keys == nil:
		return errNoHost // The host has left since its enrolment was checked.
	case t.conns.isMember(c.party):
		allow = t.attempts.allowParty
	}
	if err := allow(t.id, c); err != nil {
		return err
	}
	t.conns.addDevice(c)
	t.welcome(c, state)
	return nil
}

func (t *tenant) welcome(c *conn, state wire.PushState) {
	c.tenant, c.proved = t.tenants.acquire(t.id), !c.isGuest()
	c.tell(&wire.Control{Welcome: &wire.Welcome{HostKeys: t.record.Keys, Presence: t.conns.presence(c), Push: state}})
	t.metrics.connections(c).Inc()
	t.sync.connectionsChanged()
}

func (t *tenant) detach(c *conn) {
	t.metrics.connections(c).Dec()
	if t.conns.host == c {
		t.held.moveToStore()
		t.log.Debug("a host went away", "host", t.id.Code())
	}
	t.conns.remove(c)
	t.sync.connectionsChanged()
}

// changeRecord replaces the host's record. The change takes effect on this node at once, reaches other nodes before any later
// envelope, and is queued for the store.
func (t *tenant) changeRecord(record relaydb.Host) {
	t.record.replace(record)
	t.sync.tellNodes(false)
	t.record.save()
}

// tidy drops silent connections, forgets old requests, and keeps a connected host's record from growing old.
func (t *tenant) tidy() {
	t.conns.dropSilent()
	t.held.tidy()
	if t.conns.host != nil && t.record.Keys != nil && time.Since(time.Unix(0, t.record.Rev)) > renewEvery {
		t.changeRecord(t.record.Host)
	}
}

// nowAfter returns the time in Unix nanoseconds, but later than last even if a clock is behind.
func nowAfter(last int64) int64 { return max(time.Now().UnixNano(), last+1) }
