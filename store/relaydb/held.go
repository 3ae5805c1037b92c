package relaydb

import (
	"context"
	"strings"
	"time"

	"assent/wire"
)

// heldAfterDeadline is how long a held request lasts past its deadline if no node is there to end it.
const heldAfterDeadline = time.Hour

// Key names one request as sent to one device.
type Key struct {
	Host, Device wire.Party
	ID           wire.ID
}

// Held is what a push and an expiry notice need of a request. A card is kept only as part of its sealed banner.
type Held struct {
	Deadline time.Time `json:"deadline"`
	// Due is when a node must next look at it.
	Due time.Time `json:"due"`
	// Banner and Hint are the Extra and Hint of the request's envelope or, once it has Ended, of its outcome's.
	Banner wire.Bytes `json:"banner,omitempty"`
	Hint   wire.Bytes `json:"hint,omitempty"`
	// AlertAt is when the first alert is owed. It is zero once the device has seen the card or the push is over.
	AlertAt time.Time `json:"alert_at,omitzero"`
	// RemindAt is when the reminder is owed, and zero if none is.
	RemindAt time.Time `json:"remind_at,omitzero"`
	// Pushed says that a push service took a banner.
	Pushed bool `json:"pushed,omitempty"`
	// Ended says that the host has sent the outcome, or let go of the request.
	Ended bool `json:"ended,omitempty"`
	// Claim is the node that is pushing it just now.
	Claim wire.ID `json:"claim,omitzero"`
}

func (h *Held) times() (time.Time, time.Duration) {
	return h.Due, max(time.Until(h.Deadline), 0) + heldAfterDeadline
}

// UpdateHeld atomically replaces a held request with what edit makes of it, so that of several
// nodes one alone claims a push.
func (s *Store) UpdateHeld(ctx context.Context, key Key, edit func(*Held) *Held) error {
	return update(ctx, s, row{holds, key.Host, key.Device.String() + ":" + key.ID.String()}, edit)
}

// HeldKeys lists what is held for a host.
func (s *Store) HeldKeys(ctx context.Context, host wire.Party) ([]Key, error) {
	names, err := s.backend.names(ctx, holds, host)
	rows := make([]row, len(names))
	for i, name := range names {
		rows[i] = row{holds, host, name}
	}
	return heldKeys(rows, err)
}

// Due lists held requests whose Due has come. It may leave some for the next call.
func (s *Store) Due(ctx context.Context, now time.Time) ([]Key, error) {
	return heldKeys(s.backend.due(ctx, now))
}

func heldKeys(rows []row, err error) ([]Key, error) {
	if err != nil {
		return nil, err
	}
	keys := make([]Key, len(rows))
	for i, at := range rows {
		keys[i].Host = at.host
		device, id, _ := strings.Cut(at.name, ":")
		if keys[i].Device.UnmarshalText([]byte(device)) != nil || keys[i].ID.UnmarshalText([]byte(id)) != nil {
			return nil, errRecord()
		}
	}
	return keys, nil
}

// String is a row's name in bbolt, and in Redis's lists of what is due.
func (at row) String() string { return string(at.table) + "/" + at.host.String() + "/" + at.name }

func parseRow(text string) (at row, err error) {
	parts := strings.SplitN(text, "/", 3)
	if len(parts) != 3 || at.host.UnmarshalText([]byte(parts[1])) != nil {
		return at, errRecord()
	}
	at.table, at.name = table(parts[0]), parts[2]
	return at, nil
}
