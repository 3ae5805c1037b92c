package relay

import (
	"context"
	"slices"
	"time"

	"assent/store/relaydb"
	"assent/wire"
)

// knownRecord returns the host's record as it is in memory. It has no keys if there is none.
func (t *tenant) knownRecord() relaydb.Host {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.record
}

// load learns what the store knows of the tenant.
func (t *tenant) load(ctx context.Context) error {
	record, err := t.relay.store.Host(ctx, t.id)
	if err != nil {
		return err
	}
	if record != nil {
		t.mu.Lock()
		t.learnRecord(*record)
		t.mu.Unlock()
	}
	return t.loadSeats(ctx)
}

// enrol records a host's keys, the token that admitted it, and the address that it came by.
func (t *tenant) enrol(keys wire.Keys, token wire.Hash, by dialled) error {
	r := t.relay
	if r.withStore(t.load) != nil {
		return errStore
	}
	if known, limit := t.knownRecord(), r.options.HostsPerToken; limit > 0 && (known.Keys == nil || known.Token != token) {
		r.enrolling.Lock()
		defer r.enrolling.Unlock()
		var count int
		if r.withStore(func(ctx context.Context) (err error) {
			count, err = r.store.CountHosts(ctx, token)
			return err
		}) != nil {
			return errStore
		}
		if count >= limit {
			return wire.Errorf(wire.CodeToken, "this token has enrolled its limit of %d hosts: ask the relay's operator for another token, or to remove a host that is gone", limit)
		}
	}
	t.mu.Lock()
	record := t.record
	addresses := r.own.after(by, record.Addresses)
	if record.Keys == nil || record.Token != token || !slices.Equal(record.Addresses, addresses) {
		record.Rev, record.Keys, record.Token, record.Addresses = after(record.Rev), keys, token, addresses
		t.learnRecord(record)
		t.tellPeers(false)
	}
	t.mu.Unlock()
	if r.withStore(func(ctx context.Context) error { return r.store.PutHost(ctx, t.id, record) }) != nil {
		return errStore
	}
	return nil
}

// renew keeps the record of a connected host from growing old.
func (t *tenant) renew() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.host != nil && t.record.Keys != nil && time.Since(time.Unix(0, t.record.Rev)) > renewEvery {
		t.changeRecord(t.record)
	}
}

// The methods below need the tenant's lock.

// setRoster takes a host's word on who its devices are.
func (t *tenant) setRoster(devices []wire.Party) error {
	if len(devices) > wire.MaxDevices {
		return wire.Errorf(wire.CodeTooMany, "a host has at most %d devices, not %d", wire.MaxDevices, len(devices))
	}
	if record := t.record; !slices.Equal(record.Roster, devices) {
		record.Roster = devices
		t.changeRecord(record)
	}
	return nil
}

// leave forgets the host. Chores that are queued run first, so its last pushes still find their addresses.
func (t *tenant) leave() {
	t.changeRecord(relaydb.Host{})
	t.host.dismiss(nil)
}

// changeRecord takes effect here at once, on other nodes before any later envelope, and in the store soon.
func (t *tenant) changeRecord(record relaydb.Host) {
	record.Rev = after(t.record.Rev)
	t.learnRecord(record)
	t.tellPeers(false)
	t.recordUnsaved = true
	t.startChores()
}

// learnRecord makes members and guests of devices by a record, unless a later one is known.
func (t *tenant) learnRecord(record relaydb.Host) {
	if record.Rev <= t.record.Rev {
		return
	}
	t.record = record
	for _, id := range record.Roster {
		t.device(id)
	}
	for id, d := range t.devices {
		if member := slices.Contains(record.Roster, id); member != d.member {
			t.setMember(id, d, member)
		}
	}
}

func (t *tenant) setMember(id wire.Party, d *device, member bool) {
	d.member = member
	if member {
		t.guests = slices.DeleteFunc(t.guests, func(c *conn) bool { return c.device == d })
	} else {
		t.guests = append(t.guests, d.conns...)
		for request := range d.held {
			t.letGo(d, request, nil)
		}
	}
	t.tellPresence(d)
	t.forgetIfStranger(id)
}
