package relay

import (
	"context"
	"encoding/json"
	"slices"

	"assent/store/relaydb"
	"assent/wire"
)

// A message between nodes is its kind, the host's id, a device's id and a body.
// A node ignores a kind that it does not know.
const (
	// peerNews has a news in JSON.
	peerNews byte = 1
	// peerToHost has a device's envelope or TypeSeen, for the node that has the host.
	peerToHost byte = 2
	// peerToDevice has a message for the device's connections.
	peerToDevice byte = 3
	// peerStop has the id of a request whose push the node has claimed, and is no longer owed.
	peerStop byte = 4
	// peerTellHost has a control message for the host.
	peerTellHost byte = 5

	peerHeader = 1 + 2*len(wire.Party{})
)

// news is what a node tells the others that have a seat in a tenant. The store has the same a
// moment later, for a node that is new or has missed it.
type news struct {
	Seat   relaydb.Seat `json:"seat"`
	Record relaydb.Host `json:"record"`
	// Lost asks for a Presence to every device.
	Lost bool `json:"lost,omitempty"`
}

// fromPeer acts on a message from another node. It touches only memory.
func (r *Relay) fromPeer(node wire.ID, message []byte) {
	if len(message) < peerHeader || !r.begin() {
		return
	}
	defer r.working.Done()
	kind, device, body := message[0], wire.Party(message[1+len(wire.Party{}):]), message[peerHeader:]
	t := r.acquire(wire.Party(message[1:]))
	defer t.release()
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case kind == peerNews:
		t.takeNews(node, body)
	case kind == peerToDevice:
		t.toLocalDevice(device, body, nil)
	case kind == peerTellHost && t.host != nil:
		t.host.send(body, nil)
	case kind == peerStop && len(body) == len(wire.ID{}):
		r.lanes.stop(relaydb.Key{Host: t.id, Device: device, ID: wire.ID(body)})
	case kind == peerToHost && len(body) == seenSize:
		t.seen(device, wire.ID(body[1:]))
	case kind == peerToHost:
		e, err := wire.ParseEnvelope(body)
		if err == nil {
			err = t.toHost(&e, body, nil)
		}
		if err != nil {
			t.toPeer(node, peerToDevice, device, r.refusal(err, e.ID))
		}
	}
}

// resync has every tenant check with the store and the other nodes, after messages may have been lost.
func (r *Relay) resync() {
	r.metrics.resyncs.Inc()
	r.log.Warn("messages between nodes may have been lost: devices will list again")
	r.recheckSeats(func(t *tenant) bool {
		t.lost = true
		// Redis may have come back empty.
		t.recordUnsaved = t.recordUnsaved || t.host != nil
		if t.host != nil {
			t.host.tell(&wire.Control{Resend: true})
		}
		return true
	})
}

// peerGone concerns only the tenants that had a seat on that node.
func (r *Relay) peerGone(node wire.ID) {
	r.log.Info("another node has gone")
	r.recheckSeats(func(t *tenant) bool { return slices.ContainsFunc(t.seats, onNode(node)) })
}

// recheckSeats calls pick under each tenant's lock.
func (r *Relay) recheckSeats(pick func(*tenant) bool) {
	if !r.begin() {
		return
	}
	defer r.working.Done()
	for _, t := range r.allTenants() {
		t = r.acquire(t.id) // That one may have ended meanwhile.
		t.mu.Lock()
		if pick(t) {
			t.seatUnsaved = true
			t.startChores()
		}
		t.mu.Unlock()
		t.release()
	}
}

// saveSeat writes this node's seat and then reads the others'. Of two nodes that do so at once,
// at least one sees the other, and tells it.
func (t *tenant) saveSeat(ctx context.Context, lost bool) error {
	t.mu.Lock()
	seat := t.ownSeat()
	t.mu.Unlock()
	if err := t.relay.store.PutSeat(ctx, t.id, seat); err != nil || seat.Empty() {
		return err
	}
	if err := t.load(ctx); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if lost && len(t.seats) > 0 {
		t.tellPeers(true)
		t.tellAll()
	}
	return nil
}

// loadSeats learns of seats from the store, and forgets those that are given up or whose node has died.
func (t *tenant) loadSeats(ctx context.Context) error {
	r := t.relay
	if r.bus == nil {
		return nil
	}
	t.mu.Lock()
	known := slices.Clone(t.seats)
	t.mu.Unlock()
	stored, err := r.store.Seats(ctx, t.id)
	if err != nil {
		return err
	}
	for _, seat := range known {
		if !slices.ContainsFunc(stored, onNode(seat.Node)) {
			stored = append(stored, seat)
		}
	}
	for _, seat := range slices.DeleteFunc(stored, onNode(r.node)) {
		alive, err := r.bus.Alive(ctx, seat.Node)
		if err == nil && !alive {
			seat = relaydb.Seat{Node: seat.Node, Rev: seat.Rev}
			err = r.store.PutSeat(ctx, t.id, seat)
		}
		if err != nil {
			return err
		}
		t.mu.Lock()
		t.learnSeat(seat)
		t.mu.Unlock()
	}
	return nil
}

func onNode(node wire.ID) func(relaydb.Seat) bool {
	return func(seat relaydb.Seat) bool { return seat.Node == node }
}

// stopPush ends the retries of a push that a node has claimed.
func (t *tenant) stopPush(node wire.ID, key relaydb.Key) {
	if node == t.relay.node {
		t.relay.lanes.stop(key)
	} else {
		t.toPeer(node, peerStop, key.Device, key.ID[:])
	}
}

func (t *tenant) toPeer(node wire.ID, kind byte, device wire.Party, body []byte) {
	t.relay.bus.Send(node, slices.Concat([]byte{kind}, t.id[:], device[:]), body)
}

// The methods below need the tenant's lock.

// seatChanged tells other nodes and the store that a connection came or went.
func (t *tenant) seatChanged() {
	if t.relay.bus != nil {
		t.tellPeers(false)
		t.seatUnsaved = true
		t.startChores()
	}
}

func (t *tenant) ownSeat() relaydb.Seat {
	seat := relaydb.Seat{Node: t.relay.node, Rev: t.relay.seatRev.Add(1)}
	if t.host != nil {
		seat.Host = t.since
	}
	for id, d := range t.devices {
		if len(d.conns) > 0 {
			seat.Devices = append(seat.Devices, id)
		}
	}
	return seat
}

// hostSeat returns the other node's seat that has the host's newest connection, or a zero one.
func (t *tenant) hostSeat() (newest relaydb.Seat) {
	for _, seat := range t.seats {
		if seat.Host > newest.Host {
			newest = seat
		}
	}
	return newest
}

func (t *tenant) tellPeers(lost bool) {
	for _, seat := range t.seats {
		t.tellPeer(seat.Node, lost)
	}
}

func (t *tenant) tellPeer(node wire.ID, lost bool) {
	t.toPeer(node, peerNews, wire.Party{}, wire.Marshal(news{Seat: t.ownSeat(), Record: t.record, Lost: lost}))
}

func (t *tenant) takeNews(node wire.ID, body []byte) {
	var n news
	if json.Unmarshal(body, &n) != nil || n.Seat.Node != node {
		return
	}
	t.learnRecord(n.Record)
	t.learnSeat(n.Seat)
	if n.Lost {
		t.tellAll()
	}
	if own := t.ownSeat(); own.Empty() && !n.Seat.Empty() {
		t.tellPeer(node, false) // It still believes in a seat here.
	}
}

// learnSeat takes another node's seat, unless a later one is known.
func (t *tenant) learnSeat(seat relaydb.Seat) {
	switch i := slices.IndexFunc(t.seats, onNode(seat.Node)); {
	case i >= 0 && t.seats[i].Rev > seat.Rev, i < 0 && seat.Empty():
		return
	case seat.Empty():
		t.seats = slices.Delete(t.seats, i, i+1)
	case i >= 0:
		t.seats[i] = seat
	default:
		t.seats = append(t.seats, seat)
		t.tellPeer(seat.Node, false)
	}
	if t.host != nil && seat.Host > t.since {
		// The host has connected to that node, and sends it every open request again.
		t.host.dismiss(errReplaced)
		t.host = nil
		t.forgetHeld()
		t.seatChanged()
	}
	t.announceHost()
}
