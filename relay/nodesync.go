package relay

import (
	"context"
	"encoding/json"
	"slices"

	"assent/store/relaydb"
	"assent/wire"
)

// tenantUpdate is what a node sends to the other nodes that have connections of a tenant. The same data reaches the store a
// moment later, for any node that is new or has missed the update.
type tenantUpdate struct {
	Presence relaydb.NodePresence `json:"presence"`
	Record   relaydb.Host         `json:"record"`
	// Lost says that messages may have been lost, so the receiver sends a wire.Presence to every device.
	Lost bool `json:"lost,omitempty"`
}

// nodeSync keeps a tenant in step with the store and with the other nodes.
type nodeSync struct {
	*scope
	nodes  *otherNodes
	conns  *connections
	queue  *storeQueue
	held   *heldRequests
	record *hostRecord

	// queued says that a job to save this node's presence is waiting.
	queued bool
	// lost says that messages between nodes may have been lost since the last save.
	lost bool
}

// connectionsChanged tells other nodes, the store and the devices that a connection came or went.
func (s *nodeSync) connectionsChanged() {
	if s.bus != nil {
		s.tellNodes(false)
		s.save()
	}
	s.conns.announceHost()
}

// resync checks with the store and the other nodes, after messages may have been lost.
func (s *nodeSync) resync() {
	if host := s.conns.host; host != nil {
		// Redis may have come back empty.
		s.record.save()
		host.tell(&wire.Control{Resend: true})
	}
	s.lost = true
	s.save()
}

// save writes this node's presence and then reads that of the other nodes. If two nodes do this at once, at least one sees the
// other and sends it an update.
func (s *nodeSync) save() {
	if s.queued {
		return
	}
	s.queued = true
	lost := false
	s.queue.add(func(ctx context.Context) error {
		var own relaydb.NodePresence
		s.locked(func() {
			own, lost = s.own(), lost || s.lost
			s.queued, s.lost = false, false
		})
		if err := s.store.PutPresence(ctx, s.id, own); err != nil || own.Empty() {
			return err
		}
		err := s.load(ctx)
		s.locked(func() {
			if err == nil && lost && len(s.nodes.all) > 0 {
				s.tellNodes(true)
				s.conns.tellAll()
			}
		})
		return err
	})
}

// load learns what the store knows of the tenant, and forgets the nodes that have died.
func (s *nodeSync) load(ctx context.Context) error {
	if err := s.record.load(ctx); err != nil || s.bus == nil {
		return err
	}
	var known []relaydb.NodePresence
	s.locked(func() { known = slices.Clone(s.nodes.all) })
	stored, err := s.store.Presences(ctx, s.id)
	if err != nil {
		return err
	}
	for _, p := range known {
		if !slices.ContainsFunc(stored, onNode(p.Node)) {
			stored = append(stored, p)
		}
	}
	for _, p := range slices.DeleteFunc(stored, onNode(s.node)) {
		alive, err := s.bus.Alive(ctx, p.Node)
		if err == nil && !alive {
			p = relaydb.NodePresence{Node: p.Node, Rev: p.Rev}
			err = s.store.PutPresence(ctx, s.id, p)
		}
		if err != nil {
			return err
		}
		s.locked(func() { s.learn(p) })
	}
	return nil
}

func (s *nodeSync) own() relaydb.NodePresence {
	own := relaydb.NodePresence{Node: s.node, Rev: s.presenceRev.Add(1), Host: s.conns.connectedAt}
	for id, d := range s.conns.devices {
		if len(d.conns) > 0 {
			own.Devices = append(own.Devices, id)
		}
	}
	return own
}

func (s *nodeSync) tellNodes(lost bool) {
	for _, p := range s.nodes.all {
		s.tellNode(p.Node, lost)
	}
}

func (s *nodeSync) tellNode(node wire.ID, lost bool) {
	s.nodes.send(node, nodeUpdate, wire.Party{}, wire.Marshal(tenantUpdate{s.own(), s.record.Host, lost}))
}

func (s *nodeSync) takeUpdate(node wire.ID, body []byte) {
	var update tenantUpdate
	if json.Unmarshal(body, &update) != nil || update.Presence.Node != node {
		return
	}
	s.record.learn(update.Record)
	s.learn(update.Presence)
	if update.Lost {
		s.conns.tellAll()
	}
	if own := s.own(); own.Empty() && !update.Presence.Empty() {
		s.tellNode(node, false) // That node still believes that there are connections here.
	}
}

func (s *nodeSync) learn(p relaydb.NodePresence) {
	if s.nodes.learn(p) {
		s.tellNode(p.Node, false)
	}
	if s.conns.host != nil && s.nodes.withHost().Host > s.conns.connectedAt {
		// The host has connected to the other node, and sends every open request again there.
		s.conns.setHost(nil)
		s.held.forget()
		s.connectionsChanged()
	}
	s.conns.announceHost()
}
