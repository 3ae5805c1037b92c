package relay

import (
	"context"
	"slices"

	"assent/store/relaydb"
)

// hostRecord is a host's enrolment and roster, as this node knows them. Keys is nil if the host is not enrolled.
type hostRecord struct {
	*scope
	conns *connections
	queue *storeQueue
	held  *heldRequests

	relaydb.Host
	// saves counts the calls of save, so that of several queued saves only the last is carried out.
	saves int
}

// get returns a copy. It takes the lock itself.
func (r *hostRecord) get() (record relaydb.Host) {
	r.locked(func() { record = r.Host })
	return record
}

func (r *hostRecord) load(ctx context.Context) error {
	record, err := r.store.Host(ctx, r.id)
	if record != nil {
		r.locked(func() { r.learn(*record) })
	}
	return err
}

func (r *hostRecord) replace(record relaydb.Host) {
	record.Rev = nowAfter(r.Rev)
	r.learn(record)
}

// learn applies a record, unless a newer one is known. Devices on its roster become members, and all others become guests.
func (r *hostRecord) learn(record relaydb.Host) {
	if record.Rev <= r.Rev {
		return
	}
	before := r.Roster
	r.Host = record
	for _, id := range slices.Concat(before, record.Roster) {
		member := slices.Contains(record.Roster, id)
		if member != r.conns.isMember(id) {
			r.conns.setMember(id, member)
		}
		if !member {
			r.held.dropDevice(id)
		}
	}
}

// save stores the record, and forgets the push address of each device that is not on it. Jobs that
// are queued run first, so the last pushes to a removed device still find its address.
func (r *hostRecord) save() {
	r.saves++
	turn := r.saves
	r.queue.add(func(ctx context.Context) error {
		r.mu.Lock()
		record, latest := r.Host, turn == r.saves
		r.mu.Unlock()
		if !latest {
			return nil
		}
		if err := r.store.PutHost(ctx, r.id, record); err != nil {
			return err
		}
		return r.store.KeepAddresses(ctx, r.id, record.Roster)
	})
}
