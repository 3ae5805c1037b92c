package relaydb

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"assent/wire"
)

// Host is an enrolled host.
type Host struct {
	// Rev grows with each change: of two copies, the one with the higher Rev is the later. It is the
	// time of the change in Unix nanoseconds, and a connected host renews it daily.
	Rev  int64     `json:"rev"`
	Keys wire.Keys `json:"keys,omitempty"`
	// Token is the hash of the token that it last enrolled with.
	Token  wire.Hash    `json:"token,omitzero"`
	Roster []wire.Party `json:"roster,omitempty"`
	// Addresses are the relay's public addresses while this host used it, oldest first.
	Addresses []string `json:"addresses,omitempty"`
}

// Address is where to push to a device, and how that last went.
type Address struct {
	// Subscription is zero once the device has turned push off, or the push service has dropped it.
	Subscription wire.Subscription `json:"subscription"`
	State        wire.PushState    `json:"state"`
	// Registered is when the device last gave it.
	Registered time.Time `json:"registered,omitzero"`
}

// Host returns an enrolled host, or nil.
func (s *Store) Host(ctx context.Context, host wire.Party) (*Host, error) {
	return read[Host](ctx, s, row{table: hosts, host: host})
}

// UpdateHost atomically replaces a host's record with what edit makes of it. In this and every
// other update, nil is no record, and edit may run more than once.
func (s *Store) UpdateHost(ctx context.Context, host wire.Party, edit func(*Host) *Host) error {
	return update(ctx, s, row{table: hosts, host: host}, edit)
}

// PutHost stores a host's record, unless a later one is there. A record without keys removes the host.
func (s *Store) PutHost(ctx context.Context, host wire.Party, record Host) error {
	var before, after *Host
	err := s.UpdateHost(ctx, host, func(stored *Host) *Host {
		before, after = stored, &record
		if stored != nil && stored.Rev > record.Rev {
			after = stored
		} else if record.Keys == nil {
			after = nil
		}
		return after
	})
	if err == nil && before != nil && (after == nil || after.Token != before.Token) {
		err = s.setEnrolled(ctx, before.Token, host, nil)
	}
	if err == nil && after != nil {
		err = s.setEnrolled(ctx, after.Token, host, new(true))
	}
	return err
}

func (s *Store) setEnrolled(ctx context.Context, token wire.Hash, host wire.Party, mark *bool) error {
	return update(ctx, s, row{enrolments, token, host.String()}, func(*bool) *bool { return mark })
}

// CountHosts returns how many hosts are enrolled with a token. It leaves out hosts that last connected to a relay of 0.1.1.
func (s *Store) CountHosts(ctx context.Context, token wire.Hash) (int, error) {
	names, err := s.backend.names(ctx, enrolments, token)
	return len(names), err
}

// Hosts returns every enrolled host.
func (s *Store) Hosts(ctx context.Context) (map[wire.Party]Host, error) {
	ids, err := s.backend.owners(ctx, hosts)
	all := map[wire.Party]Host{}
	for _, id := range ids {
		if record, err := s.Host(ctx, id); err != nil {
			return nil, err
		} else if record != nil {
			all[id] = *record
		}
	}
	return all, err
}

// parseOwners reads texts that each start with a host's id.
func parseOwners(texts []string) (ids []wire.Party) {
	for _, text := range texts {
		var id wire.Party
		if hex, _, _ := strings.Cut(text, "/"); id.UnmarshalText([]byte(hex)) == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// RemoveHost forgets a host and its devices' push addresses.
func (s *Store) RemoveHost(ctx context.Context, host wire.Party) error {
	return errors.Join(s.KeepAddresses(ctx, host, nil), s.PutHost(ctx, host, Host{Rev: math.MaxInt64}))
}

// Address returns a device's push address, or nil.
func (s *Store) Address(ctx context.Context, host, device wire.Party) (*Address, error) {
	return read[Address](ctx, s, row{addresses, host, device.String()})
}

// UpdateAddress atomically replaces a device's push address with what edit makes of it.
func (s *Store) UpdateAddress(ctx context.Context, host, device wire.Party, edit func(*Address) *Address) error {
	return update(ctx, s, row{addresses, host, device.String()}, edit)
}

// KeepAddresses forgets the push address of each of a host's devices but these.
func (s *Store) KeepAddresses(ctx context.Context, host wire.Party, devices []wire.Party) error {
	names, err := s.backend.names(ctx, addresses, host)
	if err != nil {
		return err
	}
	for _, name := range names {
		var device wire.Party
		if device.UnmarshalText([]byte(name)) == nil && slices.Contains(devices, device) {
			continue
		}
		if err := update(ctx, s, row{addresses, host, name}, func(*Address) *Address { return nil }); err != nil {
			return err
		}
	}
	return nil
}
