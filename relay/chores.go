package relay

import (
	"context"
	"errors"

	"assent/store/relaydb"
)

// chores is a tenant's work on the store. It is done in order by a goroutine that exists only
// while there is some, so routing never waits for the store, nor one tenant for another.
type chores struct {
	queue []chore
	// These are saved after the chores that were queued before them.
	recordUnsaved, seatUnsaved bool
	// lost says that messages between nodes may have been lost.
	lost bool
	busy bool
}

// chore is tried again for as long as it fails.
type chore func(ctx context.Context) error

// later queues a chore. It needs the tenant's lock.
func (t *tenant) later(job chore) {
	t.queue = append(t.queue, job)
	t.startChores()
}

// startChores needs the tenant's lock, and a caller that Close waits for.
func (t *tenant) startChores() {
	if t.busy {
		return
	}
	t.busy = true
	t.relay.acquire(t.id)
	t.relay.working.Go(func() {
		defer t.release()
		for batch := t.nextChores(); len(batch) > 0; batch = t.nextChores() {
			for _, job := range batch {
				t.relay.insist(job)
			}
		}
	})
}

func (t *tenant) nextChores() (batch []chore) {
	t.mu.Lock()
	defer t.mu.Unlock()
	batch = t.queue
	if record := t.record; t.recordUnsaved {
		batch = append(batch, func(ctx context.Context) error {
			if err := t.relay.store.PutHost(ctx, t.id, record); err != nil {
				return err
			}
			return t.relay.store.KeepAddresses(ctx, t.id, record.Roster)
		})
	}
	if lost := t.lost; t.seatUnsaved {
		batch = append(batch, func(ctx context.Context) error { return t.saveSeat(ctx, lost) })
	}
	t.chores = chores{busy: len(batch) > 0}
	return batch
}

// insist runs a chore until it works, cannot ever work, or Close stops waiting.
func (r *Relay) insist(job chore) {
	for {
		if err := r.withStore(job); err == nil || errors.Is(err, relaydb.ErrDamaged) || !sleep(r.ctx, retryAfter) {
			return
		}
	}
}
