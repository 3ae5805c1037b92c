package relaydb

import (
	"context"

	"assent/wire"
)

// Seat is which of a tenant's connections one node has. Nodes find each other by it.
type Seat struct {
	Node wire.ID `json:"node"`
	// Rev grows with each change.
	Rev int64 `json:"rev"`
	// Host is when the host connected there, in Unix nanoseconds, and 0 if it is not there.
	Host    int64        `json:"host,omitempty"`
	Devices []wire.Party `json:"devices,omitempty"`
}

// Empty reports whether the node has no connection of the tenant.
func (s *Seat) Empty() bool { return s.Host == 0 && len(s.Devices) == 0 }

// PutSeat stores a seat, or removes an empty one. It leaves a later one in place.
func (s *Store) PutSeat(ctx context.Context, host wire.Party, seat Seat) error {
	return update(ctx, s, row{seats, host, seat.Node.String()}, func(stored *Seat) *Seat {
		switch {
		case stored != nil && stored.Rev > seat.Rev:
			return stored
		case seat.Empty():
			return nil
		default:
			return &seat
		}
	})
}

// Seats returns a tenant's seats, also those of nodes that have died.
func (s *Store) Seats(ctx context.Context, host wire.Party) ([]Seat, error) {
	return readAll[Seat](ctx, s, seats, host)
}

// HostConnected reports whether a host is connected to a living node of those that share this store.
func (s *Store) HostConnected(ctx context.Context, host wire.Party) (bool, error) {
	all, err := s.Seats(ctx, host)
	for _, seat := range all {
		if alive, err := s.backend.alive(ctx, seat.Node); err != nil || alive && seat.Host != 0 {
			return alive, err
		}
	}
	return false, err
}
