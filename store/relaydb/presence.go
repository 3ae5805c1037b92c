package relaydb

import (
	"context"

	"assent/wire"
)

// NodePresence lists the connections of a tenant that one node has. Nodes find each other by it.
type NodePresence struct {
	Node wire.ID `json:"node"`
	// Rev grows with each change.
	Rev int64 `json:"rev"`
	// Host is when the host connected to that node, in Unix nanoseconds, and 0 if it is not there.
	Host    int64        `json:"host,omitempty"`
	Devices []wire.Party `json:"devices,omitempty"`
}

// Empty reports whether the node has no connection of the tenant.
func (p *NodePresence) Empty() bool { return p.Host == 0 && len(p.Devices) == 0 }

// PutPresence stores a presence, or removes an empty one. It leaves a later one in place.
func (s *Store) PutPresence(ctx context.Context, host wire.Party, presence NodePresence) error {
	return update(ctx, s, row{presences, host, presence.Node.String()}, func(stored *NodePresence) *NodePresence {
		switch {
		case stored != nil && stored.Rev > presence.Rev:
			return stored
		case presence.Empty():
			return nil
		default:
			return &presence
		}
	})
}

// Presences returns a tenant's presences, also those of nodes that have died.
func (s *Store) Presences(ctx context.Context, host wire.Party) ([]NodePresence, error) {
	return readAll[NodePresence](ctx, s, presences, host)
}

// HostConnected reports whether a host is connected to a living node of those that share this store.
func (s *Store) HostConnected(ctx context.Context, host wire.Party) (bool, error) {
	all, err := s.Presences(ctx, host)
	for _, presence := range all {
		if alive, err := s.backend.alive(ctx, presence.Node); err != nil || alive && presence.Host != 0 {
			return alive, err
		}
	}
	return false, err
}
